"""`inspect` accounts for every block."""

import json

from hodman_features.cli.main import run
from hodman_features.schematics import write_litematic
from tests.support.talk import schematic_of

BILLED = ["stone", "oak_door[half=lower]", "red_bed[part=foot]", "water[level=0]", "oak_slab[type=double]"]
CAUSED = ["oak_door[half=upper]", "red_bed[part=head]", "water[level=3]", "piston_head"]
OTHERS = ["air", "cave_air", "spawner", "end_portal", "fire", "end_gateway", "create:shaft"]


def test_each_block_is_billed_caused_left_out_or_unknown(tmp_path, capsys):
    blocks = {(x, 0, 0): block for x, block in enumerate(BILLED + CAUSED + OTHERS)}
    write_litematic(schematic_of(blocks), path := tmp_path / "all.litematic")

    assert run(["inspect", str(path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["blocks"], facts["billed"]) == (14, 5)
    assert facts["caused"] == {f"minecraft:{block.partition('[')[0]}": 1 for block in CAUSED}

    assert run(["inspect", str(path)]) == 0
    shown = capsys.readouterr().out
    assert "5 placed from the materials + 4 caused by others + 4 left out + 1 unknown" in shown
    assert "end_portal (no item)" in shown.partition("Left out")[2]
