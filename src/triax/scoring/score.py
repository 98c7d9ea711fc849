"""One case and its reply -> its score."""

from collections.abc import Sequence
from typing import Any

from triax.core.questions import Case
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
from triax.scoring.matching import is_right, partial_credit


def score_case(task: Task, case: Case, ask: Ask, reply: Reply | None) -> Score:
    outcome: dict[str, Any]
    match reply:
        case None:
            outcome = {"status": "failed", "reason": "the run has not reached this question"}
        case Failure():
            outcome = {"status": "failed", "reason": reply.message}
        case TooLong():
            reason = f"too long: {reply.tokens:,} tokens, and the model takes {reply.window:,}"
            outcome = {"status": "skipped" if ask.shots == 0 else "failed", "reason": reason}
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
