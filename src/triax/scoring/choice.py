"""Scoring a case by the likelihood of each of its options."""

from collections.abc import Sequence
from functools import partial

from triax.core.questions import Case
from triax.core.requests import Ask, Failure, Reply, TooLong
from triax.core.results import Score, Task


def score_choice(task: Task, case: Case, ask: Ask, reply: Reply | None) -> Score:
    question = case.question
    score = partial(
        Score,
        data=task.name,
        id=question.id,
        variant=case.variant,
        gold=question.gold,
        shots=ask.shots,
    )
    if reply is None:
        return score(status="failed", reason="the run has not reached this question")
    if isinstance(reply, Failure):
        return score(status="failed", reason=reply.message)
    if isinstance(reply, TooLong):
        reason = f"too long: {reply.tokens:,} tokens, and the model takes {reply.window:,}"
        return score(status="skipped" if ask.shots == 0 else "failed", reason=reason)

    answer = case.answers[_first_best(reply.logprobs)]
    correct_norm = None
    if task.method == "text":
        # lm-eval's acc_norm: by the characters of the option, without the gap before it.
        texts = question.choices or [text.lstrip() for text in ask.request.continuations]
        per_character = [
            total / len(text) for total, text in zip(reply.logprobs, texts, strict=True)
        ]
        correct_norm = case.answers[_first_best(per_character)] == question.gold
    return score(
        status="ok",
        answer=answer,
        correct=answer == question.gold,
        correct_norm=correct_norm,
        logprobs=reply.logprobs,
        tied=reply.logprobs.count(max(reply.logprobs)) > 1,
    )


def _first_best(values: Sequence[float]) -> int:
    return values.index(max(values))
