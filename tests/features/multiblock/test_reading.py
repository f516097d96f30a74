import json

import pytest

from hodman_features.multiblock import DefinitionError, Orientation, read_definition
from tests.support.multiblocks import Scene

PRESS = {
    "grid": [["LL", "0"], [[" ", "top"]]],
    "mapping": {
        "0": {"block": "minecraft:furnace", "properties": {"facing": "south", "lit": False}},
        "L": {"block": "#minecraft:logs"},
        "top": {"block": ["gold_block", "iron_block"]},
    },
}


def write(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "Press.json"
    path.write_bytes(
        (content if isinstance(content, str) else json.dumps(content, indent=1)).encode(encoding)
    )
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_layers_rise_rows_run_south_and_symbols_east(tmp_path, encoding):
    scene = Scene(read_definition(write(tmp_path, PRESS | {"rotation": "none"}, encoding)))
    blocks = {
        (0, 5, 0): "oak_log",
        (1, 5, 0): "birch_log",
        (0, 5, 1): "furnace[facing=south]",
        (1, 6, 0): "iron_block",
    }
    assert scene.put(blocks) == [("Formed", "press")]
    assert (scene.events[0].position, scene.events[0].orientation) == ((0, 5, 1), Orientation())
    assert scene.put({(0, 5, 1): "furnace[facing=south,lit=true]"}) == [("Broken", "press")]


def test_it_turns_about_y_unless_told_otherwise(tmp_path):
    assert len(read_definition(write(tmp_path, PRESS)).orientations) == 4
    assert len(read_definition(write(tmp_path, PRESS | {"rotation": "all", "version": 1})).orientations) == 24
    granular = PRESS | {"allow_rotation": {"x": [180]}, "mirror": True}
    assert len(read_definition(write(tmp_path, granular)).orientations) == 4


def mapped(entry):
    return PRESS | {"mapping": PRESS["mapping"] | {"L": entry}}


def test_data_may_be_written_as_in_a_command(tmp_path):
    definition = read_definition(write(tmp_path, mapped({"tag": "logs", "nbt": "{a:[1b],b:{c:'d'}}"})))
    assert {"a": [1], "b": {"c": "d"}} in [each.nbt for each in definition.shape.pieces]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('{\n"grid": [\n["0"]]\n"mapping": {}}', "line 4"),
        ("", "line 1"),
        ("[]", "Expected `object`"),
        ("[" * 100_000, "nests too deeply"),
        ('{"mapping": {"A": "stone", "A": "dirt"}}', '"A" is given twice'),
        ({"mapping": {}}, "grid: It is missing"),
        (PRESS | {"version": 2}, "version: This hodman reads version 1"),
        (PRESS | {"rotaton": "all"}, "Did you mean rotation"),
        (PRESS | {"rotation": "some"}, "rotation: It is none"),
        (PRESS | {"grid": ["0L"]}, r"grid\[0\]: Expected `array`"),
        (PRESS | {"grid": [["0"], ["L", "Q"]]}, r"grid\[1\]\[1\]: The symbol 'Q'"),
        (PRESS | {"grid": [["00"]]}, "grid: The controller"),
        (PRESS | {"grid": [[]]}, "grid: "),
        (mapped({"block": "oak_lg"}), "mapping.L: .*Did you mean oak_log"),
        (mapped({"tag": "timber"}), "mapping.L: There is no block tag"),
        (mapped({"block": "stone", "properties": {"lit": True}}), "mapping.L: stone cannot have"),
        (mapped({"block": 5}), "mapping.L: block: Expected"),
        (mapped({"block": "chest", "nbt": "{a:"}), "mapping.L: nbt"),
        (mapped({"block": "stone", "min": 3}), "do not fit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_named_with_its_line_or_key(tmp_path, content, complaint):
    with pytest.raises(DefinitionError, match=f"^Press.json: .*{complaint}"):
        read_definition(write(tmp_path, content))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (" \n", "It is empty."),
        ('// mine\n{"grid": []}', "no comments"),
        ('```json\n{"grid": []}\n```', "code fences"),
        ('{"grid": [["0"],\n]}', "no comma before"),
        ('{"grid": [], }', "no comma before"),
        ("{\u201cgrid\u201d: []}", "That line is '{\\u201cgrid"),
    ],
)
def test_json_as_people_paste_it_is_refused_with_a_hint(tmp_path, text, hint):
    (tmp_path / "pasted.json").write_text(text, encoding="utf-8")

    with pytest.raises(DefinitionError) as refusal:
        read_definition(tmp_path / "pasted.json")

    assert hint in str(refusal.value)
