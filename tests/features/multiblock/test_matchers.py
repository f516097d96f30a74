from itertools import product

import pytest

from hodman import BlockPos, Box
from hodman_features.multiblock import Definition, DefinitionBuilder, DefinitionError, Orientation
from hodman_features.schematics import cottage, transform
from hodman_protocol.messages import BlockEntity, BlockEntityUpdate
from tests.support.multiblocks import Scene, beacon, portal
from tests.support.talk import schematic_of


def test_a_symmetric_pattern_gives_one_instance():
    slab = DefinitionBuilder("slab").layer("GG  ", "GG  ").key("G", "gold_block").rotation("all").mirror()
    scene = Scene(slab.build())
    assert scene.put({(x, 5, z): "gold_block" for x in (-1, 0) for z in (-1, 0)}, 40) == [("Formed", "slab")]
    assert len(scene.search("slab")) == 1


def test_a_search_for_no_definition_finds_nothing():
    scene = Scene()
    task = scene.bot.spawn(scene.feature.search())
    while not task.done:
        scene.tick()
    assert task.result == []


def test_a_controller_turns_to_another_fit_without_news():
    scene = Scene(DefinitionBuilder("arm").layer("0G").key("0", "lodestone").key("G", "gold_block").build())
    assert scene.put({(0, 5, 0): "lodestone", (1, 5, 0): "gold_block", (0, 5, 1): "gold_block"}) == [
        ("Formed", "arm")
    ]
    assert scene.put({(1, 5, 0): "air"}) == []
    assert scene.manager.get_at(BlockPos(0, 5, 0)).orientation == Orientation("Y", 90)


def test_free_blocks_turn_with_the_structure():
    builder = DefinitionBuilder("rack").layer("0G F", "   F").key("0", "lodestone").key("G", "gold_block")
    scene = Scene(builder.free_block("F", "observer[facing=east]", at_most=1).build())
    assert (
        scene.put({(0, 5, 0): "lodestone", (0, 5, 1): "gold_block", (3, 5, 0): "observer[facing=east]"}) == []
    )
    assert scene.put({(-1, 5, 3): "observer[facing=east]"}) == []
    assert scene.put({(-1, 5, 3): "observer[facing=south]"}) == [("Formed", "rack")]
    assert scene.put({(0, 5, 3): "observer[facing=south]"}) == [("Broken", "rack")]
    assert scene.put({(-1, 5, 3): "air"}) == [("Formed", "rack")]


def test_block_entity_data_counts_and_may_come_last():
    wanted = {"SpawnData": {"entity": {"id": "minecraft:zombie"}}}
    scene = Scene(
        DefinitionBuilder("farm").layer("SG").key("S", "spawner", nbt=wanted).key("G", "glass").build()
    )

    def spawns(mob):
        data = {"Delay": 20, "SpawnData": {"entity": {"id": mob}}}
        scene.bot.context.inbox.emit(BlockEntityUpdate(BlockEntity(BlockPos(0, 5, 0), "mob_spawner", data)))
        return scene.put({}, 45)

    assert scene.put({(0, 5, 0): "spawner", (1, 5, 0): "glass"}) == []
    assert spawns("minecraft:zombie") == [("Formed", "farm")]
    assert spawns("minecraft:pig") == [("Broken", "farm")]


@pytest.mark.parametrize("tier", [1, 2, 3, 4])
def test_beacon_tiers(tier):
    scene = Scene()
    blocks = beacon((-16, 16, 0), tier) | {(-16, 15, 0): "netherite_block"}
    assert sorted(scene.put(blocks)) == [("Formed", f"beacon_{each}") for each in range(1, tier + 1)]
    assert scene.manager.get_at(BlockPos(-16, 16, 0)).name == f"beacon_{tier}"
    assert scene.put({(-16 - tier, 16 - tier, tier): "copper_block"}) == [("Broken", f"beacon_{tier}")]


