"""How a builder that cannot fly gets at its work: where it stands, its scaffolding, and its way down."""

from hodman_features.builder.run.walk.on_foot import OnFoot

__all__ = ["OnFoot"]
