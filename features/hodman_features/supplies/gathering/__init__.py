"""Taking raw materials from the boxes that an owner has marked."""
