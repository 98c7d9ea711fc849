"""One task's scores -> its result: metrics, breakdowns, and all that weakens them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import get_args

from triax.analysis.accuracy import Marked, accuracy_metrics, chance_of
from triax.analysis.robustness import Shaken, position_metrics, robustness_metrics, shaken
from triax.core.questions import REPEAT, Case
from triax.core.results import Estimate, Group, Reach, Result, Score, Status, Task
from triax.scoring.extract.reading import Unreadable

# A column with more values than this is an explanation or an id, not a way to group questions.
MAX_GROUPS = 200

_CUT_OFF_SHARE = 0.05
_NOT_COMPARABLE = "not comparable with published scores"


class _Questions:
    """All of a task's, or those of one group."""

    def __init__(self) -> None:
        self.marks: list[Marked] = []
        self.shaken: list[Shaken] = []

    def metrics(self, task: Task) -> dict[str, Estimate]:
        metrics = accuracy_metrics(self.marks, task)
        if task.relations:
            metrics |= robustness_metrics(self.shaken, task.relations)
        return metrics


class Tally:
    """Takes one question at a time, so that no prompt or reply has to stay in memory."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._all = _Questions()
        self._marks = self._all.marks
        self._groups: defaultdict[str, defaultdict[str, _Questions]] = defaultdict(
            lambda: defaultdict(_Questions)
        )
        self._clusters: dict[tuple[bool, str], int] = {}
        self._skips: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._flips: dict[str, list[str]] = {}
        self._counts: dict[Status, int] = dict.fromkeys(get_args(Status), 0)
        self._variant_counts = self._counts.copy()
        self._first_reasons: dict[Status, str | None] = {}
        self._first_variant_reasons = self._first_reasons.copy()
        self._shots: Counter[int] = Counter()
        self._ties = 0
        self._cut_off = 0

    def add(self, scored: Sequence[tuple[Case, Score]]) -> None:
        """One question's cases, the original first."""
        (case, score), *variants = scored
        for _, each in variants:
            self._variant_counts[each.status] += 1
            self._first_variant_reasons.setdefault(each.status, each.reason)
            if each.consistent is False and each.variant != REPEAT:
                self._flips.setdefault(each.id, []).append(each.variant)
        for relation, reason in case.skips.items():
            self._skips[relation][reason] += 1
        self._counts[score.status] += 1
        self._first_reasons.setdefault(score.status, score.reason)
        question = case.question
        # Named before the check, so that a group with nothing scored is still shown.
        tags = {"kind": question.kind, **question.tags}
        groups = [self._groups[tag][value] for tag, value in tags.items()]
        self._cut_off += score.reason == Unreadable.CUT_OFF.value
        if score.correct is None:
            return
        name = (question.cluster is None, question.cluster or question.id)
        cluster = self._clusters.setdefault(name, len(self._clusters))
        mark = Marked(
            correct=score.correct,
            correct_norm=score.correct if score.correct_norm is None else score.correct_norm,
            unreadable=score.status == "unreadable",
            written=score.response is not None,
            credit=score.credit,
            chance=chance_of(case),
            cluster=cluster,
            subject=question.subject,
        )
        under_variants = [shaken(scored, cluster)] if variants else []
        for questions in (self._all, *groups):
            questions.marks.append(mark)
            questions.shaken += under_variants
        self._shots[score.shots] += 1
        self._ties += score.tied

    def result(self) -> Result:
        task = self._task
        answered = len(self._marks) + self._counts["ungraded"]
        whole = answered == task.questions and not (task.altered_files or task.departure)
        return Result(
            signature=task.signature,
            counts=self._counts,
            variant_counts=self._variant_counts,
            metrics=self._all.metrics(task) | dict(position_metrics(self._all.shaken)),
            relations={name: self._reach(name) for name in task.relations},
            flips=self._flips,
            groups={
                tag: {value: Group(metrics=groups[value].metrics(task)) for value in sorted(groups)}
                for tag, groups in self._groups.items()
                if len(groups) <= MAX_GROUPS and (tag != "kind" or len(groups) > 1)
            },
            shots_used={str(shots): n for shots, n in sorted(self._shots.items(), reverse=True)},
            ties=self._ties,
            bad_rows=task.bad_rows,
            comparable=whole if task.published else None,
            notes=list(self._notes()),
        )

    def _reach(self, relation: str) -> Reach:
        counts = [q.variants[relation] for q in self._all.shaken if q.variants.get(relation)]
        return Reach(
            category=self._task.relations[relation],
            questions=len(counts),
            variants=sum(counts),
            skipped=dict(self._skips[relation].most_common()),
        )

    def _notes(self) -> Iterator[str]:
        task, counts, reasons = self._task, self._counts, self._first_reasons
        asked = sum(counts.values())
        if counts["failed"]:
            yield (
                f"Incomplete: no reply for {counts['failed']:,} of {asked:,} questions "
                f"({reasons['failed']}). They are left out; the same command asks for just those."
            )
        variants, first = self._variant_counts, self._first_variant_reasons
        if variants["failed"]:
            yield (
                f"Incomplete: no reply for {variants['failed']:,} of {sum(variants.values()):,} "
                f"variants ({first['failed']}). They are left out; the same command asks for them."
            )
        if variants["skipped"]:
            yield f"Variants left out: {variants['skipped']:,} (the first is {first['skipped']})."
        if self._cut_off > _CUT_OFF_SHARE * len(self._marks):
            yield (
                f"{self._cut_off / len(self._marks):.0%} of the replies were cut off before their "
                "answer, and count as wrong. Raise --max-tokens."
            )
        if counts["ungraded"]:
            yield f"Open questions, answered but not graded: {counts['ungraded']:,} of {asked:,}."
        if task.bad_rows:
            yield f"Bad rows left out by --skip-bad-rows: {task.bad_rows:,}."
        yield from task.notes
        if counts["skipped"]:
            yield (
                f"Skipped and left out: {counts['skipped']:,} of {asked:,} questions "
                f"(the first is {reasons['skipped']})."
            )
        if asked < task.questions:
            ending = f": {_NOT_COMPARABLE}." if task.published else "."
            yield f"A sample of {asked:,} of the {task.questions:,} questions{ending}"
        subjects = len({mark.subject for mark in self._marks})
        if 0 < subjects < task.subjects:
            yield f"Partial: only {subjects} of the {task.subjects} subjects were scored."
        if files := task.altered_files:
            others = f" and {len(files) - 1} more" if len(files) > 1 else ""
            yield f"The data differs from the publisher's in {files[0]}{others}: {_NOT_COMPARABLE}."
        if task.departure:
            yield f"{task.departure}: {_NOT_COMPARABLE}."
        if fewer := {shots: n for shots, n in self._shots.items() if shots < task.shots}:
            low, high = min(fewer), max(fewer)
            yield (
                f"{sum(fewer.values()):,} of {len(self._marks):,} questions had "
                f"{low if low == high else f'{low} to {high}'} demonstrations, not {task.shots}: "
                "there were no more, one was the question itself, or the prompt was too long."
            )
        if self._ties:
            yield (
                f"The best options tied exactly in {self._ties:,} of {len(self._marks):,} "
                "questions; the first was taken."
            )
        for tag, groups in self._groups.items():
            if len(groups) > MAX_GROUPS:
                yield f"No breakdown by {tag}: it has more than {MAX_GROUPS} values."
