"""What a build is, and how each of its cells stands."""
