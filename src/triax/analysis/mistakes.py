"""The worst of a task's wrong answers: those that the model was surest of."""

import heapq
from collections import defaultdict
from collections.abc import Mapping

from triax.analysis.observations import SOURCES
from triax.analysis.uncertainty.confidence import Prediction
from triax.core.questions import Question
from triax.core.results import Mistake, Source

_MOST, _LONGEST = 50, 160


class Mistakes:
    """Which source of confidence counts is known only at the end, so each has its own list."""

    def __init__(self) -> None:
        self._worst = defaultdict[Source | None, list[tuple[float, int, str, str]]](list)
        self._seen = 0

    def add(
        self, question: Question, correct: float, believed: Mapping[Source, Prediction]
    ) -> None:
        self._seen += 1
        sure = {source: each.confidence for source, each in believed.items() if not each.right}
        if correct == 1 and not sure:
            return
        for source in (None, *SOURCES):
            if source in sure or (source not in believed and correct < 0.5):
                confidence = sure.get(source) if source else None
                rank = -1 if confidence is None else confidence
                entry = (rank, -self._seen, question.id, question.text)
                heap = self._worst[source]
                (heapq.heappushpop if len(heap) == _MOST else heapq.heappush)(heap, entry)

    def worst(self, source: Source | None) -> list[Mistake]:
        return [
            Mistake(id=id, stem=_brief(stem), confidence=None if confidence < 0 else confidence)
            for confidence, _, id, stem in sorted(self._worst[source], reverse=True)
        ]


def _brief(stem: str) -> str:
    stem = " ".join(stem[: 4 * _LONGEST].split())
    return stem if len(stem) <= _LONGEST else stem[: _LONGEST - 1] + "…"