@pytest.mark.parametrize("axis", "xz")
@pytest.mark.parametrize(
    ("width", "height", "counts"),
    [
        (2, 3, True),
        (21, 21, True),
        (5, 4, True),
        (1, 3, False),
        (2, 2, False),
        (22, 3, False),
        (2, 22, False),
    ],
)
def test_portals_of_any_size(axis, width, height, counts):
    scene, frame = Scene(), portal((-3, 14, -1), width, height, axis)
    cells = list(frame)
    assert scene.put(frame, 10) == [("Formed", "nether_portal")] * counts
    assert sum(match.complete for match in scene.search("nether_portal")) == counts
    for last in (cells[0], cells[1], cells[-1], cells[2 * width]):
        assert scene.put({last: "air"}) == [("Broken", "nether_portal")] * counts
        if counts:
            (near,) = scene.search("nether_portal")
            assert [(lack.position, lack.wanted) for lack in near.lacking] == [(last, "obsidian")]
        scene.manager.remove_at(BlockPos(-3, 14, -1))
        assert scene.put({last: "obsidian"}) == [("Formed", "nether_portal")] * counts


def test_a_portal_that_goes_out_keeps_its_frame():
    scene, opening = Scene(), list(product((0, 1), (5, 6, 7), (0,)))
    assert scene.put(portal((0, 5, 0), 2, 3) | {(1, 6, 0): "dirt"}) == []
    assert scene.put({(1, 6, 0): "air"}) == [("Formed", "nether_portal")]
    assert scene.put(dict.fromkeys(opening, "nether_portal")) == [("Formed", "lit_portal")]
    assert scene.put(dict.fromkeys(opening, "air")) == [("Broken", "lit_portal")]


def test_a_conduit_needs_water_and_sixteen_of_its_frame():
    scene, span = Scene(), range(-2, 3)
    frame = [at for at in product(span, span, span) if 0 in at and 2 in map(abs, at)]
    water = dict.fromkeys(product((-1, 0, 1), repeat=3), "water") | {(1, 1, 1): "oak_fence[waterlogged=true]"}
    assert (
        scene.put(
            water | {(0, 0, 0): "conduit", (2, 2, 2): "prismarine"} | dict.fromkeys(frame[:15], "prismarine")
        )
        == []
    )
    assert scene.put({frame[15]: "sea_lantern"}) == [("Formed", "conduit")]
    assert scene.put(dict.fromkeys(frame[16:41], "dark_prismarine")) == []
    assert scene.put({frame[41]: "prismarine_bricks"}) == [("Formed", "full_conduit")]
    assert sorted(scene.put({(1, 1, 1): "oak_fence"})) == [("Broken", "conduit"), ("Broken", "full_conduit")]


def test_only_unblocked_bookshelves_count():
    scene = Scene()
    ring = [(x, 5, z) for x, z in product(range(-2, 3), repeat=2) if 2 in (abs(x), abs(z))]
    assert scene.put({(0, 5, 0): "enchanting_table"} | dict.fromkeys(ring[:14], "bookshelf")) == []
    assert scene.put({(2, 6, 2): "bookshelf"}) == [("Formed", "enchanting_room")]
    assert scene.put({(1, 5, 1): "torch"}) == []
    assert scene.put({(-1, 5, -1): "torch"}) == [("Broken", "enchanting_room")]
    assert scene.put({(-1, 5, -1): "air"}) == [("Formed", "enchanting_room")]


def tank():
    builder = DefinitionBuilder("tank").shapeless(min_size=(3, 3, 3), max_size=(5, 5, 5))
    return builder.shell(["glass", "hopper"]).interior("water").count("hopper", at_most=2)


def tank_blocks(size):
    box = Box.sized(BlockPos(-2, 14, -2), size)
    return {at: "water" if at in box.grown(-1) else "glass" for at in box} | {BlockPos(-1, 14, -1): "hopper"}


@pytest.mark.parametrize("last", [(-2, 14, -2), (-1, 14, -1), (0, 16, 0)])
def test_any_piece_completes_a_shapeless_structure(last):
    scene, blocks = Scene(tank().build()), tank_blocks((5, 5, 5))
    assert scene.put(blocks | {last: "air"}, 20) == []
    assert scene.put({last: blocks[last]}, 45) == [("Formed", "tank")]
    assert (scene.events[0].orientation, scene.events[0].box.size) == (Orientation("NONE"), (5, 5, 5))
    assert scene.put({last: "air"}, 45) == [("Broken", "tank")]
    assert scene.put({last: blocks[last]}, 45) == [("Formed", "tank")]
    scene.put(dict.fromkeys(blocks, "air"))
    assert len(scene.manager) == 0


