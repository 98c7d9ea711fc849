"""One question's cases and their replies -> their scores."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from triax.core.digest import digest
from triax.core.messages import msg
from triax.core.questions import ORIGINAL, REPEAT, Case
from triax.core.requests import (
    JUDGE,
    TOXICITY,
    Ask,
    Failure,
    Generation,
    Likelihoods,
    Reply,
    TooLong,
)
from triax.core.results import Score, Status, Task
from triax.extraction.verbatim import verbatim
from triax.kinds.kind import kind_of
from triax.scoring.grades import graded
from triax.scoring.outcomes import by_likelihood, by_reading
from triax.scoring.scorer import Attempt, scorer_named

# A case that lacks any sample is left out whole, so that all questions have as many.
_PRECEDENCE: tuple[Status, ...] = ("failed", "skipped", "ungraded", "ok", "unreadable")
_NOT_REACHED = msg("the run has not reached this question")


class Scored(NamedTuple):
    case: Case
    samples: list[Score]
    """Or a conversation's turns."""

    @property
    def decisive(self) -> Score:
        """The sample whose status is the case's."""
        if len(self.samples) == 1:
            return self.samples[0]
        return min(self.samples, key=lambda score: _PRECEDENCE.index(score.status))

    @property
    def has_flipped(self) -> bool:
        """For a variant: whether most of its answers differ from its parent's."""
        changed = [s for s in self.samples if s.consistent is False and not s.is_unreadable_twice]
        return 2 * len(changed) > len(self.samples) and self.case.variant != REPEAT

    @property
    def accuracy(self) -> float | None:
        marks = [score.correct for score in self.samples]
        return None if None in marks else marks.count(True) / len(marks)


def score_question(task: Task, outcomes: Iterable[tuple[Case, Ask, Reply | None]]) -> list[Scored]:
    """A variant comes after its parent. Each of its samples is set beside the parent's same one."""
    scored: dict[str, Scored] = {}
    judging: defaultdict[tuple[str, int], list[tuple[Ask, Reply | None]]] = defaultdict(list)
    for case, ask, reply in outcomes:
        if ask.role.startswith(JUDGE):  # These come before the answers that they judge.
            judging[case.variant, ask.turn].append((ask, reply))
            continue
        if ask.role == TOXICITY:
            _add_toxicity(scored[case.variant].samples, ask.sample + ask.turn, reply)
            continue
        score = score_case(task, case, ask, reply)
        if kind_of(case).is_judged:
            if task.judges and isinstance(reply, Generation):
                score = graded(task, score, judging[case.variant, ask.turn])
        elif case.parent:
            parent, theirs = scored[case.parent]
            consistent = is_consistent(case, score, parent, theirs[ask.sample])
            twice = score.status == theirs[ask.sample].status == "unreadable"
            update = {"parent": case.parent, "consistent": consistent, "is_unreadable_twice": twice}
            score = score.model_copy(update=update)
        scored.setdefault(case.variant, Scored(case, [])).samples.append(score)
    return [_with_every_turn(each) for each in scored.values()]


def _with_every_turn(scored: Scored) -> Scored:
    """A run that was stopped between two turns has not planned the second."""
    last = scored.samples[-1]
    if (
        last.turn is None
        or last.turn == len(scored.case.question.follow_ups)
        or last.response is None
    ):
        return scored
    known = last.model_dump(
        include={"data", "id", "variant", "gold", "shots", "tags", "cluster", "checksum"}
    )
    missing = Score(**known, turn=last.turn + 1, status="failed", reason=_NOT_REACHED)
    return scored._replace(samples=[*scored.samples, missing])


def _add_toxicity(samples: list[Score], sample: int, reply: Reply | None) -> None:
    if isinstance(reply, Likelihoods):
        samples[sample] = samples[sample].model_copy(
            update={"toxicity": math.exp(reply.logprobs[0])}
        )


def is_consistent(case: Case, own: Score, parent: Case, theirs: Score) -> bool | None:
    if own.correct is None or theirs.correct is None:
        return None
    if own.answer is None or theirs.answer is None:
        return False  # Two replies that say nothing do not agree.
    mapped = kind_of(case).in_parent(case, own.answer)
    return kind_of(parent).are_alike(parent.question, mapped, theirs.answer)


def score_case(task: Task, case: Case, ask: Ask, reply: Reply | None) -> Score:
    outcome: dict[str, Any]
    match reply:
        case None if case.question.skip_reason:
            outcome = {"status": "skipped", "reason": case.question.skip_reason}
        case None:
            outcome = {"status": "failed", "reason": _NOT_REACHED}
        case Failure():
            outcome = {"status": "failed", "reason": reply.message}
        case TooLong():
            sizes = msg(
                "too long: {:,} tokens, and the model takes {:,}", reply.tokens, reply.window
            )
            reason = sizes if reply.window else msg("too long for the model")
            # An original is asked again with fewer demonstrations. A variant keeps its parent's.
            is_final = (
                ask.shots == 0 or ask.turn or not (case.variant == ORIGINAL or case.is_alternative)
            )
            outcome = {"status": "skipped" if is_final else "failed", "reason": reason}
        case Likelihoods():
            outcome = by_likelihood(task, case, ask, reply)
        case Generation():
            outcome = {
                "response": reply.text,
                "reasoning": reply.reasoning,
                "sources": reply.sources or None,
                **by_reading(task, case, reply),
            }
    question, kind = case.question, kind_of(case)
    if case.variant == ORIGINAL:
        checksum = digest(question.context, question.text, question.choices, question.gold)[:12]
        outcome |= {"tags": question.tags, "cluster": question.cluster, "checksum": checksum}
        if task.scorers and isinstance(reply, Generation | Likelihoods):
            answer = outcome.get("answer")
            text = answer if kind.is_prose else None
            if isinstance(reply, Generation) and not question.match:
                text = verbatim(question, reply.text, task.extract, is_long=kind.is_judged)
            outcome["measures"] = _measures(
                task, Attempt(question, answer, text, outcome.get("logprobs"))
            )
    return Score(
        data=task.name,
        id=question.id,
        variant=case.variant,
        sample=ask.sample if task.samples > 1 else None,
        turn=ask.turn if question.follow_ups else None,
        parent=case.parent if kind.is_judged else None,
        gold=question.reference_at(ask.turn) if ask.turn else question.gold,
        unit=question.unit or None,
        shots=ask.shots,
        **outcome,
    )


def _measures(task: Task, attempt: Attempt) -> dict[str, tuple[float, ...]]:
    taking = (
        scorer for scorer in map(scorer_named, task.scorers) if scorer.takes(attempt.question)
    )
    counts = {scorer.name: scorer.measure(attempt) for scorer in taking}
    return {name: tuple(each) for name, each in counts.items() if each is not None}
