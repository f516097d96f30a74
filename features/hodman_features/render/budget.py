"""Shares a frame's particles among those who want them."""

from collections.abc import Sequence

import numpy as np

from hodman_features.render.renderable import Stroke


def within_budget(strokes: Sequence[Stroke], allowance: int, turn: int) -> list[Stroke]:
    """Each effect gets an equal share for each viewer, and what one does not need goes to the others.

    A share is spent on the points nearest to the viewer. What cannot be split evenly goes to each in `turn`,
    so that a budget of less than one particle an effect starves none of them.
    """
    if sum(len(stroke.points) for stroke in strokes) <= allowance:
        return list(strokes)
    claims: dict[tuple[int, str], list[Stroke]] = {}
    for stroke in strokes:
        claims.setdefault((id(stroke.effect), stroke.viewer.name), []).append(stroke)
    wants = [sum(len(stroke.points) for stroke in claim) for claim in claims.values()]
    shares = fair_shares(wants, allowance, turn)
    return [
        kept for claim, share in zip(claims.values(), shares, strict=True) for kept in _nearest(claim, share)
    ]


def fair_shares(wants: Sequence[int], allowance: int, turn: int) -> list[int]:
    shares = [0] * len(wants)
    while allowance > 0 and (hungry := [each for each, want in enumerate(wants) if shares[each] < want]):
        helping = allowance // len(hungry)
        if not helping:
            hungry, helping = [hungry[(turn + step) % len(hungry)] for step in range(allowance)], 1
        for each in hungry:
            taken = min(helping, wants[each] - shares[each])
            shares[each] += taken
            allowance -= taken
    return shares


def _nearest(claim: list[Stroke], share: int) -> list[Stroke]:
    distances = np.concatenate([((each.points - each.viewer.position) ** 2).sum(axis=1) for each in claim])
    is_kept = np.zeros(len(distances), np.bool_)
    is_kept[np.argsort(distances, kind="stable")[:share]] = True
    masks = np.split(is_kept, np.cumsum([len(each.points) for each in claim])[:-1])
    return [
        each._replace(points=each.points[mask]) for each, mask in zip(claim, masks, strict=True) if mask.any()
    ]
