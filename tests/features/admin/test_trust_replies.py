"""What the trust commands say of a player's rights is what that player then has."""

from tests.support.talk import Talk


def test_an_owner_who_is_trusted_is_not_said_to_have_lost_rights():
    assert Talk().ask("trust add owner") == "owner is an owner, and stays one."


def test_removing_trust_says_that_sharing_still_lets_the_player_in():
    talk = Talk()
    guest = talk.server.add_visitor("Guest")

    assert talk.tell("trust add Guest", "trust remove Guest") == "Guest is no longer trusted."
    assert "share off" in talk.tell("trust add Guest", "share on", "trust remove Guest")
    assert talk.ask("status", guest).startswith("Idle")
