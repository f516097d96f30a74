"""Inventories, containers and workstations, and the clicks in them."""
