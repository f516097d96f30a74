"""Blows and right clicks on entities. Mobs drop nothing."""

from hodman_features.practice.connection.line import Line
from hodman_features.practice.rules import checks, furniture, shearing, spending, vitals, wounds
from hodman_features.practice.state.entities import Hanging
from hodman_features.practice.state.furniture import Stand, Vehicle
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity
from hodman_features.practice.state.log import Refused
from hodman_features.practice.state.mobs import Mob
from hodman_features.practice.state.shapes import grown, overlaps
from hodman_protocol.messages import Attack, Hand, Swing, UseEntity

_MATERIALS = ("wooden", "golden", "stone", "copper", "iron", "diamond", "netherite")
# Damage, and blows a second.
_WEAPONS = {
    f"{material}_{shape}": figures
    for shape, damages, speeds in (
        ("sword", (4, 4, 5, 5, 6, 7, 8), (1.6,) * 7),
        ("axe", (7, 7, 9, 9, 9, 9, 10), (0.8, 1, 0.8, 0.8, 0.9, 1, 1)),
        ("pickaxe", (2, 2, 3, 3, 4, 5, 6), (1.2,) * 7),
        ("shovel", (2.5, 2.5, 3.5, 3.5, 4.5, 5.5, 6.5), (1,) * 7),
    )
    for material, *figures in zip(_MATERIALS, damages, speeds, strict=True)
}
_FIST = (1, 4)
_INVALID_TARGETS = ("item", "experience_orb", "arrow", "spectral_arrow")
_FULLY_CHARGED = 0.9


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
        if game.quirks.attack_reports_sneak:
            self._believe_sneak(blow.sneaking)
        target = self._target(blow.entity_id)
        if target is player or target.kind in _INVALID_TARGETS:
            self._line.kick_for("invalid_entity_attacked")
            return
        checks.check_entity(player, target)
        if player.vitals.shield and game.rules.anti_cheat:
            raise Refused("shield raised")
        self.tick()
        damage, speed = _WEAPONS.get(self._held, _FIST)
        charge = min(1.0, (game.ticks - self._charging_since + 0.5) * speed / 20)
        self._charging_since = game.ticks
        damage *= 0.2 + 0.8 * charge**2
        if charge > _FULLY_CHARGED and not player.sprinting:
            if player.vitals.fallen:
                damage *= 1.5
            elif player.on_ground and self._held.endswith("_sword"):
                self._sweep(target)
        player.note("attack", target.position.block, reason=f"{damage:.3g} {target.kind}")
        if self._held in _WEAPONS:
            spending.wear(player, Hand.MAIN, 1 if self._held.endswith("sword") else 2)
        vitals.tire(player, 0.1)
        if isinstance(target, PlayerState):
            vitals.hurt(target, damage, "player")
        elif isinstance(target, Hanging | Stand | Vehicle):
            furniture.hit(player, target, damage)
        else:
            wounds.hurt_mob(target, damage, player)

    def _sweep(self, target: Entity) -> None:
        player, near = self._player, grown(target.bounds, 1, 0.25)
        for other in list(player.level.entities.values()):
            is_beside = other not in (player, target) and overlaps(near, other.bounds)
            if (
                is_beside
                and isinstance(other, Mob | PlayerState)
                and other.position.distance_to(player.position) < 3
            ):
                player.note("sweep", other.position.block, reason=other.kind)
                if isinstance(other, Mob):
                    wounds.hurt_mob(other, 1, player)
                else:
                    vitals.hurt(other, 1, "player")

    def use(self, click: UseEntity) -> None:
        self._believe_sneak(click.sneaking)
        player, target = self._player, self._target(click.entity_id)
        checks.check_entity(player, target)
        stack = player.inventory[player.slot_of(click.hand)]
        player.note(
            "use entity", target.position.block, reason=f"{stack.name if stack else 'hand'} {target.kind}"
        )
        if stack and stack.name == "bucket" and target.kind in ("cow", "mooshroom", "goat"):
            spending.spend(player, click.hand, leaving="milk_bucket")
        elif stack and stack.name == "shears" and isinstance(target, Mob) and target.kind == "sheep":
            shearing.shear(player, click.hand, target)
        else:
            furniture.use(player, target, click.hand)

    def _believe_sneak(self, sneaking: bool) -> None:
        """Even of a click that is then refused. It holds until the next report of the keys."""
        if self._line.is_loaded:
            self._player.sneaking = sneaking

    def _target(self, entity_id: int) -> Entity:
        if not self._line.is_loaded or (target := self._player.level.entities.get(entity_id)) is None:
            raise Refused("no such entity")
        return target
