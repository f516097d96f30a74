"""`chat-2.json` is what chat stores since it has kept ranks. The first release stored all but those."""

import json
from pathlib import Path

import pytest

from tests.bot.chat.test_impostors import COLON, Server

STORED = json.loads(Path(__file__).with_name("chat-2.json").read_bytes())


def test_the_rank_the_pin_and_the_news(caplog):
    server = Server(caplog, COLON, stored=STORED)

    assert "Done. 15/15 verified." in server.owner.whispers
    assert server.obeys("[Admin] Owner: !status") and not server.obeys("[D] Owner: !cancel")


def test_without_ranks_an_owner_who_has_none_is_obeyed_as_before(caplog):
    server = Server(caplog, COLON, stored={key: STORED[key] for key in STORED.keys() - {"ranks"}})

    assert "Done. 15/15 verified." in server.owner.whispers
    assert not server.obeys("[~Nick -> me] Owner: !cancel") and server.obeys("Owner: !status")


@pytest.mark.parametrize("key", [*STORED, "trusted"])
def test_a_damaged_value_does_not_stop_the_bot(caplog, key):
    server = Server(caplog, stored={key: {"owner": 7}})

    assert server.ask("status").startswith("Idle") and "damaged record" in caplog.text
