"""Install the outside programs into .cache/: `python -m tests.live.rigs.install [node]`.

With `node`, only Node's are installed. npm, Maven, micromamba and apt use the machine's own settings.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.live.rigs.tools import CACHE, MINESTOM, NODE_PROJECT, PROGRAMS, RIGS, RigError, run_node

OLDEST_NODE = 22
OLDEST_JAVA = 25
# Minecraft's version to Minestom's, and to the version whose recipes minecraft-data supplies.
MINESTOMS = {"26.2": ("2026.07.12-26.2", "26.1"), "1.21.11": ("2026.05.17-1.21.11", "1.21.11")}
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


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
    inner_folders = ("lib/jvm/bin", "Library/lib/jvm/bin", "bin", "Library/bin", ".")
    folders = os.pathsep.join(str(prefix / inner) for inner in inner_folders)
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


def install_java():
    homes = [*filter(None, [os.environ.get("JAVA_HOME")]), *sorted(Path("/usr/lib/jvm").glob("*"))]
    folders = [Path(home) / "bin" for home in homes]
    javac = find_program("javac", OLDEST_JAVA, f"openjdk={OLDEST_JAVA}", folders).resolve()
    for version, (release, recipes) in MINESTOMS.items():
        fetch_jars(javac, MINESTOM / version / "jars", release)
        compile_rig(javac, MINESTOM / version, release, recipes)
    remember(java=shutil.which("java", path=javac.parent))


def fetch_jars(javac, folder, release):
    pom = RIGS / "java" / "pom.xml"
    for _ in steps_due(folder, release, pom.read_bytes()):
        for old in folder.glob("*.jar"):
            old.unlink()
        settings = [f"-Dminestom={release}", "-DincludeScope=runtime", f"-DoutputDirectory={folder}"]
        maven, variables = find_maven(javac)
        run(maven, "--batch-mode", "--quiet", "--file", pom, *settings, COPY_JARS, **variables)


def find_maven(javac):
    # The machine's Maven keeps its own Java, whose certificates a mirror may need.
    if found := shutil.which("mvn"):
        return found, {}
    maven = from_conda_forge("mvn", "maven")
    return maven, {"JAVA_HOME": str(javac.parents[1])}


def compile_rig(javac, folder, release, recipes):
    sources = sorted((RIGS / "java").glob("*.java"))
    exporter = RIGS / "node" / "recipes.js"
    classes = folder / "classes"
    inputs = [*sources, exporter, folder / "jars" / "installed", Path(__file__)]
    for _ in steps_due(classes, release, [path.read_bytes() for path in inputs]):
        jars = os.pathsep.join(map(str, (folder / "jars").glob("*.jar")))
        run(javac, "-proc:none", "-d", classes, "-cp", jars, *sources)
        (folder / "recipes.json").write_text(json.dumps(run_node(exporter, recipes)))
        if folder.name == "1.21.11":
            lend_tags(folder)


def lend_tags(folder):
    """The placement library asks 26.1's tags what a plant may stand on, and without them plants nothing."""
    own = read_jar(folder, "tags/block.json")
    newer = read_jar(MINESTOM / "26.2", "net/minestom/data/tags/block.json")
    wanted = [name for name in newer if "support" in name]
    for name in wanted:
        if name not in own:
            own[name] = newer[name]
            wanted += [value[1:] for value in newer[name]["values"] if value.startswith("#")]
    (folder / "classes" / "tags").mkdir(exist_ok=True)
    (folder / "classes" / "tags" / "block.json").write_text(json.dumps(own))


def read_jar(folder, member):
    with zipfile.ZipFile(next((folder / "jars").glob("data-*.jar"))) as jar:
        return json.loads(jar.read(member))


def install_chromium():
    def find():
        names = filter(None, [os.environ.get("HODMAN_CHROMIUM"), *BROWSERS])
        return next(filter(None, map(shutil.which, names)), None)

    if not find() and shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        packages = ["--no-install-recommends", "chromium", "fonts-dejavu-core"]
        run("apt-get", "install", "-qq", "--yes", *packages, DEBIAN_FRONTEND="noninteractive")
    if not find():
        raise RigError("The page's tests need Chromium or Chrome. Install it, or name it in HODMAN_CHROMIUM.")
    remember(chromium=find())


def main(arguments):
    if arguments not in ([], ["node"]):
        sys.exit(__doc__)
    CACHE.mkdir(exist_ok=True)
    try:
        install_node()
        if not arguments:
            install_java()
            install_chromium()
    except RigError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
