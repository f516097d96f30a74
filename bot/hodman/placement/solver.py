"""From a wanted state and the real neighbours to the next click, or to the reason why there is none."""

from __future__ import annotations

from collections.abc import Iterator

from hodman.placement import steps
from hodman.placement.clicks import ALWAYS_IN_WATER, Scene, Sense, is_water_source
from hodman.placement.comparing import WATER, pending_adjustments, precursors_of
from hodman.placement.families import FLOATING, FLUIDS, RAILS, SIDES, SOUL_FIRE, VINES
from hodman.placement.inverse import Approach, Objective
from hodman.placement.lessons import Lessons
from hodman.placement.plans import Plan
from hodman.placement.rulebook import Rulebook
from hodman.placement.sight import outline_at
from hodman.placement.stamping import stamp_for
from hodman.placement.steps import Adjustment, Gesture
from hodman.placement.targets import ANY_LOOK, UPWARDS, Bounds, Looks, Target, outer_boxes, patches_of
from hodman.placement.terms import Hindrance, Match
from hodman.world.views import UNKNOWN, BlockView
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.items import ItemStack

# Harmless to place in one's own cell as far as the server cares, but not to be in.
_TRAPS = frozenset({"water", "lava", "soul_fire", "cobweb", "powder_snow", "sweet_berry_bush", "wither_rose"})
_CYCLED = ("delay", "note", "copper_golem_pose")
_WATER_SURFACE = ((0.0, 0.0, 0.0, 1.0, 8 / 9, 1.0),)


