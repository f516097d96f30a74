"""How blocks behave: what a click places, what holds them up, and how they answer their neighbours."""
