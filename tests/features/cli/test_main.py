import subprocess
import sys

import pytest

from hodman_features.cli.main import SUMMARIES, run


@pytest.mark.parametrize(
    "arguments", [[], ["--help"], *([name, "--help"] for name in SUMMARIES)], ids=" ".join
)
def test_help_loads_nothing_heavy(arguments):
    program = (
        "import sys; from hodman_features.cli.main import run; status = run(sys.argv[1:]);"
        "sys.exit(status or sorted({'twisted', 'numpy', 'rich'} & set(sys.modules)) or 0)"
    )

    finished = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)

    assert (finished.returncode, finished.stderr) == (0, "")
    assert "Usage: hodman" in finished.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["biuld"], "biuld"),
        (["run", "localhost"], "--owner"),
        (["run", "localhost", "--owner", "One,Two"], "once for each"),
        (["run", "localhost", "--owner", "Owner", "--pace", "fast"], "careful"),
        (["run", "localhost", "--owner", "Owner", "--name", "A", "--account", "B"], "not both"),
        (["run", "localhost", "--owner", "Owner", "--config", "absent.toml"], "absent.toml"),
        (["run", "localhost", "--owner", "Owner", "--schematics", "absent"], "absent"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(arguments, words, capsys):
    assert run(arguments) == 2

    printed = capsys.readouterr()
    assert printed.out == "" and printed.err.count("\n") == 1 and words in printed.err


def test_config_writes_a_file_once_and_then_checks_it(home, capsys):
    assert run(["config"]) == 0
    file = home / "hodman.toml"
    file.write_text(file.read_text().replace('# pace = "normal"', 'pace = "brisk"'))

    assert run(["config"]) == 2

    assert "build.pace must be careful, normal or max" in capsys.readouterr().err
    assert "brisk" in file.read_text()


@pytest.mark.parametrize(("block", "cause"), [("tnt", "will not do as scaffolding"), ("drit", "drit")])
def test_config_checks_the_blocks_that_are_named(home, capsys, block, cause):
    home.mkdir()
    (home / "hodman.toml").write_text(f'[build]\nscaffold = "{block}"\n')

    assert run(["config"]) == 2
    assert cause in capsys.readouterr().err


def test_a_traceback_needs_verbose(monkeypatch, capsys):
    monkeypatch.setattr("hodman.config.default_text", lambda: 1 / 0)

    assert run(["config"]) == 1
    assert "Traceback" not in capsys.readouterr().err
    assert run(["config", "--verbose"]) == 1
    assert "Traceback" in capsys.readouterr().err


def test_a_misspelt_command_gets_the_nearest(capsys):
    assert run(["biuld"]) == 2
    assert "the nearest is build" in capsys.readouterr().err
