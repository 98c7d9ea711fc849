"""One question's cases and their replies -> their scores."""

from collections.abc import Iterable, Sequence
from typing import Any

from triax.core.questions import ORIGINAL, Case
from triax.core.requests import (
    Ask,
    Failure,
    Generation,
    LikelihoodRequest,
    Likelihoods,
    Reply,
    TooLong,
)
from triax.core.results import Score, Task
from triax.scoring.extract.reading import Unreadable
from triax.scoring.extract.reply import final_answer
from triax.scoring.matching import are_alike, is_right, partial_credit


def score_question(
    task: Task, outcomes: Iterable[tuple[Case, Ask, Reply | None]]
) -> list[tuple[Case, Score]]:
    """A variant comes after its parent."""
    scored: dict[str, tuple[Case, Score]] = {}
    for case, ask, reply in outcomes:
        score = score_case(task, case, ask, reply)
        if case.parent:
            consistent = _is_consistent(case, score, *scored[case.parent])
            score = score.model_copy(update={"parent": case.parent, "consistent": consistent})
        scored[case.variant] = case, score
    return list(scored.values())


def _is_consistent(case: Case, own: Score, parent: Case, theirs: Score) -> bool | None:
    if own.correct is None or theirs.correct is None:
        return None
    if own.answer is None or theirs.answer is None:
        return False  # Two replies that say nothing do not agree.
    return are_alike(parent.question, case.in_parent(own.answer), theirs.answer)


def score_case(task: Task, case: Case, ask: Ask, reply: Reply | None) -> Score:
    outcome: dict[str, Any]
    match reply:
        case None:
            outcome = {"status": "failed", "reason": "the run has not reached this question"}
        case Failure():
            outcome = {"status": "failed", "reason": reply.message}
        case TooLong():
            reason = f"too long: {reply.tokens:,} tokens, and the model takes {reply.window:,}"
            # An original is asked again with fewer demonstrations. A variant keeps its parent's.
            is_final = ask.shots == 0 or case.variant != ORIGINAL
            outcome = {"status": "skipped" if is_final else "failed", "reason": reason}
        case Likelihoods():
            outcome = _by_likelihood(task, case, ask, reply)
        case Generation():
            outcome = {"response": reply.text, **_by_reading(task, case, reply)}
    question = case.question
    return Score(
        data=task.name,
        id=question.id,
        variant=case.variant,
        gold=question.gold,
        unit=question.unit or None,
        shots=ask.shots,
        **outcome,
    )


def _by_likelihood(task: Task, case: Case, ask: Ask, reply: Likelihoods) -> dict[str, Any]:
    question, logprobs = case.question, reply.logprobs
    answer = case.answers[_first_best(logprobs)]
    correct_norm = None
    if task.method == "text" and isinstance(ask.request, LikelihoodRequest):
        # lm-eval's acc_norm: by the characters of the option, without the gap before it.
        texts = question.choices or [text.lstrip() for text in ask.request.continuations]
        per_character = [total / len(text) for total, text in zip(logprobs, texts, strict=True)]
        correct_norm = case.answers[_first_best(per_character)] == question.gold
    return {
        "status": "ok",
        "answer": answer,
        "correct": answer == question.gold,
        "correct_norm": correct_norm,
        "logprobs": logprobs,
        "tied": logprobs.count(max(logprobs)) > 1,
    }


def _by_reading(task: Task, case: Case, reply: Generation) -> dict[str, Any]:
    question = case.question
    if question.kind == "open":
        return {"status": "ungraded", "reason": "an open question needs a judge or a rater"}
    answer = final_answer(case, reply.text, cut_off=reply.cut_off, pattern=task.extract)
    is_multi = question.kind == "multi"
    if isinstance(answer, Unreadable):
        credit = 0.0 if is_multi else None
        return {"status": "unreadable", "reason": answer.value, "correct": False, "credit": credit}
    credit = partial_credit(str(answer), str(question.gold)) if is_multi else None
    return {
        "status": "ok",
        "answer": answer,
        "correct": is_right(question, answer),
        "credit": credit,
    }


def _first_best(values: Sequence[float]) -> int:
    return values.index(max(values))