@pytest.mark.parametrize(
    ("size", "extra", "counts"),
    [
        ((3, 4, 5), {}, True),
        ((6, 4, 4), {}, False),
        ((3, 2, 3), {}, False),
        ((3, 3, 3), {(-1, 14, -1): "glass"}, False),
        ((3, 3, 3), {(-2, 14, -2): "hopper", (-2, 15, -2): "hopper"}, False),
    ],
)
def test_shapeless_limits(size, extra, counts):
    assert Scene(tank().build()).put(tank_blocks(size) | extra, 20) == [("Formed", "tank")] * counts


def test_a_shapeless_structure_grows_without_news_and_goes_with_its_controller():
    heap = DefinitionBuilder("heap").shapeless().count("hay_block", at_least=2).key("0", "lodestone")
    scene = Scene(heap.build())
    assert scene.put({(0, 5, 0): "lodestone", (1, 5, 0): "hay_block"}) == []
    assert scene.put({(1, 6, 0): "hay_block"}) == [("Formed", "heap")]
    assert scene.put({(2, 6, 0): "hay_block"}, 45) == []
    assert scene.manager.get_at(BlockPos(0, 5, 0)).box.size == (3, 2, 1)
    assert scene.put({(0, 5, 0): "air"}) == [("Broken", "heap")]
    assert len(scene.manager) == 0


def test_a_fill_stops_in_a_mass_of_its_own_blocks():
    scene = Scene(DefinitionBuilder("lump").shapeless("stone", max_size=(4, 4, 4)).build())
    assert scene.put(dict.fromkeys(Box.sized(BlockPos(0, 0, 0), (9, 9, 9)), "stone"), 40) == []


def test_a_turned_and_mirrored_schematic_is_found_with_what_it_lacks():
    scene, built = (
        Scene(Definition.from_schematic(cottage(), name="home")),
        transform(cottage(), rotation=90, mirror="x"),
    )
    blocks = {at.offset(-5, 10, -5): str(state) for at, state in built.blocks()}
    assert scene.put(blocks, 20) == [("Formed", "home")]
    assert scene.events[0].orientation == Orientation("Y", 90, mirrored=True)
    gone = list(blocks)[::40]
    assert scene.put(dict.fromkeys(gone, "air")) == [("Broken", "home")]
    (near,) = scene.search("home")
    assert {lack.position for lack in near.lacking} == set(gone)


def test_using_a_build_is_not_damage():
    blocks = {
        (0, 0, 0): "copper_block", (1, 0, 0): "grass_block", (2, 0, 0): "oak_trapdoor[facing=east]",
        (3, 0, 0): "furnace[facing=west]", (3, 1, 0): "wheat[age=0]", (0, 1, 1): "oak_stairs[facing=east]",
    }  # fmt: skip
    scene = Scene(Definition.from_schematic(schematic_of(blocks | {(0, 0, 1): "spawner"}), name="yard"))
    assert scene.put(blocks) == [("Formed", "yard")]
    used = {
        (0, 0, 0): "weathered_copper", (1, 0, 0): "dirt", (2, 0, 0): "oak_trapdoor[facing=east,open=true]",
        (3, 0, 0): "furnace[facing=west,lit=true]", (3, 1, 0): "wheat[age=7]", (1, 1, 0): "torch",
    }  # fmt: skip
    assert scene.put(used, 45) == []
    assert scene.put({(0, 1, 1): "oak_stairs[facing=west]"}) == [("Broken", "yard")]


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda b: b, "one of layer"),
        (lambda b: b.layer("X"), "symbol 'X'"),
        (lambda b: b.layer("00").key("0", "stone"), "one fixed block"),
        (lambda b: b.layer("A").key("A", "air"), "not air"),
        (lambda b: b.allow_rotation("y", 45), "quarters"),
        (lambda b: b.shell("glass"), "shapeless"),
        (lambda b: b.key("A", "stne"), "Did you mean stone"),
    ],
)
def test_a_bad_definition_is_refused(make, complaint):
    with pytest.raises(DefinitionError, match=complaint):
        make(DefinitionBuilder("bad")).build()
