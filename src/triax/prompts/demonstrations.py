"""Choosing the solved questions that come before the one asked."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import islice

from triax.core.batches import batches
from triax.core.dataset import Dataset
from triax.core.digest import digest
from triax.core.questions import Question

_AT_ONCE = 5000


class Demonstrations:
    """The same ones for every question where possible, so that prompts share their prefix."""

    def __init__(self, dataset: Dataset, shots: int, seed: int) -> None:
        self._shots = shots
        self._published = dataset.demonstrations is not None
        self._pools: defaultdict[tuple[str, str], dict[Hashable, Question]] = defaultdict(dict)
        if shots and dataset.demonstrations is not None:
            self._fill((name, q) for name, pool in dataset.demonstrations.items() for q in pool)
        elif shots:
            whole = (q for q in dataset.questions if not q.skip_reason)
            for some in batches((q for q in whole if q.gold != "" or q.may_abstain), _AT_ONCE):
                some[:0] = (q for pool in self._pools.values() for q in pool.values())
                some.sort(key=lambda q: digest(seed, "shots", q.id))
                self._fill((q.language, q) for q in some)

    def _fill(self, candidates: Iterable[tuple[str, Question]]) -> None:
        """Each pool takes one more than is shown, in case one of them is the question itself."""
        self._pools.clear()
        for name, candidate in candidates:
            if len(pool := self._pools[name, candidate.kind]) <= self._shots:
                pool.setdefault(candidate.content, candidate)

    def before(self, question: Question) -> list[Question]:
        """Never the question itself, under any id; so there may be fewer than were asked for."""
        if not self._shots:
            return []
        own = question.content
        published = question.subject if question.pool is None else question.pool
        pool = self._pools[published if self._published else question.language, question.kind]
        others = (other for content, other in pool.items() if content != own)
        return list(islice(others, self._shots))
