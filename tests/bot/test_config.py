import re

import pytest

from hodman.config import KEYS, ConfigFile, Settings, default_text
from hodman_protocol.errors import UsageError


@pytest.fixture
def file(tmp_path):
    return ConfigFile(tmp_path / "hodman.toml")


def test_the_file_is_optional(file):
    assert file.load() == Settings()


def test_a_choice_may_be_in_any_case(file):
    file.path.write_text("[build]\npace = 'Careful'")

    assert file.load().build.pace == "careful"


def test_the_written_defaults_are_the_real_ones(file):
    uncommented = re.sub(r"^# (?=\w+ = )", "", default_text(), flags=re.MULTILINE)
    file.path.write_text(uncommented, encoding="utf-8")

    assert uncommented.count(" = ") == len(KEYS) + 1
    assert file.load() == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_open_as_windows_editors_save_them(file, encoding, newline):
    text = f"[schematics]{newline}folders = ['C:\\Bücher']{newline}"
    file.path.write_bytes(text.encode(encoding))

    assert file.load().schematics.folders == ("C:\\Bücher",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("password", ["€5", "½", "José", "!@#$%^&*Ãß"])
def test_a_short_file_with_odd_letters_is_read_exactly(file, encoding, password):
    file.path.write_bytes(f'[server]\r\non_join = ["login {password}"]'.encode(encoding))

    assert file.load().server.on_join == (f"login {password}",)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[build]\npase = 'max'", ["build.pase", "pace"]),
        ("pace = 'max'", ["pace", "[build]"]),
        ("[biuld]\npace = 'max'", ["biuld", "[build]"]),
        ("[build]\npace = 'fast'", ["build.pace", "careful, normal or max"]),
        ("[build]\nresume = 'no'", ["build.resume", "true or false"]),
        ("[multiblocks]\nthreads = 17", ["multiblocks.threads", "1 to 16"]),
        ("[multiblocks]\nthreads = true", ["multiblocks.threads", "whole number"]),
        ("[chat]\nprefix = '/'", ["chat.prefix", "slashes"]),
        ("[chat]\nowners = [1]", ["chat.owners", "list"]),
        ('[schematics]\nfolders = ["C:\\Users"]', ["line 2", "single quotes"]),
        ("[build]\npace =\u00a0'max'", ["line 2", r"\xa0"]),
        ("```toml\n[build]\n```", ["line 1", "Delete the lines that begin with ```"]),
        ("version = 2", ["version must be 1"]),
        ("plugins = 3", ["[plugins."]),
    ],
)
def test_a_mistake_names_the_key_and_what_is_allowed(file, text, words):
    file.path.write_text(text, encoding="utf-8")

    with pytest.raises(UsageError) as caught:
        file.load()

    assert all(word in str(caught.value) for word in [file.path.name, *words])


@pytest.mark.parametrize(
    "line",
    [
        'on_join = ["login hunter2]',
        "on_join = [\u201clogin hunter2\u201d]",
        'on_join = [\n  "server one"\n  "login hunter2",\n]',
        "on_join = [\n  login hunter2\n]",
        'on_join = [["login hunter2"]]',
        'on_join = ["login hunter2", ""]',
        'on_join = """login hunter2\nserver one"""',
        'on_join = {login = "hunter2"}',
        'onjoin = ["login hunter2"]',
    ],
)
def test_a_mistake_in_on_join_does_not_show_the_password(file, line):
    file.path.write_text(f"[server]\n{line}\n", encoding="utf-8")

    with pytest.raises(UsageError, match=r"on_join|line \d") as caught:
        file.load()

    assert "hunter2" not in str(caught.value)


def test_remembering_a_key_keeps_comments_and_other_keys(file):
    file.path.write_text(
        "# mine\n[build]\npace = 'careful'  # for the old server\n[plugins.greeter]\nword = 'hi'\n"
    )

    file.remember(KEYS["build.obstacles"], "clear")
    file.remember(KEYS["chat.prefix"], '"')

    settings = file.load()
    assert (settings.build.pace, settings.build.obstacles, settings.chat.prefix) == ("careful", "clear", '"')
    assert settings.plugins == {"greeter": {"word": "hi"}}
    assert "# for the old server" in file.path.read_text()


def test_a_broken_file_is_not_overwritten(file):
    file.path.write_text("[build\n")

    with pytest.raises(UsageError):
        file.remember(KEYS["build.pace"], "max")

    assert file.path.read_text() == "[build\n"
