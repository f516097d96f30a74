"""What a client is told of an entity besides where it is."""

from hodman_features.practice.state.entities import Hanging
from hodman_features.practice.state.furniture import Stand
from hodman_features.practice.state.level import Entity
from hodman_protocol.messages import FrameChanged, Message, StandEquipped


def furnishing_of(entity: Entity) -> Message | None:
    if isinstance(entity, Hanging) and entity.kind.endswith("item_frame"):
        return FrameChanged(entity.entity_id, True, entity.item, entity.turn)
    return (
        StandEquipped(entity.entity_id, tuple(enumerate(entity.worn))) if isinstance(entity, Stand) else None
    )
