import pytest

from hodman_features.practice import ChatStyle, Rules
from tests.support.talk import Talk


def test_the_last_news_for_a_player_who_is_away_outlasts_a_restart_and_is_told_once():
    talk = Talk()
    talk.owner.leave()
    talk.wait(1)
    for number in range(5):
        talk.bot.chat.notify("Owner", f"News {number}.")

    for _ in range(2):
        talk.kill_bot()
        talk.start_bot()
        helper = talk.join("Hodman2")
        talk.owner.join()
        talk.wait(5)
        talk.owner.leave()
        helper.stop()

    assert [line for line in talk.owner.whispers if "News" in line] == ["News 2.", "News 3.", "News 4."]


def test_the_goodbye_is_heard_even_when_the_spam_limit_is_used_up():
    talk = Talk()
    for _ in range(8):
        talk.owner.whisper("Hodman", "status")
    talk.wait(0.5)
    talk.owner.whisper("Hodman", "stop")
    talk.wait(0.1)

    talk.owner.whisper("Hodman", "quit")
    talk.wait(4)

    assert "Logging off." in talk.owner.whispers and talk.bot.is_stopped


def told(talk, word):
    return [line for line in talk.owner.whispers if line.startswith(word)]


def test_no_later_news_displaces_a_death_or_an_ending():
    talk = Talk()
    talk.owner.leave()
    talk.wait(1)
    lasting = ["Done. 9/9 verified.", *["Died at 1 64 1."] * 5, "Waiting: sand.", "Stopped.", "Bot2 died."]

    for text in (*lasting, *(f"News {number}." for number in range(200))):
        talk.bot.chat.notify("Owner", text)
    talk.owner.heard.clear()
    talk.owner.join()
    talk.wait(20)

    assert talk.owner.whispers == [*lasting, "News 197.", "News 198.", "News 199."]


def test_of_a_nights_waits_an_owner_hears_the_last_three():
    talk = Talk()
    talk.owner.leave()
    talk.wait(1)

    for count in range(40, 0, -1):
        talk.bot.chat.notify("Owner", f"Waiting: need {count} sand.")
    talk.owner.join()
    talk.wait(20)

    assert told(talk, "Waiting") == [f"Waiting: need {count} sand." for count in (3, 2, 1)]


@pytest.mark.parametrize("seconds", [0, 0.06])
def test_news_that_was_queued_or_on_the_wire_at_a_kill_is_told_afterwards(seconds):
    talk = Talk(latency=0.2)
    talk.wait(5)

    talk.bot.chat.notify("Owner", "Done.")
    talk.wait(seconds)
    talk.kill_bot()
    assert not told(talk, "Done")
    talk.start_bot()
    talk.wait(10)

    assert told(talk, "Done") == ["Done."]


def test_news_that_was_queued_when_its_player_left_waits_for_them():
    talk = Talk()
    for _ in range(12):
        talk.bot.chat.whisper("Owner", "Chatter.")
    talk.bot.chat.notify("Owner", "Done.")

    talk.wait(1)
    talk.owner.leave()
    talk.wait(60)
    talk.owner.join()
    talk.wait(10)

    assert told(talk, "Done") == ["Done."]


def test_a_flood_of_replies_does_not_push_news_out():
    talk = Talk()

    talk.bot.chat.notify("Owner", "Done.")
    for _ in range(300):
        talk.bot.chat.whisper("Owner", "Chatter.")
    talk.wait(5)

    assert told(talk, "Done") == ["Done."]


@pytest.mark.parametrize(
    ("style", "seconds"), [(None, 0.5), (ChatStyle(), 0.5), (ChatStyle(outgoing="Message sent."), 6)]
)
def test_news_that_was_heard_is_not_told_again(style, seconds):
    talk = Talk(rules=Rules(chat_style=style))

    talk.bot.chat.notify("Owner", "Done.")
    talk.wait(seconds)
    talk.kill_bot()
    talk.start_bot()
    talk.wait(10)

    assert told(talk, "Done") == ["Done."]


def test_news_that_went_out_with_the_goodbye_is_not_told_again():
    talk = Talk()

    talk.bot.chat.notify("Owner", "Stopped.")
    talk.bot.stop()
    talk.wait(1)
    talk.start_bot()
    talk.wait(10)

    assert told(talk, "Stopped") == ["Stopped."]


def test_more_has_nothing_to_add_once_another_command_was_answered():
    talk = Talk({f"house_{number}_{'x' * 60}": {(0, 0, 0): "stone"} for number in range(30)})
    assert "say more" in talk.ask("list")
    assert "house" in talk.ask("more")

    talk.tell("list", "status")

    assert talk.ask("more") == "That was all."


def test_news_for_a_name_that_cannot_be_whispered_to_is_logged_and_stops_nothing(caplog):
    talk = Talk()

    talk.bot.chat.notify("Owner /op", "Died.")
    talk.wait(3)

    assert "cannot be whispered to: Died." in caplog.text and not told(talk, "Died")
