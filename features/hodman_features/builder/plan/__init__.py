"""What can be worked out about a build without moving: supports, materials, harm and findings."""
