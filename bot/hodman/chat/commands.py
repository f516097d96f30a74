"""Commands: declared by a decorator, parsed from type hints, described by their docstrings."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from hodman.chat.arguments import BadWords, Reader, Words, reader_for
from hodman.chat.caller import Caller
from hodman.chat.roles import Role
from hodman_protocol.wording import quoted

_Function = TypeVar("_Function", bound=Callable[..., Any])
_MARK = "_hodman_command"


@dataclass(frozen=True)
class _Declaration:
    name: str
    role: Role
    aliases: tuple[str, ...]
    urgent: bool


@overload
def command(name: _Function, /) -> _Function: ...
@overload
def command(
    name: str | None = None, /, *, role: Role = ..., aliases: tuple[str, ...] = ..., urgent: bool = ...
) -> Callable[[_Function], _Function]: ...
def command(
    name: Any = None, /, *, role: Role = Role.OWNER, aliases: tuple[str, ...] = (), urgent: bool = False
) -> Any:
    """Make a feature's method a command, named after it: `chest_add` answers to `chest add`.

    It returns its reply as a string or a list of lines, and may be `async`. A parameter hinted as `Caller`
    gets whoever asked. The reply of an `urgent` command goes ahead of those that are queued.
    """

    def declare(function: _Function) -> _Function:
        words = name if isinstance(name, str) else function.__name__.replace("_", " ")
        first, *others = (" ".join(each.lower().split()) for each in (words, *aliases))
        setattr(function, _MARK, _Declaration(first, role, tuple(others), urgent))
        return function

    return declare(name) if callable(name) else declare


@dataclass(frozen=True)
class _Parameter:
    name: str
    # None for the caller, who is not read from the line.
    reader: Reader | None
    default: Any
    repeats: bool

    @property
    def usage(self) -> str:
        shown = self.reader.shown if self.reader else None
        if self.repeats or self.default is not inspect.Parameter.empty:
            return f"[{shown or self.name}{'...' if self.repeats else ''}]"
        return shown or f"<{self.name}>"


class Command:
    """Raises TypeError for a signature that chat could not fill."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        declaration: _Declaration = getattr(function, _MARK)
        self.function = function
        # The feature that it belongs to.
        self.source = source
        self.name = declaration.name
        self.role = declaration.role
        self.aliases = declaration.aliases
        self.urgent = declaration.urgent
        self.summary = " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())
        try:
            self._parameters = list(_parameters_of(function))
        except (TypeError, NameError) as error:
            raise TypeError(f"In the command {self.name!r}, {error}") from None

    @property
    def usage(self) -> str:
        return " ".join([self.name, *(each.usage for each in self._parameters if each.reader)])

    def arguments_from(self, words: Words) -> list[Any]:
        arguments: list[Any] = []
        for parameter in self._parameters:
            if parameter.reader is None:
                arguments.append(words.caller)
            elif parameter.repeats:
                while words.left:
                    arguments.append(parameter.reader.read(words))
            elif not words.left and parameter.default is not inspect.Parameter.empty:
                arguments.append(parameter.default)
            else:
                arguments.append(parameter.reader.read(words))
        if words.left:
            is_split = arguments and isinstance(arguments[-1], str) and words.left[0].isalpha()
            hint = " Join the words of a name with _." * bool(is_split and self.usage.endswith(">"))
            raise BadWords(f"I did not expect {quoted(' '.join(words.left))}.{hint}")
        return arguments


def commands_of(feature: object, source: str) -> list[Command]:
    return [Command(method, source) for method in marked_methods(feature, _MARK)]


def marked_methods(instance: object, mark: str) -> list[Any]:
    """Its bound methods that carry this attribute, in the order in which they were written."""
    members = {name: member for cls in reversed(type(instance).__mro__) for name, member in vars(cls).items()}
    return [getattr(instance, name) for name, member in members.items() if hasattr(member, mark)]


def _parameters_of(function: Callable[..., Any]) -> Iterator[_Parameter]:
    hints = typing.get_type_hints(function, include_extras=True)
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD):
            raise TypeError(f"{name} is a keyword parameter, which chat cannot fill")
        hint = hints.get(name, Caller if name == "caller" else str)
        reader = None if hint is Caller else reader_for(hint)
        yield _Parameter(
            name.strip("_"), reader, parameter.default, parameter.kind is parameter.VAR_POSITIONAL
        )
