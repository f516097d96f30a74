"""The options for placing and scope, which `build` and `demo` share. Each is a field of `Request`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

# The world border's furthest reach.
_COORDINATE = click.IntRange(-30_000_000, 30_000_000)
POSITION = (_COORDINATE, _COORDINATE, _COORDINATE)

_OPTIONS = (
    click.option(
        "--rotate",
        type=click.Choice(["0", "90", "180", "270"]),
        default="0",
        help="Clockwise, seen from above.",
    ),
    click.option(
        "--mirror", type=click.Choice(["x", "z"], case_sensitive=False), help="x swaps east and west."
    ),
    click.option(
        "--obstacles",
        type=click.Choice(["stop", "around", "tight", "clear"], case_sensitive=False),
        help="With blocks in the way: do not start, build the rest (the default), dig over the footprint "
        "and before the doors, or empty the whole box.",
    ),
    click.option(
        "--contents",
        type=click.Choice(["working", "all", "none"], case_sensitive=False),
        help="Which containers to fill: those that a machine needs (the default), all or none.",
    ),
    click.option("--foundation", metavar="BLOCK", help="Carry the walls down to solid ground with this."),
    click.option(
        "--allow",
        type=POSITION,
        multiple=True,
        metavar="X Y Z",
        help="A cell whose container or sign may be broken, or that may act beyond the build.",
    ),
    click.option("--scaffold", metavar="BLOCK", help="What to make temporary blocks of."),
    click.option(
        "--support", metavar="BLOCK", help="Leave this under carpets and sand that would be over air."
    ),
    click.option("--skip", multiple=True, metavar="BLOCK", help="Leave this block out."),
    click.option(
        "--replace",
        type=(str, str),
        multiple=True,
        metavar="BLOCK BLOCK",
        help="Build the second in place of the first.",
    ),
    click.option("--layers", type=(int, int), metavar="FROM TO", help="Only these layers, counted from 1."),
    click.option(
        "--part", metavar="I/N", help="Only the I-th of N slices, so that N processes can share the build."
    ),
)


def at_option(*, required: bool) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        "--at",
        required=required,
        type=POSITION,
        metavar="X Y Z",
        help="The lowest north-west corner, after turning.",
    )


def placing_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function
