"""Which questions a page keeps, if it cannot keep them all."""

import heapq
from collections.abc import Iterable
from typing import TypeAlias

from triax.report.browser.entries import CONFIDENT, DISAGREE, FLIPPED, UNSCORED, WRONG, Mark

MOST_QUESTIONS = 50_000
# Every 16th question comes first, so that a cut leaves some of every subject.
_STRIDE = 16

Rank: TypeAlias = tuple[int, int, int]
"""The higher, the more useful. It ends with the question's place, negated."""


def rank(place: int, flags: int, marks: Iterable[Mark]) -> Rank:
    if flags & CONFIDENT:
        tier = 3
    elif flags & (WRONG | DISAGREE) or any(map(_is_poor, marks)):
        tier = 2
    else:
        tier = 1 if flags & (FLIPPED | UNSCORED) else 0
    return tier, -(place % _STRIDE), -place


def _is_poor(mark: Mark) -> bool:
    return mark.grade is not None and 2 * mark.grade < sum(mark.scale)


class Shortlist:
    """The most useful questions so far."""

    def __init__(self) -> None:
        self._heap: list[Rank] = []

    def would_take(self, rank: Rank) -> bool:
        return len(self._heap) < MOST_QUESTIONS or rank > self._heap[0]

    def add(self, rank: Rank) -> None:
        is_full = len(self._heap) == MOST_QUESTIONS
        (heapq.heappushpop if is_full else heapq.heappush)(self._heap, rank)

    def places(self) -> list[int]:
        """The most useful first."""
        return [-place for _, _, place in sorted(self._heap, reverse=True)]
