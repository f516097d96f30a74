"""Lines and list entries that only look like an owner's. The shapes are EssentialsX's and Citizens'."""

import logging
import re
from uuid import UUID

import pytest

from hodman.config import Settings
from hodman.storage import Store
from hodman_features.practice import ChatStyle, Rules
from hodman_protocol.identity import offline_uuid
from hodman_protocol.messages import PlayerChat, PlayerEntry, PlayersUpdated, SystemChat
from tests.support.talk import Talk

COLON = "{rank}{name}: {text}"
HEADINGS = ["[~Nick -> me] ", "[Elsewhere -> me] ", "[#general] ", "[Discord] ", "[Stranger] "]
NPC = UUID("5d3c1f0e-7b1a-4c55-9a0e-3f6f2f1f7a11")


class Server(Talk):
    """`stored` is what an earlier run left of chat, and `is_owner_here` whether the owner came first."""

    def __init__(self, caplog, public=None, *, given="", stored=(), is_owner_here=True):
        self.caplog, self.stored, self.is_owner_here = caplog, dict(stored), is_owner_here
        caplog.set_level(logging.INFO)
        settings = Settings()
        settings.chat.format = given or settings.chat.format
        super().__init__(settings=settings, rules=Rules(chat_style=public and ChatStyle(public=public)))
        self.owner.rank = "[Admin] "
        self.stranger = self.server.add_visitor("Stranger")
        self.wait(3)

    def start_bot(self):
        if not self.is_owner_here:
            self.owner.leave()
        super().start_bot()
        if self.stored:
            Store(self.bot.database, "hodman.chat", self.bot.server_key).update(self.stored)
            self.stored = {}
            self.kill_bot()
            super().start_bot()

    def pair(self):
        self.owner.say(f"!pair {self.bot.chat.hearing.pairing_code}")
        self.wait(1)

    def send(self, message):
        self.server.players["Hodman"].send(message)
        self.wait(1)

    def obeys(self, line):
        self.caplog.clear()
        self.send(SystemChat({"text": line}) if isinstance(line, str) else line)
        return any(record.msg.startswith("From ") for record in self.caplog.records)

    def answer_the_whisper(self):
        self.owner.say(re.search(r"!pair \d{6}", self.owner.whispers[-1])[0])
        self.wait(1)


@pytest.mark.parametrize("separator", [": ", " » "])
def test_only_the_rank_that_was_paired_passes_for_the_owner(caplog, separator):
    server = Server(caplog, "{rank}{name}" + separator + "{text}")
    server.pair()
    server.kill_bot()
    server.start_bot()

    for heading in (*HEADINGS, "[D] ", "", "[~Nick -> me] [Admin] "):
        assert not server.obeys(f"{heading}Owner{separator}!cancel"), heading
    assert server.obeys(f"[Admin] Owner{separator}!status")


def test_a_given_format_takes_the_first_title_and_then_no_other(caplog):
    server = Server(caplog, COLON, given=COLON)

    assert not any(server.obeys(f"{heading}Owner: !cancel") for heading in HEADINGS)
    assert server.obeys("[Admin] Owner: !status")
    assert not server.obeys("[D] Owner: !cancel")


def test_a_format_that_was_stored_without_a_rank_needs_the_owners_word_for_one(caplog):
    server = Server(caplog, COLON, stored={"formats": [{"template": COLON, "public": True}]})

    assert not any(server.obeys(f"{heading}Owner: !cancel") for heading in (*HEADINGS, "[D] "))
    server.answer_the_whisper()

    assert server.obeys("[Admin] Owner: !status")
    assert not server.obeys("[D] Owner: !cancel")
    assert not any("pair" in line.text for line in server.stranger.heard if line.sender == "Hodman")


def test_an_owner_with_a_new_rank_pairs_again_by_whisper_and_the_code_works_once(caplog):
    server = Server(caplog, COLON)
    server.pair()
    server.owner.rank = "[Nether] [Admin] "

    assert not server.obeys("[Nether] [Admin] Owner: !status")
    code = re.search(r"\d{6}", server.owner.whispers[-1])[0]
    server.answer_the_whisper()
    server.obeys(f"[D] Owner: !pair {code}")

    assert server.obeys("[Nether] [Admin] Owner: !status") and server.obeys("[Admin] Owner: !status")
    assert not server.obeys("[D] Owner: !cancel")


def test_a_trusted_player_needs_no_pairing_of_their_own(caplog):
    server = Server(caplog, COLON)
    server.pair()
    server.obeys("[Admin] Owner: !trust add Stranger")

    assert not server.obeys("[~Nick -> me] Stranger: !pause")
    assert server.obeys("[Member] Stranger: !status")


def test_plain_text_from_an_owner_who_is_away_is_not_theirs_even_beside_their_npc(caplog):
    server = Server(caplog, COLON)
    server.pair()
    server.owner.leave()
    server.send(PlayersUpdated((PlayerEntry(NPC, "Owner", listed=False),)))

    assert not server.obeys("[Admin] Owner: !cancel")
    assert "not in the player list" in caplog.text


@pytest.mark.parametrize("rank", ["[Stranger] ", "[Owner] ", "[#1] "])
@pytest.mark.parametrize("public", [COLON, "<{rank}{name}> {text}"])
def test_a_paired_rank_may_be_a_players_name(caplog, rank, public):
    server = Server(caplog, public)
    server.owner.rank = rank
    server.pair()

    assert server.obeys(public.format(rank=rank, name="Owner", text="!status"))


def test_an_owner_with_a_nickname_is_pointed_to_a_way_that_works(caplog):
    server = Server(caplog)

    for text in ("status", f"pair {server.bot.chat.hearing.pairing_code}"):
        assert not server.obeys(f"[~Boss -> me] {text}")
        assert "/minecraft:msg Hodman" in caplog.text
    assert server.obeys(PlayerChat(server.owner.uuid, "~Boss", "status", "msg_command_incoming"))


CITIZEN = UUID("5d3c1f0e-7b1a-2c55-9a0e-3f6f2f1f7a11")


@pytest.mark.parametrize(
    "first",
    [
        PlayersUpdated((PlayerEntry(NPC, "Owner", listed=False),)),
        PlayersUpdated((PlayerEntry(CITIZEN, "Owner", listed=True),)),
        PlayerChat(NPC, "Owner", "!status"),
    ],
)
def test_neither_an_npc_nor_a_nickname_takes_the_owners_pin(caplog, first):
    server = Server(caplog, is_owner_here=False)

    assert not server.obeys(first)
    server.owner.join()

    assert server.ask("status").startswith("Idle")


def test_another_spelling_that_came_first_gives_way_to_the_owner_for_good(caplog):
    server = Server(caplog, is_owner_here=False)
    other = server.server.add_visitor("owner")
    server.wait(1)
    other.leave()
    server.owner.join()

    assert server.ask("status").startswith("Idle")
    other.join()
    assert not server.obeys(PlayerChat(other.uuid, "owner", "!status"))


@pytest.mark.parametrize("pin", [CITIZEN, offline_uuid("owner")])
def test_a_stored_pin_that_was_never_the_owners_does_not_lock_them_out(caplog, pin):
    server = Server(caplog, stored={"pins": {"owner": str(pin)}})

    assert server.ask("status").startswith("Idle")


def test_two_spellings_that_are_both_online_are_told_apart_in_plain_text(caplog):
    server = Server(caplog, "<{name}> {text}", given="<{name}> {text}")
    server.send(PlayersUpdated((PlayerEntry(offline_uuid("owner"), "owner"),)))

    assert not server.obeys("<owner> !status")
    assert server.obeys("<Owner> !status")
