"""Turns what became of a click into a result, and learns from a server that places blocks its own way."""

from __future__ import annotations

from hodman.body.confirming import Fate, SentClick
from hodman.body.orders import Outcome, Result
from hodman.placement import Gesture, Match, Solver

_FAILURES = {Fate.REFUSED: Outcome.REFUSED, Fate.DROPPED: Outcome.DROPPED, Fate.TIMED_OUT: Outcome.TIMED_OUT}
_CHANGED_BY_WATER = ("concrete_powder", "sponge", "lava")


def judge(solver: Solver, click: SentClick, fate: Fate, actual: int, *, is_own: bool) -> Result:
    """`is_own` says that the bot has just placed the block that it clicked, so the cell is not protected."""
    order, plan, book = click.order, click.plan, solver.book
    if actual >= book.registry.state_count:
        return Result(order, Outcome.TIMED_OUT, actual, click.before)
    if order.use:
        # Many blocks show nothing for a click, so being heard is all there is to go by.
        return Result(
            order, Outcome.RIGHT if click.heard else _FAILURES.get(fate, Outcome.RIGHT), actual, click.before
        )
    is_inert = (
        fate is Fate.REFUSED and is_own and solver.creative and plan.gesture is Gesture.USE and not plan.items
    )
    if fate is Fate.STRAYED or (is_inert and plan.expected != click.before):
        return _missed(solver, click, actual, placed=False)
    if fate is not Fate.ANSWERED:
        return Result(order, _FAILURES[fate], actual, click.before)
    if order.wanted is None:
        is_gone = book.form(actual).name != book.form(click.before).name
        return Result(order, Outcome.RIGHT if is_gone else Outcome.PROGRESSED, actual, click.before)
    return _judge_block(solver, click, order.wanted, actual)


def was_vetoed(solver: Solver, click: SentClick, actual: int) -> bool:
    """Whether the block is of the item that should have left the hand."""
    is_new = actual != click.before and actual < solver.book.registry.state_count
    return is_new and click.displaced is not None and solver.book.item(actual) == click.displaced


def _judge_block(solver: Solver, click: SentClick, wanted: int, actual: int) -> Result:
    book, plan = solver.book, click.plan
    is_ours = book.item(actual) == book.item(plan.expected)
    placed = is_ours and book.compare(plan.expected, click.before) is Match.MISSING
    match = book.compare(wanted, actual)
    if match is Match.UNSETTLED and book.compare(wanted, plan.expected) is not Match.UNSETTLED:
        match = Match.WRONG
    if match is not Match.WRONG:
        if placed:
            solver.lessons.succeeded(book.family(wanted))
        outcome = Outcome.RIGHT if match in (Match.RIGHT, Match.UNSETTLED) else Outcome.PROGRESSED
        return Result(click.order, outcome, actual, click.before, placed)
    if was_vetoed(solver, click, actual):
        return Result(click.order, Outcome.WRONG, actual, click.before, placed=True, retry=True)
    if not is_ours and book.form(plan.expected).name.endswith(_CHANGED_BY_WATER):
        return Result(click.order, Outcome.WRONG, actual, click.before)
    if not is_ours:
        # Somebody else got there first, so the click changed nothing, and the block is theirs.
        return Result(click.order, Outcome.REFUSED, actual, actual)
    return _missed(solver, click, actual, placed=placed)


def _missed(solver: Solver, click: SentClick, actual: int, *, placed: bool) -> Result:
    book, expected = solver.book, click.plan.expected
    retry = solver.lessons.missed(
        book.family(expected), click.lesson, book.form(expected), book.form(actual), creative=solver.creative
    )
    return Result(click.order, Outcome.WRONG, actual, click.before, placed, retry)
