"""How a builder that cannot fly gets at its work: where it stands, its scaffolding, and its way down."""

from hodman_features.builder.on_foot.access import OnFoot

__all__ = ["OnFoot"]
