"""Install the outside programs into .cache/: `python -m tests.live.rigs.install [node] [java]`.

npm, Maven and micromamba use the machine's own settings, so its mirrors apply.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.live.rigs.tools import CACHE, NODE_PROJECT, PROGRAMS, RIGS, RigError

OLDEST_NODE = 22
OLDEST_JAVA = 25


def run(*command, cwd=None, path=(), **variables):
    search = os.pathsep.join([*map(str, path), os.environ["PATH"]])
    command = [str(word) for word in command]
    if subprocess.run(command, cwd=cwd, env=os.environ | variables | {"PATH": search}).returncode:
        raise RigError(f"This failed: {' '.join(command)}")


def major_version(executable):
    try:
        printed = subprocess.run([executable, "--version"], capture_output=True, text=True).stdout
    except OSError:
        return 0
    number = re.search(r"\d+", printed)
    return int(number[0]) if number else 0


def from_conda_forge(name, specification):
    prefix = CACHE / "conda" / name
    folders = os.pathsep.join(str(prefix / inner) for inner in ("lib/jvm/bin", "bin", "Library/bin", "."))
    if not shutil.which(name, path=folders):
        micromamba = shutil.which("micromamba")
        if micromamba is None:
            raise RigError(f"The live tests need {specification}. Install that, or micromamba to fetch it.")
        shutil.rmtree(prefix, ignore_errors=True)
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(micromamba, "create", "--yes", "--quiet", "--prefix", prefix, *channel, specification)
    return Path(shutil.which(name, path=folders))


def find_program(name, oldest, specification, folders=()):
    for found in (shutil.which(name, path=folder) for folder in (None, *folders)):
        if found and major_version(found) >= oldest:
            return Path(found)
    return from_conda_forge(name, specification)


def remember(**programs):
    known = json.loads(PROGRAMS.read_text()) if PROGRAMS.exists() else {}
    draft = PROGRAMS.with_suffix(".new")
    draft.write_text(json.dumps(known | {name: str(path) for name, path in programs.items()}))
    draft.replace(PROGRAMS)


def steps_due(folder, *inputs):
    """Yield once, unless the loop's body has already finished with the same inputs."""
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text() != digest:
        folder.mkdir(parents=True, exist_ok=True)
        yield
        stamp.write_text(digest)


def install_node():
    node = find_program("node", OLDEST_NODE, "nodejs=24")
    manifest = (RIGS / "node" / "package.json").read_bytes()
    for _ in steps_due(NODE_PROJECT, manifest):
        (NODE_PROJECT / "package.json").write_bytes(manifest)
        npm = shutil.which("npm", path=node.parent) or shutil.which("npm") or "npm"
        quietly = ["--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts", "--loglevel=error"]
        run(npm, "install", *quietly, cwd=NODE_PROJECT, path=[node.parent])
    remember(node=node)


if __name__ == "__main__":
    CACHE.mkdir(exist_ok=True)
    install_node()
