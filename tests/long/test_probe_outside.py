"""The whole probe on Minestom. docs/placement.md explains each disagreement."""

from tests.live.rigs.fixtures import hodman, minestom  # noqa: F401

DISAGREEING = {
    *("observers", "barrels", "campfires", "blocks that face away", "blocks that face the player"),
    *("banners", "wall hanging signs", "turtle eggs"),
    *("grindstones", "coral fans", "tall plants", "redstone dust", "statues"),
    *("soul fire", "candles", "candle cakes", "cauldrons", "water", "waterlogging"),
}


def test_minestom_disagrees_only_where_the_docs_say(minestom, hodman):  # noqa: F811
    server = minestom()
    report = hodman("probe", server.address, "--at", 3, server.ground, 3, "--json").report(timeout=600)
    assert {each["family"] for each in report["disagreements"]} == DISAGREEING
    assert len(report["agreeing"]) >= 47
    assert report["left_behind"] == []
