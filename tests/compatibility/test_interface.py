"""What was released stays. Running this file as a module adds what is new to interface.txt."""

import inspect
import pkgutil
from enum import Enum
from importlib import import_module
from pathlib import Path

import hodman_features
from hodman import Feature
from hodman.config import KEYS
from tests.support.references import chat_commands, subcommands

SNAPSHOT = Path(__file__).with_name("interface.txt")
# Of these classes only the members that the docs name are promised.
DOCUMENTED_MEMBERS = {
    "Bot": "run play start stop stopped spawned on control feature spawn sleep perform send_packet",
    "Body": "walk_to place dig use collect open craft attack use_entity step waiting",
    "Caller": "position eye look looking_at reply",
    "Feature": "start stop spawn store settings",
    "Playground": "ask say move_owner block_at set_block give wait until run heard "
    "carried stock contents spawn_mob mobs drop_item",
    "Packet": "text drop",
    "Job": "check run",
    "JobQueue": "submit propose pause resume cancel move snapshot",
    "Site": "filled",
    "Supplies": "obtain add_source",
    "Source": "offer take",
    "Replay": "play_until play_to_end drive close",
    "RenderLoop": "start stop add remove get size",
    "Renderable": "active render clean_up",
    "RenderContext": "draw",
    "SectionIndex": "put get remove in_section in_chunk in_box in_radius unload_chunk",
}
# Users are handed these and never make one, so their constructors are not promised. Nor are features'.
HANDED_OUT = """Body Caller Disagreement Entity Entry Holder Instance JobQueue Lack Ledger Log Manager Match
Material Packet Player ProbeReport Problem RenderContext RenderLoop Report SchematicCache Site Source
Viewer Visitor"""


def is_called_by_users(name, value):
    if inspect.isclass(value):
        return name not in HANDED_OUT.split() and Feature not in value.__mro__[1:]
    return inspect.isfunction(value)


def parameters(name, function):
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return
    for place, each in enumerate(signature.parameters.values()):
        if each.name != "self" and not each.name.startswith("_"):
            where = "keyword" if each.kind is each.KEYWORD_ONLY else f"position {place}"
            yield f"{name}({each.name}) {where}, {'required' if each.default is each.empty else 'optional'}"


def exports():
    features = [f"hodman_features.{each.name}" for each in pkgutil.iter_modules(hodman_features.__path__)]
    for module in map(import_module, ["hodman", "hodman.testing", *features]):
        for short in getattr(module, "__all__", ()):
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield name
            if isinstance(value, type) and issubclass(value, Enum):
                yield from (f"{name}.{member}" for member in value.__members__)
            elif is_called_by_users(short, value):
                yield from parameters(name, value)
            for member in DOCUMENTED_MEMBERS.get(short, "").split():
                yield f"{name}.{member}"
                yield from parameters(f"{name}.{member}", getattr(value, member))


def interface():
    yield from (f"python {line}" for line in exports())
    for name, command in subcommands().items():
        options = (option for each in command.params for option in each.opts if option.startswith("-"))
        yield from (f"flag hodman {name} {option}" for option in options)
    for command in chat_commands():
        yield f"chat {command.usage} ({command.role.name.lower()})"
        yield from (f"chat {alias} ({command.role.name.lower()})" for alias in command.aliases)
    yield from (f"setting {key}" for key in KEYS)


def released():
    return set(SNAPSHOT.read_text(encoding="utf-8").splitlines())


def test_the_interface_is_the_recorded_one():
    current = set(interface())

    assert not released() - current, "These were released, and must keep working."
    assert not current - released(), "These are new. Run `python -m tests.compatibility.test_interface`."


if __name__ == "__main__":
    SNAPSHOT.write_text(
        "".join(f"{line}\n" for line in sorted(released() | set(interface()))), encoding="utf-8"
    )
