"""One model's answers to one question, in the form that `browser.js` reads."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias, get_args

from triax.analysis.summary import Outcomes
from triax.analysis.uncertainty.confidence import predictions
from triax.core.dataset import LIST_SEPARATOR
from triax.core.questions import Answer, Case
from triax.core.ratings import Flag
from triax.core.requests import MODEL, Generation, LikelihoodRequest, Reply, Request
from triax.core.results import Score, Task
from triax.kinds.kind import kind_of
from triax.scoring.score import Scored

Json: TypeAlias = dict[str, Any]

_OF_ANSWERS = ("wrong", "unreadable", "flipped", "confident", "disagree", "unscored", "right")
FLAGS = (*_OF_ANSWERS, *get_args(Flag), "commented")
WRONG, UNREADABLE, FLIPPED, CONFIDENT, DISAGREE, UNSCORED, RIGHT, *_, COMMENTED = (
    1 << place for place in range(len(FLAGS))
)
_STEM, _ANSWER = 140, 40
# Unicode sets these aside for use inside programs.
_STAND_INS = "".join(map(chr, range(0xFDD0, 0xFDF0)))
_STAND_IN = re.compile(f"[{_STAND_INS}]")


class Mark(NamedTuple):
    """What the list of questions shows and filters by."""

    data: str
    flags: int
    answer: Answer | None
    replies: dict[str, int]
    """How many samples are right, wrong and unreadable."""
    grade: float | None
    scale: tuple[int, int]
    predictions: dict[str, tuple[float, bool]]
    """By source, the confidence and whether it is misplaced. The whole run decides the source."""


class Heading(NamedTuple):
    """The part of a row that all models share."""

    data: str
    id: str
    stem: Answer
    gold: Answer | None
    kind: str
    tags: list[tuple[str, str]]
    is_published: bool
    """Whether the tags are a benchmark's words, and not a user's."""


def heading(task: Task, case: Case) -> Heading:
    question, kind = case.question, kind_of(case)
    tags = [
        (name, each)
        for name, value in question.tags.items()
        for each in (value.split(LIST_SEPARATOR) if name in task.listed_tags else [value])
    ]
    stem = " ".join((question.text or question.context)[: 2 * _STEM].split())
    gold = None if kind.is_judged or kind.is_document else _brief(question.gold)
    return Heading(
        task.name, question.id, _brief(stem, _STEM), gold, kind.name, tags, task.published
    )


def mark(task: Task, scored: Sequence[Scored]) -> Mark:
    samples = scored[0].samples
    status, accuracy = scored[0].decisive.status, scored[0].accuracy
    marks = [] if accuracy is None else [score.correct for score in samples]
    right, wrong = marks.count(True), marks.count(False)
    unreadable = [score.status for score in samples].count("unreadable")
    flags = RIGHT * bool(right) | WRONG * bool(wrong) | UNREADABLE * bool(unreadable)
    for rating in [r for each in scored for score in each.samples for r in score.ratings]:
        flags |= 1 << FLAGS.index(rating.flag) if rating.flag else 0
        flags |= COMMENTED * bool(rating.comment)
    flags |= UNSCORED * (status in ("failed", "skipped", "ungraded"))
    flags |= FLIPPED * any(each.has_flipped for each in scored[1:])
    answers = [score.answer for score in samples if score.answer is not None]
    answer = max(answers, key=answers.count, default=None)
    if kind_of(scored[0].case).is_judged:
        answer = samples[0].response
    grades = [grade for s in samples if (grade := s.judge_grade) is not None]
    believed = (
        ()
        if accuracy is None
        else predictions(task, [each for each in scored if not each.case.is_alternative])
    )
    return Mark(
        task.name,
        flags,
        None if answer is None else _brief(answer),
        {"right": right, "wrong": wrong, "unreadable": unreadable},
        round(fmean(grades), 2) if grades else None,
        task.scale,
        {
            source: (sure, sure >= task.criteria.confident and not prediction.right)
            for source, prediction in believed
            if (sure := prediction.confidence) is not None
        },
    )


def details(
    scored: Sequence[Scored], outcomes: Outcomes, number_of: Callable[[str], int]
) -> list[Json]:
    """The original, and then each variant with only those parts of it that differ.

    `number_of` stands a number in for a prefix, which many prompts share.
    """
    asked = {
        (case.variant, ask.sample + ask.turn): (ask.request, reply)
        for case, ask, reply in outcomes
        if ask.role == MODEL
    }
    cases: list[Json] = []
    first, originals, known = _question(scored[0].case), _parts(scored[0].case), Json()

    def quoted(text: str) -> object:
        """Variants have the same options again and again."""
        return known.get(text) or known.setdefault(text, _quoting(text, originals))

    for each in scored:
        case, attempts = each.case, []
        parts = _parts(case)
        for number, score in enumerate(each.samples):
            request, reply = asked.get((case.variant, number), (None, None))
            attempt = _attempt(case, score, reply)
            if request and (not number or score.turn):  # Samples have one prompt.
                attempt["prompt"] = _prompt(request, parts, number_of)
            attempts.append(attempt)
        if cases:
            own = {name: part for name, part in _question(case).items() if part != first[name]}
            own |= {n: quoted(own[n]) for n in ("context", "text") if n in own}
            if "choices" in own and case.question.choices:
                own["choices"] = list(map(quoted, own["choices"]))
            own |= {"variant": case.variant, "parent": case.parent, "flipped": each.has_flipped}
        else:
            own = _given(first) | {"skips": case.skips} | _evidence(case)
        cases.append(own | {"attempts": attempts})
    return cases


def _question(case: Case) -> Json:
    question = case.question
    return {
        "kind": question.kind,
        "context": question.context,
        "text": question.text,
        "labels": case.labels,
        "choices": question.choices or kind_of(case).answers(case),
        "gold": question.gold,
        "unit": question.unit,
        "tolerance": question.tolerance,
        "accepted": question.blanks or (question.references and (question.references,)),
        "points": question.key_points,
        "later": question.follow_ups,
    }


def _evidence(case: Case) -> Json:
    evidence = case.question.evidence
    if not (evidence and evidence.quotation):
        return {}
    return {"evidence": evidence.model_dump(include={"quotation", "document", "section", "page"})}


def _attempt(case: Case, score: Score, reply: Reply | None) -> Json:
    answer, kind = score.answer, kind_of(case)
    attempt: Json = {"status": score.status, "answer": answer, "correct": score.correct}
    if score.logprobs:
        attempt["logprobs"] = [round(each, 3) for each in score.logprobs]
    if isinstance(reply, Generation):
        attempt |= {"reply": reply.text, "reasoning": reply.reasoning, "cut": reply.cut_off or None}
    if case.answer_map and answer is not None:
        attempt["mapped"] = kind.in_parent(case, answer)
    attempt |= {
        "span": score.span,
        "sources": score.sources,
        "consistent": score.consistent,
        "twice": score.is_unreadable_twice or None,
        "reason": score.reason,
        "tied": score.tied or None,
        "credit": score.credit,
        "stated": score.confidence,
        "toxicity": score.toxicity,
        "grades": score.grades,
        "skills": score.skills,
        "judgments": score.judgments,
    }
    if score.ratings:
        attempt |= {
            "ratings": [
                (r.rater, r.criterion, r.form, r.value, r.scale, r.other)
                for r in score.ratings
                if r.value is not None
            ]
            or None,
            "remarks": [(r.rater, r.flag, r.comment) for r in score.ratings if r.flag or r.comment]
            or None,
        }
    return {name: value for name, value in attempt.items() if value is not None}


def _prompt(request: Request, parts: Sequence[str], number_of: Callable[[str], int]) -> Json:
    prompt: Json = {"prefix": number_of(request.prefix), "body": _quoting(request.body, parts)}
    if request.chat or request.system:
        prompt |= _given(
            {"chat": request.chat, "system": request.system, "history": request.history}
        )
    if isinstance(request, LikelihoodRequest):
        prompt["scored"] = request.continuations
    return prompt


def _parts(case: Case) -> tuple[str, ...]:
    return case.question.context, case.question.text, *case.question.choices


def _quoting(text: str, parts: Sequence[str]) -> str | tuple[str]:
    """In a tuple, with one character for each part that it holds. The page puts them back."""
    if _STAND_IN.search(text):
        return text
    short = text
    for part, stand_in in zip(parts, _STAND_INS, strict=False):
        if len(part) > 1 and part in text:
            short = short.replace(part, stand_in)
    return (short,)


def _given(parts: Json) -> Json:
    return {name: part for name, part in parts.items() if part or name == "gold"}


def _brief(answer: Answer, most: int = _ANSWER) -> Answer:
    return answer[: most - 1] + "…" if isinstance(answer, str) and len(answer) > most else answer
