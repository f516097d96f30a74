"""The page gives the same commands as chat does, and sees what comes of them."""

from hodman import BlockPos, Box, Feature, command
from hodman_features.practice import Rules
from hodman_features.web import console, server, stream
from hodman_protocol.messages import GameMode
from tests.support.page import Browsing, Connection

PAD = {(x, 0, z): "bricks" for x in range(3) for z in range(3)}


def browsing(mode=GameMode.CREATIVE):
    return Browsing({"pad": PAD}, rules=Rules(view_distance=2, game_mode=mode))


def test_consent_is_for_the_question_that_the_page_showed():
    web = browsing()
    events, rock = web.open_stream(), BlockPos(5, 64, 5)
    web.world.fill(Box(rock, rock.offset(6, 0, 0)), "stone")
    web.wait(1)

    assert web.order("load pad", "set obstacles clear", "at 4 64 4", "build")["hasAsked"]
    first = events.state()["question"]
    assert first["text"].startswith("This breaks 2 blocks and places 9.")
    assert web.ask("yes") == "I asked the page, so only they can answer."
    web.order("move 2 east", "build")
    refusal = web.post("/api/command", {"line": "yes", "question": first["id"]})
    assert refusal.text.startswith("That question has lapsed") and not events.state()["jobs"]

    web.wait(61)
    assert events.state()["question"] is None
    web.order("build")
    assert web.order("yes", question=events.state()["question"]["id"])["wentThrough"]
    web.until(lambda: events.state()["jobs"][0]["state"] == "ended")
    assert events.messages()[-1].startswith("Done. 9/9 verified.")
    assert [web.world.block_at(rock.offset(x, 0, 0)).name for x in (0, 1, 3, 4)] == [
        "stone",
        "bricks",
        "bricks",
        "stone",
    ]


def test_it_shows_why_a_job_waits_and_reorders_the_queue():
    web = browsing(GameMode.SURVIVAL)
    events = web.open_stream()
    web.order("load pad", "at 4 64 4", "build")
    web.until(lambda: events.messages()[-1].startswith("Waiting"))
    assert events.state()["jobs"][0]["state"] == "waiting" and "9 bricks" in events.state()["jobs"][0]["why"]

    web.order("at 10 64 4", "queue", "at 16 64 4", "queue", "pause")
    web.post("/api/move", {"job": 3, "before": 1}).json()

    assert [(job["id"], job["state"]) for job in events.state()["jobs"]] == [
        (each, "paused") for each in (3, 1, 2)
    ]
    assert web.ask("jobs").startswith("3. pad at 16 64 4, for the page: paused")
    assert not web.order("frobnicate")["wentThrough"] and not web.order("cancel 9")["wentThrough"]


def test_it_says_when_the_bot_is_offline_and_keeps_passwords_out():
    web = browsing()
    events = web.open_stream()
    web.order("cmd login hunter2")
    web.server.player("Hodman").kick("Restarting")
    web.wait(0.8)

    assert not events.state()["bot"]["isConnected"] and "Restarting" in events.state()["bot"]["whyAway"]
    assert web.request("GET", "/api/check").status == 409
    web.until(lambda: events.state()["bot"]["inWorld"])
    assert "cmd login ***" in events.messages() and b"hunter2" not in events.value()


def test_the_games_chat_is_shown_but_not_the_feedback_to_the_bots_own_commands():
    web = Browsing(rules=Rules(view_distance=2, ops=("Hodman",)))
    events = web.open_stream()
    web.bot.chat.command("setblock 3 64 3 stone")
    web.owner.say("nice evening")
    web.wait(3)

    assert web.world.block_at(BlockPos(3, 64, 3)).name == "stone"
    assert events.messages() == ["nice evening"]


def test_commands_cannot_pile_up_but_stop_gets_through():
    class Dawdler(Feature):
        @command
        async def dawdle(self):
            await self.bot.sleep(600)

    web = Browsing(features=[Dawdler], rules=Rules(view_distance=2))
    for _ in range(console.MOST_RUNNING):
        web.begin("POST", "/api/command", b'{"line": "dawdle"}')

    assert web.post("/api/command", {"line": "dawdle"}).text.startswith("I am still at work")
    assert web.order("stop")["wentThrough"]


def test_here_means_the_spot_on_the_map_that_the_page_names():
    web = browsing()
    web.order("load pad")

    assert (
        web.post("/api/command", {"line": "here", "at": [-9, 70, 5]})
        .json()["lines"][0]
        .startswith("Box -9 70 5")
    )


def test_a_browser_that_does_not_read_is_sent_nothing_and_then_catches_up_or_is_dropped():
    web = browsing()
    slow, stuck, quick = web.open_stream(), web.open_stream(), web.open_stream()
    slow.producer.pauseProducing()
    stuck.producer.pauseProducing()
    sent = slow.value()

    web.order("load pad", "at 4 64 4", "build")
    web.until(lambda: quick.messages()[-1].startswith("Done"))
    assert slow.value() == sent
    slow.producer.resumeProducing()
    web.wait(61)

    assert slow.messages() == quick.messages() and slow.state()["jobs"] == quick.state()["jobs"]
    assert stuck.disconnected and not slow.disconnected


def test_a_flood_is_answered_a_few_a_tick_and_its_connections_are_counted():
    web = browsing()
    web.wait(1)
    flood = web.begin("GET", "/icon.svg", Cookie=None)
    flood.protocol.dataReceived(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1000)
    assert flood.value().count(b"HTTP/1.1 403") == server.BURST

    web.wait(1)
    assert flood.value().count(b"HTTP/1.1 403") == server.BURST + 20 * server.A_TICK
    assert web.order("status")["wentThrough"]

    flood.close()
    streams = [web.open_stream() for _ in range(stream.MOST_STREAMS)]
    assert web.request("GET", "/api/events").status == 503
    idle = [Connection(web.page) for _ in range(server.MOST_CONNECTIONS)]
    assert sum(each.protocol is not None for each in idle) == server.MOST_CONNECTIONS - len(streams)
    web.wait(31)
    assert idle[0].disconnecting
    web.bot.stop()
    assert streams[0].disconnecting


def test_it_says_why_the_bot_has_left_for_good():
    web = browsing()
    events = web.open_stream()
    web.server.player("Hodman").kick("You are banned from this server")
    web.wait(0.8)

    assert web.bot.is_stopped
    assert events.messages() == ["Not connected: You are banned from this server"]


def test_undo_is_not_offered_for_a_job_that_gets_items():
    web = browsing(GameMode.SURVIVAL)
    events = web.open_stream()
    web.order("get 1 diamond")
    web.until(lambda: events.state()["jobs"][0]["state"] == "paused")

    assert not events.state()["jobs"][0]["mayUndo"]
