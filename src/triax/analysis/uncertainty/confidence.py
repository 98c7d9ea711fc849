"""How sure the model was of one question, by each source that the run has."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triax.analysis.columns import Columns, Rows
from triax.core import metrics as m
from triax.core.questions import ORIGINAL, Answer, Case
from triax.core.results import Source, Task
from triax.kinds.kind import kind_of
from triax.scoring.score import Scored
from triax.stats.resampling import Flags, Floats, Indices


class Prediction(NamedTuple):
    confidence: float | None
    """None if there is no answer to be confident of."""
    right: bool
    options: tuple[float, ...] = ()
    """Where one option is chosen: each one's log-probability, or its share of the votes."""
    gold: int = 0
    brier: float | None = None


class Predictions(Columns):
    """The fields of `Prediction`, with NaN for None."""

    confidence: Floats
    right: Flags
    gold: Indices
    brier: Floats
    option_count: Indices
    first_option: Indices

    def __init__(self, table: NDArray[np.void], options: Floats) -> None:
        super().__init__(table)
        self._options = options

    @staticmethod
    def of(some: Iterable[Prediction]) -> "Predictions":
        rows = PredictionRows()
        for each in some:
            rows.add(each)
        return rows.predictions()

    def padded(self, filler: float) -> Floats:
        """A row of each one's options."""
        counts, firsts = self.option_count, self.first_option
        options = np.full((len(self), counts.max()), filler, float)
        for place, column in enumerate(options.T):
            column[counts > place] = self._options[firsts[counts > place] + place]
        return options


class PredictionRows:
    def __init__(self) -> None:
        self._rows = Rows(
            confidence=float,
            brier=float,
            **dict.fromkeys(("first_option", "option_count", "gold"), np.int32),
            right=bool,
        )
        self._options = array("d")

    def add(self, prediction: Prediction) -> int:
        """Gives its place."""
        confidence, right, options, gold, brier = prediction
        first = len(self._options)
        self._options.extend(options)
        return self._rows.add((confidence, brier, first, len(options), gold, right))

    def predictions(self) -> Predictions:
        return Predictions(self._rows.array(), np.asarray(self._options))


def predictions(task: Task, scored: Sequence[Scored]) -> Iterator[tuple[Source, Prediction]]:
    """`scored` holds one question's cases, the original first."""
    (case, samples), *variants = scored
    first = samples[0]
    if task.states_confidence:
        if first.answer is None or first.confidence is not None:
            yield "stated", Prediction(first.confidence, bool(first.correct))
    elif task.samples > 1:
        yield "samples", by_vote(case, [score.answer for score in samples])
    else:
        if first.logprobs and kind_of(case).picks_one:
            yield "probabilities", by_probability(scored[0])
        others = [
            None if score.answer is None else kind_of(variant).in_parent(variant, score.answer)
            for variant, (score,) in variants
            if variant.parent == ORIGINAL and variant.relation not in ("repeat", m.FAIRNESS)
            if score.correct is not None
        ]
        if others and not case.question.continues:
            yield "variants", by_vote(case, [first.answer, *others], keeps_first=True)


def by_probability(scored: Scored) -> Prediction:
    case, (score,) = scored
    logprobs = score.logprobs or ()
    best, gold = max(logprobs), kind_of(case).answers(case).index(score.gold)
    powers = [math.exp(logprob - best) for logprob in logprobs]
    total = math.fsum(powers)
    brier = math.fsum(power**2 for power in powers) / total**2 - 2 * powers[gold] / total + 1
    # Rounded, so that 0.8 is not 0.7999... and on the wrong side of a threshold.
    return Prediction(round(1 / total, 13), bool(score.correct), logprobs, gold, brier)


def by_vote(
    case: Case, answers: Sequence[Answer | None], *, keeps_first: bool = False
) -> Prediction:
    """The commonest answer, the earliest of equals; or else the first. No answer is a lost vote."""
    question, kind = case.question, kind_of(case)
    votes: dict[Answer, int] = {}
    for answer in (answer for answer in answers if answer is not None):
        known = answer in votes
        alike = (other for other in votes if not known and kind.are_alike(question, answer, other))
        leader = next(alike, answer)
        votes[leader] = votes.get(leader, 0) + 1
    shares = {answer: count / len(answers) for answer, count in votes.items()}
    chosen = answers[0] if keeps_first else max(shares, key=shares.__getitem__, default=None)
    of_gold = sum(share for answer, share in shares.items() if kind.is_right(question, answer))
    options = kind.answers(case) if kind.picks_one else ()
    return Prediction(
        confidence=None if chosen is None else shares[chosen],
        right=chosen is not None and kind.is_right(question, chosen),
        options=tuple(shares.get(answer, 0) for answer in options),
        gold=options.index(question.gold) if options else 0,
        brier=sum(share**2 for share in shares.values()) - 2 * of_gold + 1,
    )
