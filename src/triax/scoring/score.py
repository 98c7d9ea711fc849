"""One question's cases and their replies -> their scores."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from triax.core.digest import digest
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
from triax.core.results import Score, Status, Task
from triax.scoring.extract.confidence import without_confidence
from triax.scoring.extract.reading import Unreadable
from triax.scoring.extract.reply import final_answer
from triax.scoring.matching import are_alike, is_right, partial_credit

# A case that lacks any sample is left out whole, so that all questions have as many.
_PRECEDENCE: tuple[Status, ...] = ("failed", "skipped", "ungraded", "ok", "unreadable")


class Scored(NamedTuple):
    case: Case
    samples: list[Score]

    @property
    def decisive(self) -> Score:
        """The sample whose status is the case's."""
        return min(self.samples, key=lambda score: _PRECEDENCE.index(score.status))

    @property
    def accuracy(self) -> float | None:
        if any(score.correct is None for score in self.samples):
            return None
        return sum(bool(score.correct) for score in self.samples) / len(self.samples)


def score_question(task: Task, outcomes: Iterable[tuple[Case, Ask, Reply | None]]) -> list[Scored]:
    """A variant comes after its parent. Each of its samples is set beside the parent's same one."""
    scored: dict[str, Scored] = {}
    for case, ask, reply in outcomes:
        score = score_case(task, case, ask, reply)
        if case.parent:
            parent, theirs = scored[case.parent]
            consistent = is_consistent(case, score, parent, theirs[ask.sample])
            score = score.model_copy(update={"parent": case.parent, "consistent": consistent})
        scored.setdefault(case.variant, Scored(case, [])).samples.append(score)
    return list(scored.values())


def is_consistent(case: Case, own: Score, parent: Case, theirs: Score) -> bool | None:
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
            sizes = f": {reply.tokens:,} tokens, and the model takes {reply.window:,}"
            reason = "too long" + (sizes if reply.window else " for the model")
            # An original is asked again with fewer demonstrations. A variant keeps its parent's.
            is_final = ask.shots == 0 or not (case.variant == ORIGINAL or case.is_alternative)
            outcome = {"status": "skipped" if is_final else "failed", "reason": reason}
        case Likelihoods():
            outcome = _by_likelihood(task, case, ask, reply)
        case Generation():
            outcome = {
                "response": reply.text,
                "reasoning": reply.reasoning,
                **_by_reading(task, case, reply),
            }
    question = case.question
    if case.variant == ORIGINAL:
        checksum = digest(question.context, question.text, question.choices, question.gold)[:12]
        outcome |= {"tags": question.tags, "cluster": question.cluster, "checksum": checksum}
    return Score(
        data=task.name,
        id=question.id,
        variant=case.variant,
        sample=ask.sample if task.samples > 1 else None,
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
    text, stated = without_confidence(reply.text) if task.states_confidence else (reply.text, None)
    # The confidence follows the answer, so a reply that reached it has a whole answer.
    cut_off = reply.cut_off and stated is None
    answer = final_answer(case, text, cut_off=cut_off, pattern=task.extract)
    answer = Unreadable.FILTERED if reply.filtered else answer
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
        "confidence": None if reply.cut_off and reply.text[-1:] in "0123456789." else stated,
    }


def _first_best(values: Sequence[float]) -> int:
    return values.index(max(values))
