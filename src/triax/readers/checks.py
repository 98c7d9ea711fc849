"""Faults of a bank that do not stop a run, but can make its score mislead."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from triax.core.dataset import ReadReport
from triax.core.messages import joined, listed, msg
from triax.core.questions import LABELS, Case, Question
from triax.core.text import narrow, squeezed
from triax.kinds.kind import kind_of
from triax.readers.kinds import VERDICTS, truth

_GIVEN_AWAY = re.compile(r"\( *([^()]{1,12}?) *\)|(?i:答案|answer) ?: ?(\S{1,12})")
_FEWEST_FOR_SKEW = 20
# Standard deviations. Even keys pass this by chance in about one bank of a hundred.
_SKEWED = 3.0


class Finding(NamedTuple):
    what: str
    where: list[str]


def findings(questions: Sequence[Question], report: ReadReport) -> Iterator[Finding]:
    places, blanked = dict(report.places), set(report.blanked)

    def place(*some: Question) -> str:
        return joined((places.get(question.id, question.id) for question in some), " = ")

    for reason in dict.fromkeys(filter(None, (question.skip_reason for question in questions))):
        where = [place(question) for question in questions if question.skip_reason == reason]
        yield Finding(msg("Skipped, since {}: {:,}", reason, len(where)), where)
    questions = [question for question in questions if not question.skip_reason]
    copies: defaultdict[Hashable, list[Question]] = defaultdict(list)
    for question in questions:
        copies[question.content].append(question)
    repeated = [some for some in copies.values() if len(some) > 1]
    candidates = {
        msg("Duplicates with different keys"): [
            place(*some) for some in repeated if len(set(map(_key, some))) > 1
        ],
        msg("Duplicates"): [place(*some) for some in repeated if len(set(map(_key, some))) == 1],
        msg("Answers left in stems"): [
            place(q) for q in questions if q.id in blanked or _gives_itself_away(q)
        ],
        msg("Two options the same"): [
            place(q) for q in questions if len(set(q.choices)) < len(q.choices)
        ],
    }
    yield from (
        Finding(msg("{}: {:,}", what, len(where)), where)
        for what, where in candidates.items()
        if where
    )
    for kind in ("single", "boolean"):
        yield from _skew(
            [Case.original(question) for question in questions if question.kind == kind]
        )


def _key(question: Question) -> Hashable:
    """By the options' texts, since a copy may have them in another order."""
    if question.choices:
        return frozenset(squeezed(question.choices[LABELS.index(x)]) for x in str(question.gold))
    return None if kind_of(question).is_judged else squeezed(str(question.gold))


def _gives_itself_away(question: Question) -> bool:
    stem = narrow(question.text)
    inside = [bracketed or stated for bracketed, stated in _GIVEN_AWAY.findall(stem)]
    if question.kind == "boolean":
        return any(truth(text, VERDICTS) == question.gold for text in inside)
    if question.choices:
        letters = [
            text for text in (re.sub(r"[ ,、.。]", "", text) for text in inside) if text.isupper()
        ]
        # A stem that lists (A), (B) and (C) gives nothing away.
        return letters == [question.gold]
    words = [squeezed(accepted[0]) for accepted in question.blanks]
    return question.gold in inside or (
        bool(words) and all(len(w) > 2 and w in squeezed(stem) for w in words)
    )


def _skew(cases: Sequence[Case]) -> Iterator[Finding]:
    counts = Counter(case.question.gold for case in cases)
    chances = defaultdict(list)
    for case in cases:
        answers = kind_of(case).answers(case)
        for answer in answers:
            chances[answer].append(1 / len(answers))
    if len(cases) >= _FEWEST_FOR_SKEW and any(
        abs(counts[answer] - sum(each))
        > max(_SKEWED * math.sqrt(sum(p * (1 - p) for p in each)), 3)
        for answer, each in chances.items()
    ):
        shares = listed(
            f"{answer} {counts[answer] / len(cases):.0%}" for answer in sorted(counts, key=str)
        )
        yield Finding(
            msg("Skewed answers, which flatter a model that leans the same way: {}", shares), []
        )
