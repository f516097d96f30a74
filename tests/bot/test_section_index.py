import math
from random import Random

import pytest

from hodman import BlockPos, Box, ChunkPos, SectionIndex


def anywhere(random):
    return BlockPos(*(random.randint(-40, 40) for _ in range(3)))


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_a_plain_dict(seed):
    random, index, plain = Random(seed), SectionIndex(), {}
    for value in range(1500):
        key = random.choice(["overworld", "the_end"]), anywhere(random)
        if plain and random.random() < 0.4:
            key = random.choice(list(plain))
        if random.random() < 0.3:
            assert index.remove(*key) == plain.pop(key, None)
        else:
            assert index.put(*key, value) == plain.get(key)
            plain[key] = value
        assert (index.get(*key), index.contains(*key), len(index)) == (
            plain.get(key),
            key in plain,
            len(plain),
        )

    def check(holders, is_wanted):
        wanted = [
            (at, value) for (where, at), value in plain.items() if where == "overworld" and is_wanted(at)
        ]
        assert sorted((each.position, each.value) for each in holders) == sorted(wanted)

    for _ in range(20):
        here, radius = anywhere(random), random.choice([0, 7, 16.5, 40, math.inf])
        box, section = Box.between(here, anywhere(random)), [along // 16 for along in here]
        check(index.in_box("overworld", box), box.__contains__)
        check(index.in_chunk("overworld", here.chunk), lambda at, here=here: at.chunk == here.chunk)
        check(index.in_section("overworld", *section), lambda at, s=section: [n // 16 for n in at] == s)
        near = index.in_radius("overworld", here, radius)
        check(near, lambda at, here=here, radius=radius: math.dist(at, here) <= radius)
        distances = [round(math.dist(each.position, here), 6) for each in near]
        assert distances == sorted(distances)


def test_empty_containers_are_dropped():
    index = SectionIndex()
    index.put("overworld", BlockPos(-1, -1, -1), "a")
    index.put("overworld", BlockPos(16, 0, 0), "b")

    index.remove("overworld", BlockPos(16, 0, 0))
    assert index.chunks("overworld") == [ChunkPos(-1, -1)]
    index.remove("overworld", BlockPos(-1, -1, -1))
    assert index.dimensions() == []


def test_unloading_tells_each_value_once():
    told = []

    class Tracked:
        def on_unload(self):
            told.append("itself")

    index = SectionIndex(on_unload=lambda holder: told.append(holder.position))
    index.put("overworld", BlockPos(1, 2, 3), Tracked())
    index.put("overworld", BlockPos(1, 99, 3), "plain")
    index.put("overworld", BlockPos(17, 2, 3), "next door")
    index.put("the_nether", BlockPos(1, 2, 3), "elsewhere")

    index.unload_chunk("overworld", ChunkPos(0, 0))
    index.unload_chunk("overworld", ChunkPos(0, 0))

    assert told == [(1, 2, 3), "itself", (1, 99, 3)]
    assert len(index) == 2