class Solver:
    def __init__(self, book: Rulebook, *, creative: bool = False, lessons: Lessons | None = None) -> None:
        self.book = book
        self.creative = creative
        self.water_evaporates = False
        self.lessons = lessons or Lessons()
        self._registry = book.registry
        self._approaches: dict[tuple[Objective, Face, bool], list[Approach]] = {}

    def plan(
        self, view: BlockView, position: BlockPos, wanted: int, *, stamp: bool = False
    ) -> Plan | Hindrance:
        """The next click at a cell. With `stamp`, in creative, the item's `block_state` sets the state."""
        book, actual = self.book, view.state_id(*position)
        if actual == UNKNOWN:
            return Hindrance.UNLOADED
        match = book.compare(wanted, actual)
        if match is Match.RIGHT:
            return Hindrance.DONE
        if book.is_caused(wanted):
            return Hindrance.CAUSED
        if match is Match.WRONG or match is Match.UNSETTLED:
            return Hindrance.OCCUPIED if match is Match.WRONG else Hindrance.NEIGHBOURS
        if reason := book.why_never(wanted, creative=self.creative):
            return reason
        scene = Scene(view, position)
        if match is Match.ADJUSTABLE:
            return self._adjust(scene, wanted, actual)
        no_click_gives_it = book.why_never(wanted, creative=False) is Hindrance.NO_CLICK
        return self._fill(
            scene, wanted, self.creative and (stamp or (no_click_gives_it and not book.ways(wanted)))
        )

    def plan_dig(self, view: BlockView, position: BlockPos) -> Plan | Hindrance:
        actual = view.state_id(*position)
        if actual == UNKNOWN:
            return Hindrance.UNLOADED
        if self.book.form(actual).is_air:
            return Hindrance.DONE
        if self._registry.block_of(actual).name in ("water", "lava"):
            return self._scoop(position)
        if self._registry.block_of(actual).hardness < 0:
            return Hindrance.UNBREAKABLE
        targets = self._own_targets(Scene(view, position), FACES)
        left = WATER if is_water_source(self._registry.state(actual)) else AIR
        cells = {position: self._registry.state_id(left)}
        return Plan(position, Gesture.DIG, (), cells, targets) if targets else Hindrance.NOTHING_THERE

    def plan_use(self, view: BlockView, position: BlockPos, looks: Looks = ANY_LOOK) -> Plan | Hindrance:
        """A bare-handed click on whatever is in the cell."""
        actual = view.state_id(*position)
        if actual == UNKNOWN:
            return Hindrance.UNLOADED
        targets = self._own_targets(Scene(view, position), FACES, looks, sneak=False)
        cells = {position: actual}
        return Plan(position, Gesture.USE, (), cells, targets) if targets else Hindrance.NOTHING_THERE

    def _fill(self, scene: Scene, wanted: int, stamp: bool) -> Plan | Hindrance:
        book = self.book
        state, family = book.form(wanted), book.family(wanted)
        if family is FLUIDS:
            return self._pour(scene, state)
        if book.needs_water(wanted) and not is_water_source(scene.here):
            return self._pour(scene, WATER)
        precursors = precursors_of(state.name)
        if precursors and not (self.creative and book.item(wanted) == state.name):
            return self._fill(scene, self._registry.state_id(BlockState(precursors[0])), stamp)
        if not book.has_support(scene.view, scene.position, wanted):
            return Hindrance.UNSUPPORTED
        if family is SOUL_FIRE and not scene.here.is_air:
            return Hindrance.OCCUPIED
        if family is FLOATING:
            return self._float(scene, wanted)
        return self._place(scene, wanted, stamp)

    def _place(self, scene: Scene, wanted: int, stamp: bool) -> Plan | Hindrance:
        book, position = self.book, scene.position
        state, family = book.form(wanted), book.family(wanted)
        lesson = self.lessons.about(family)
        objective = book.objective(wanted, scene)
        stamped = stamp_for(family, state, scene, whole=stamp or lesson.stamps) if self.creative else {}
        if stamp:
            objective = objective._replace(goals=(BlockState(state.name),))
        elif lesson.turns:
            objective = objective._replace(goals=tuple(map(lesson.aimed_for, objective.goals)))
        elif self.creative and state.get("type") == "double" and book.free[scene.state_id(Face.UP)]:
            # A flyer comes from above, where a top slab would hide the half that is left to fill.
            low = objective._replace(goals=(BlockState(state.name, {"type": "bottom"}),))
            objective = low if any(self._placing_targets(scene, wanted, low)) else objective
        found = list(self._placing_targets(scene, wanted, objective))
        if not found:
            return self._why_no_click(scene, wanted)
        # Dust changes its outline when a block goes beside it, so it is clicked only if nothing else will do.
        steady = [each for each in found if not self._is_dust(scene.view, each[0].clicked)]
        found = steady or found
        if self.creative and not stamp and "hinge" in state.properties:
            # Servers differ on the hinge after a click on the frame, and a flyer can get at the floor.
            found = [each for each in found if each[0].face is Face.UP] or found
        first = found[0][1] if not lesson.turns else book.objective(wanted, scene).goals[0]
        cells = book.cells(position, self._outcome(scene, first, stamped))
        if any(not book.free[scene.view.state_id(*cell)] for cell in cells if cell != position):
            return Hindrance.NO_ROOM
        return Plan(
            position,
            Gesture.PLACE,
            (ItemStack(book.item(wanted) or state.name, block_state=tuple(stamped.items())),),
            cells,
            [target for target, _ in found],
            self._room(cells),
            spends=family is not SOUL_FIRE,
            check=(lambda click: objective.attempt(click, scene) is not None) if family.senses else None,
            reads_neighbours=2 if family is RAILS or not steady else int(Sense.NEIGHBOURS in family.senses),
        )

    def _is_dust(self, view: BlockView, position: BlockPos) -> bool:
        return view.state_id(*position) in self._registry.blocks["redstone_wire"].state_ids

    def _outcome(self, scene: Scene, result: BlockState, stamped: dict[str, str]) -> int:
        here = scene.here
        kept = here.properties if here.name == result.name else {}
        wet = {"waterlogged": "true" if is_water_source(here) else "false"}
        return self._registry.state_id(
            BlockState(result.name, {**kept, **result.properties, **wet, **stamped})
        )

    def _placing_targets(
        self, scene: Scene, wanted: int, objective: Objective
    ) -> Iterator[tuple[Target, BlockState]]:
        """Each target with what a click on it gives: the neighbours' faces, then any grass in the cell."""
        book, position = self.book, scene.position
        for side in book.click_sides(wanted):
            neighbour = scene.state_id(side)
            if self._is_clickable(neighbour, side.opposite, objective.name):
                yield from self._approach(scene, objective, position.step(side), neighbour, side.opposite)
        actual = scene.view.state_id(*position)
        if self._registry.outline(actual) and book.item(actual) != book.item(wanted):
            for face in FACES:
                yield from self._approach(scene, objective, position, actual, face)

    def _is_clickable(self, neighbour: int, face: Face, name: str) -> bool:
        """Whether a click on this face with that block in hand puts the block beyond it."""
        if neighbour == UNKNOWN or self.book.free[neighbour]:
            return False
        state = self._registry.state(neighbour)
        if state.name != name:
            return True
        if name.endswith("_slab"):
            return state["type"] != {Face.UP: "bottom", Face.DOWN: "top"}.get(face)
        if name == "snow":
            return face is not Face.UP or state["layers"] == "8"
        return name != "resin_clump"

    def _approach(
        self, scene: Scene, objective: Objective, clicked: BlockPos, state_id: int, face: Face
    ) -> Iterator[tuple[Target, BlockState]]:
        replacing = clicked == scene.position
        approaches = self._approaches.get((objective, face, replacing))
        if approaches is None:
            approaches = objective.approaches(face, scene, replacing=replacing)
            if Sense.NEIGHBOURS not in objective.family.senses:
                self._approaches[objective, face, replacing] = approaches
        if not approaches:
            return
        # Sneaking also keeps a candle, a pickle or an egg from joining the one that is clicked.
        stacks = objective.family.adjustable and self._registry.state(state_id).name == objective.name
        must_sneak = self.book.reacts(state_id) or (stacks and not objective.name.endswith("_slab"))
        shape = outline_at(self._registry, state_id, clicked.x, clicked.z)
        if objective.name == "scaffolding" == self._registry.block_of(state_id).name:
            # To a hand that holds more of it, it is a whole cube.
            shape = outer_boxes(shape, face)
        for cursor, looks, sneak, result in approaches:
            if not (must_sneak and sneak is False):
                for patch in patches_of(shape, clicked, face, cursor):
                    target = Target(clicked, face, patch, looks, True if must_sneak else sneak)
                    yield target, result
                    # From a crouch, a step below the cell and beside it is low enough to look up from.
                    if target.sneak is None and looks.tilts == {UPWARDS} and not self.creative:
                        yield target._replace(sneak=True), result

    def _why_no_click(self, scene: Scene, wanted: int) -> Hindrance:
        """NEIGHBOURS if a face that would ordinarily do is there already."""
        name = self.book.form(wanted).name
        has_face = any(
            self._is_clickable(scene.state_id(side), side.opposite, name)
            for side, _ in self.book.ways(wanted)
        )
        reads_them = Sense.NEIGHBOURS in self.book.family(wanted).senses
        return Hindrance.NEIGHBOURS if has_face and reads_them else Hindrance.NO_FACE

    def _pour(self, scene: Scene, fluid: BlockState) -> Plan | Hindrance:
        if fluid.name == "water" and self.water_evaporates:
            return Hindrance.EVAPORATES
        targets = []
        for side in FACES:
            neighbour, clicked = scene.at(side), scene.position.step(side)
            # Water would go into such a block instead of in front of it.
            soaks = "waterlogged" in neighbour.properties or neighbour.name in ALWAYS_IN_WATER
            if not neighbour.is_air and not (soaks and fluid.name == "water"):
                shape = outline_at(self._registry, scene.state_id(side), clicked.x, clicked.z)
                patches = patches_of(shape, clicked, side.opposite)
                targets += [Target(clicked, side.opposite, patch, sneak=False) for patch in patches]
        cells = {scene.position: self._registry.state_id(fluid)}
        bucket = (ItemStack(f"{fluid.name}_bucket"),)
        return (
            Plan(scene.position, Gesture.CAST, bucket, cells, targets, self._room(cells))
            if targets
            else Hindrance.NO_FACE
        )

    def _scoop(self, position: BlockPos) -> Plan:
        """From above, where no other source can be in the way of the server's ray."""
        patches = patches_of(_WATER_SURFACE, position, Face.UP)
        targets = [Target(position, Face.UP, patch, sneak=False) for patch in patches]
        cells = {position: self._registry.state_id(AIR)}
        return Plan(position, Gesture.CAST, (ItemStack("bucket"),), cells, targets)

    def _float(self, scene: Scene, wanted: int) -> Plan:
        below = scene.position.step(Face.DOWN)
        surface = self._registry.outline(scene.state_id(Face.DOWN)) or _WATER_SURFACE
        targets = [
            Target(below, Face.UP, patch, sneak=False) for patch in patches_of(surface, below, Face.UP)
        ]
        cells = {scene.position: wanted}
        item = (ItemStack(self.book.form(wanted).name),)
        return Plan(scene.position, Gesture.CAST, item, cells, targets, self._room(cells), spends=True)

    def _adjust(self, scene: Scene, wanted: int, actual: int) -> Plan | Hindrance:
        book = self.book
        state, family, here = book.form(wanted), book.family(wanted), book.form(actual)
        if here.name in precursors_of(state.name):
            if state.name in ("farmland", "dirt_path") and not scene.at(Face.UP).is_air:
                return Hindrance.COVERED
            if state.name == "tall_seagrass" and scene.at(Face.UP) != WATER:
                return Hindrance.NO_ROOM
            return self._click_on_it(scene, steps.conversion_to(state))
        key = pending_adjustments(family, state, here)[0]
        if family is VINES and key in SIDES:
            return self._place(scene, wanted, stamp=False)
        if key == "waterlogged" and self.water_evaporates:
            return Hindrance.EVAPORATES
        if key == "dot" and any(scene.at(side).name == here.name for side in HORIZONTAL_FACES):
            return Hindrance.NEIGHBOURS
        if key in _CYCLED:
            return self._click_on_it(
                scene, Adjustment(Gesture.USE, (), steps.cycled(self._registry, here, key))
            )
        return self._click_on_it(
            scene, steps.adjustment_for(family, key, state, here, book.item(wanted) or "")
        )

    def _click_on_it(self, scene: Scene, step: Adjustment) -> Plan | Hindrance:
        position, registry = scene.position, self._registry
        looks = ANY_LOOK if step.headings is None else Looks.heading(step.headings)
        merges_slab = step.result.get("type") == "double"
        targets = self._own_targets(scene, step.faces, looks, sneak=None if merges_slab else False)
        if merges_slab:
            targets += self._targets_around_slab(scene)
        cells = {position: registry.state_id(step.result)}
        items = tuple(ItemStack(name) for name in step.items if name in registry.items)
        # A block that swings open or grows must not do it into the player.
        moves = registry.collision(cells[position]) != registry.collision(scene.view.state_id(*position))
        room = self._room(self.book.cells(position, cells[position])) if moves else []
        return (
            Plan(position, step.gesture, items, cells, targets, room, step.spends)
            if targets
            else Hindrance.NO_FACE
        )

    def _targets_around_slab(self, scene: Scene) -> list[Target]:
        slab, targets = scene.here, []
        empty_half: Bounds = (0, 0.5, 0, 1, 1, 1) if slab["type"] == "bottom" else (0, 0, 0, 1, 0.5, 1)
        for side in FACES:
            neighbour, clicked = scene.state_id(side), scene.position.step(side)
            if self._is_clickable(neighbour, side.opposite, slab.name):
                shape = outline_at(self._registry, neighbour, clicked.x, clicked.z)
                sneak = self.book.reacts(neighbour) or None
                patches = patches_of(shape, clicked, side.opposite, empty_half)
                targets += [Target(clicked, side.opposite, patch, sneak=sneak) for patch in patches]
        return targets

    def _own_targets(
        self, scene: Scene, faces: tuple[Face, ...], looks: Looks = ANY_LOOK, sneak: bool | None = None
    ) -> list[Target]:
        position = scene.position
        shape = outline_at(self._registry, scene.view.state_id(*position), position.x, position.z)
        return [
            Target(position, face, patch, looks, sneak)
            for face in faces
            for patch in patches_of(shape, position, face)
        ]

    def _room(self, cells: dict[BlockPos, int]) -> list[Bounds]:
        """Whole columns, because a fence or a stair takes its width from neighbours that may yet change."""
        room: list[Bounds] = []
        for (x, y, z), state_id in cells.items():
            if self._registry.state(state_id).name in _TRAPS:
                room.append((x, y, z, x + 1, y + 1, z + 1))
            elif shape := self._registry.collision(state_id):
                room.append(
                    (x, y + min(box[1] for box in shape), z, x + 1, y + max(box[4] for box in shape), z + 1)
                )
        return room
