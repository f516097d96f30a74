"""The slots of inventories, containers and workstations."""
