"""Blows and right clicks on entities. Mobs take damage and die, but are not knocked back and drop nothing."""

from hodman_features.practice.connection.line import Line
from hodman_features.practice.rules import checks, hangings, spending, vitals
from hodman_features.practice.state.entities import Hanging
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity
from hodman_features.practice.state.log import Refused
from hodman_protocol.messages import Attack, EntityStatus, Hand, Swing, UseEntity

_MATERIALS = ("wooden", "golden", "stone", "copper", "iron", "diamond", "netherite")
# Damage, and blows a second.
_WEAPONS = {
    f"{material}_{shape}": figures
    for shape, damages, speeds in (
        ("sword", (4, 4, 5, 5, 6, 7, 8), (1.6,) * 7),
        ("axe", (7, 7, 9, 9, 9, 9, 10), (0.8, 1, 0.8, 0.8, 0.9, 1, 1)),
    )
    for material, *figures in zip(_MATERIALS, damages, speeds, strict=True)
}
_FIST = (1, 4)
_HEALTH, _USUAL_HEALTH = {"chicken": 4, "sheep": 8, "cow": 10, "pig": 10, "spider": 16}, 20
_INVALID_TARGETS = ("item", "experience_orb", "arrow", "spectral_arrow")
_DIED, _HURT_TICKS = 3, 10


class Fighting:
    def __init__(self, line: Line) -> None:
        self._line, self._player = line, line.player
        self._charging_since = line.game.ticks
        self._held = ""

    def tick(self) -> None:
        held = self._player.held.name if self._player.held else ""
        if held != self._held:
            self._held, self._charging_since = held, self._player.game.ticks

    def swing(self, _: Swing) -> None:
        self._charging_since = self._player.game.ticks

    def attack(self, blow: Attack) -> None:
        player, game = self._player, self._player.game
        target = self._target(blow.entity_id)
        if target is player or target.kind in _INVALID_TARGETS:
            self._line.kick_for("invalid_entity_attacked")
            return
        checks.check_entity(player, target)
        self.tick()
        damage, speed = _WEAPONS.get(self._held, _FIST)
        charge = min(1.0, (game.ticks - self._charging_since + 0.5) * speed / 20)
        self._charging_since = game.ticks
        damage *= 0.2 + 0.8 * charge**2
        player.note("attack", target.position.block, reason=f"{damage:.3g} {target.kind}")
        if self._held in _WEAPONS:
            spending.wear(player, Hand.MAIN, 1 if self._held.endswith("sword") else 2)
        vitals.tire(player, 0.1)
        if isinstance(target, PlayerState):
            vitals.hurt(target, damage, "player")
        elif isinstance(target, Hanging):
            hangings.knock_down(target, "hit")
        else:
            self._hurt(target, damage)

    def use(self, click: UseEntity) -> None:
        player, target = self._player, self._target(click.entity_id)
        checks.check_entity(player, target)
        stack = player.inventory[player.slot_of(click.hand)]
        player.note(
            "use entity", target.position.block, reason=f"{stack.name if stack else 'hand'} {target.kind}"
        )
        if stack and stack.name == "bucket" and target.kind in ("cow", "mooshroom", "goat"):
            spending.spend(player, click.hand, leaving="milk_bucket")
        elif stack and isinstance(target, Hanging) and target.kind.endswith("frame") and target.item is None:
            target.item = stack.with_count(1)
            spending.spend(player, click.hand)

    def _target(self, entity_id: int) -> Entity:
        if not self._line.is_loaded or (target := self._player.level.entities.get(entity_id)) is None:
            raise Refused("no such entity")
        return target

    def _hurt(self, mob: Entity, damage: float) -> None:
        game = self._player.game
        when, worst = mob.last_hurt
        is_reeling = game.ticks - when < _HURT_TICKS
        mob.last_hurt = (when, max(worst, damage)) if is_reeling else (game.ticks, damage)
        mob.damage_taken += max(0.0, damage - worst) if is_reeling else damage
        if mob.damage_taken >= _HEALTH.get(mob.kind, _USUAL_HEALTH):
            self._player.note("kill", mob.position.block, reason=mob.kind)
            game.broadcast(EntityStatus(mob.entity_id, _DIED))
            mob.remove()
