"""Where the outside programs are, and how to run a script under Node."""

import json
import os
import shutil
import subprocess
from pathlib import Path

RIGS = Path(__file__).parent
CHECKOUT = RIGS.parents[2]
CACHE = CHECKOUT / ".cache"
NODE_PROJECT = CACHE / "node"
NODE_MODULES = NODE_PROJECT / "node_modules"
MINESTOM = CACHE / "minestom"
# Written by the installer: a program's name to its path.
PROGRAMS = CACHE / "programs.json"
INSTALL_HINT = "Run `python -m tests.live.rigs.install`."


class RigError(Exception):
    """An outside program is missing, failed or did not answer."""


def program(name):
    path = json.loads(PROGRAMS.read_text()).get(name) if PROGRAMS.exists() else None
    if path is None or shutil.which(path) is None:
        raise RigError(f"{name} is not set up for the live tests. {INSTALL_HINT}")
    return path


def node_environment():
    """With this, a script in any folder can `require` the npm packages."""
    return os.environ | {"NODE_PATH": str(NODE_MODULES)}


def node_command(script, *arguments):
    """The command line for `script`: a Path to a CommonJS file, or a string of JavaScript."""
    source = [str(script)] if isinstance(script, Path) else ["-e", script, "--", "script"]
    return [program("node"), *source, *map(str, arguments)]


def run_node(script, *arguments, stdin=None, timeout=60):
    """Run a script to its end, with `stdin` as JSON on its input, and parse the JSON that it prints."""
    finished = subprocess.run(
        node_command(script, *arguments),
        input=json.dumps(stdin),
        capture_output=True,
        encoding="utf-8",
        env=node_environment(),
        timeout=timeout,
    )
    if finished.returncode:
        raise RigError(f"Node exited with status {finished.returncode}:\n{finished.stderr[-4000:]}")
    try:
        return json.loads(finished.stdout or "null")
    except ValueError:
        raise RigError(f"The script printed something other than JSON:\n{finished.stdout[:2000]}") from None
