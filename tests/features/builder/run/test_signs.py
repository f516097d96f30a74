"""A sign is done only with its text."""

import pytest

from hodman_features.practice import Rules
from hodman_features.practice.connection.hands import Hands
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import SignText
from tests.support.works import ORIGIN, Works

AT = BlockPos(0, 0, 0)
TEXT = SignText(("Seeds", "", "", ""), ("Saplings", "", "", ""))


def test_text_that_the_server_does_not_take_is_named_by_the_report_and_by_verify(monkeypatch):
    monkeypatch.setattr(Hands, "write_sign", lambda hands, message: None)
    works = Works({AT: "oak_sign", (2, 0, 0): "stone"}, signs={AT: TEXT})

    report = works.build()

    assert report.summary().startswith("Finished with 1 exception: 1/2 verified. Left: 1 text not written")
    assert report.exceptions[0].detail == "on the front and the back"
    assert [problem.at for problem in works.run(works.job().verify()).wrong] == [ORIGIN]


@pytest.mark.parametrize("how", ["run", "override"])
def test_a_sign_that_was_there_keeps_its_own_text_and_is_named(how):
    works = Works({AT: "oak_sign"}, there={AT: "oak_sign"}, signs={AT: TEXT}, rules=Rules(ops=("Hodman",)))
    theirs = SignText(("Keep out", "", "", ""), TEXT.back)
    works.world.set_sign_text(ORIGIN, theirs)
    works.wait(1)

    report = works.run(getattr(works.job(), how)())

    assert [(each.reason, each.detail) for each in report.exceptions] == [
        ("text not written", "on the front")
    ]
    assert works.world.sign_text(ORIGIN) == theirs


@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
@pytest.mark.parametrize("how", ["run", "override"])
def test_what_no_player_could_write_is_not_missed(version, how):
    text = SignText(("§aGreen", "\x07", '"so"', ""), ("hidden", "", "", ""))
    scene = {AT: "stone", (0, 0, 1): "oak_wall_sign[facing=south]"}
    works = Works(scene, signs={BlockPos(0, 0, 1): text}, rules=Rules(ops=("Hodman",)), version=version)

    assert works.run(getattr(works.job(), how)()).summary() == "Done. 2/2 verified."
    assert works.world.sign_text(ORIGIN.offset(0, 0, 1)).front == ("Green", "", '"so"', "")


def test_signs_that_are_out_of_each_others_view_are_finished_and_count_as_last_seen():
    far = BlockPos(150, 0, 0)
    works = Works(
        {AT: "oak_sign", far: "oak_sign"}, signs={AT: TEXT, far: TEXT}, rules=Rules(view_distance=2)
    )

    assert works.build().summary() == "Done. 2/2 verified."
    assert works.world.sign_text(ORIGIN) == works.world.sign_text(ORIGIN.offset(*far)) == TEXT
    assert works.run(works.job().verify()).summary() == "2/2 verified."
