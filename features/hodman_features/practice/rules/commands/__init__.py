"""The commands that a builder, its owner or its holograms need."""
