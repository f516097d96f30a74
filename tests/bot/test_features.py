import pytest

from hodman import BlockPos, BlocksChanged, ChatReceived, Feature, command, on
from hodman.feature import discover_features
from hodman.storage import StorageError
from hodman.testing import Playground
from tests.support.stage import Stage

GREETER = """
from hodman import Feature, command

class Greeter(Feature):
    @command
    def greet(self) -> str:
        return self.settings.get("word", "hello")
"""


@pytest.fixture
def folder(home):
    (home / "features").mkdir(parents=True)
    return home / "features"


def names(features):
    return [feature.name for feature in features]


def test_the_built_in_features_load_as_plugins_do_and_come_first(folder):
    (folder / "greeter.py").write_text(GREETER)

    found = discover_features(folder)

    assert {"admin", "travel", "jobs"} <= set(names(found[:-1]))
    game = Playground(found[-1], plugin_settings={"greeter": {"word": "hej"}})
    assert game.ask("greet") == "hej"


def test_a_package_in_the_folder_can_import_its_own_modules(folder):
    (folder / "bundle").mkdir()
    (folder / "bundle" / "__init__.py").write_text("from .inner import Greeter")
    (folder / "bundle" / "inner.py").write_text(GREETER)

    assert names(discover_features(folder))[-1] == "greeter"


@pytest.mark.parametrize("source", ["def broken(:", "import nothing_like_this", "raise SystemExit", "x = 1"])
def test_a_plugin_that_does_not_load_is_named_and_the_rest_do(folder, source, logged_errors):
    (folder / "broken.py").write_text(source)
    (folder / "greeter.py").write_text(GREETER)

    assert names(discover_features(folder))[-1] == "greeter"
    assert "plugin broken was not loaded" in logged_errors.take()[0]


def test_a_disabled_feature_is_left_out(folder):
    (folder / "greeter.py").write_text(GREETER)

    assert not {"greeter", "travel"} & set(names(discover_features(folder, ["greeter", "travel"])))


def test_a_failing_handler_is_named_and_others_still_hear(logged_errors):
    heard = []

    class Clumsy(Feature):
        @on(ChatReceived)
        async def drop(self, event):
            raise ValueError("oops")

    class Careful(Feature):
        @on(ChatReceived, BlocksChanged)
        def note(self, event):
            heard.append(type(event))

    game = Playground(Clumsy, Careful)
    logged_errors.take()
    heard.clear()
    game.wait(10)
    game.say("hello")
    game.set_block(BlockPos(3, 64, 3), "stone")

    assert heard == [ChatReceived, BlocksChanged]
    assert "The feature clumsy failed: ValueError: oops" in logged_errors.take()[0]


def test_a_feature_that_fails_to_start_leaves_nothing_behind(logged_errors):
    class Half(Feature):
        @command
        def ping(self) -> str:
            return "half"

        def start(self):
            raise RuntimeError("no")

    class Whole(Feature):
        @command
        def ping(self) -> str:
            return "whole"

    game = Playground(Half, Whole)

    assert (game.ask("ping"), game.bot.feature(Half)) == ("whole", None)
    assert "half was not loaded" in logged_errors.take()[0]


def test_stopping_the_bot_stops_features_and_their_tasks():
    steps = []

    class Ticker(Feature):
        async def start(self):
            try:
                await self.bot.sleep(1000)
            finally:
                steps.append("cancelled")

        def stop(self):
            self.store["last"] = "words"
            steps.append("stopped")

    Playground(Ticker).bot.stop()

    assert steps == ["stopped", "cancelled"]


def test_a_feature_is_not_handed_one_that_goes_on_to_fail(logged_errors):
    found = []

    class Needy(Feature):
        def start(self):
            found.append(self.bot.feature(Broken))

    class Broken(Feature):
        def start(self):
            raise ValueError("oops")

    Playground(Needy, Broken)

    assert found == [None]
    assert len(logged_errors.take()) == 1


@pytest.mark.parametrize("step", ["__init__", "start"])
def test_when_storage_ends_the_loading_only_what_was_started_is_stopped(step):
    calls = []

    class Early(Feature):
        def start(self):
            calls.append("start")

        def stop(self):
            calls.append("stop")

    def refuse(self, *_):
        raise StorageError("Another hodman has the jobs.")

    class Late(Early):
        pass

    stage = Stage()
    bot = stage.make_bot(features=[Early, type("Locked", (Feature,), {step: refuse}), Late])
    bot.start()

    assert bot.is_stopped
    assert calls == ([] if step == "__init__" else ["start", "stop"])
