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
