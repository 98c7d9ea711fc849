"""One task's scores -> its result: metrics, breakdowns, and all that weakens them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args

from triax.analysis.accuracy import Marked, accuracy_metrics, chance_of
from triax.core.questions import ORIGINAL, Case
from triax.core.results import Group, Result, Score, Status, Task
from triax.scoring.extract.reading import Unreadable

# A column with more values than this is an explanation or an id, not a way to group questions.
MAX_GROUPS = 200

_CUT_OFF_SHARE = 0.05
_NOT_COMPARABLE = "not comparable with published scores"


class Tally:
    """Takes scores one at a time, so that no prompt or reply has to stay in memory."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._marks: list[Marked] = []
        self._groups: defaultdict[str, defaultdict[str, list[Marked]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self._counts: dict[Status, int] = dict.fromkeys(get_args(Status), 0)
        self._variant_counts = self._counts.copy()
        self._first_reasons: dict[Status, str | None] = {}
        self._shots: Counter[int] = Counter()
        self._ties = 0
        self._cut_off = 0

    def add(self, case: Case, score: Score) -> None:
        if case.variant != ORIGINAL:
            self._variant_counts[score.status] += 1
            return
        self._counts[score.status] += 1
        self._first_reasons.setdefault(score.status, score.reason)
        question = case.question
        # Named before the check, so that a group with nothing scored is still shown.
        tags = {"kind": question.kind, **question.tags}
        groups = [self._groups[tag][value] for tag, value in tags.items()]
        self._cut_off += score.reason == Unreadable.CUT_OFF.value
        if score.correct is None:
            return
        mark = Marked(
            correct=score.correct,
            correct_norm=score.correct if score.correct_norm is None else score.correct_norm,
            unreadable=score.status == "unreadable",
            written=score.response is not None,
            credit=score.credit,
            chance=chance_of(case),
            cluster=question.cluster or len(self._marks),
            subject=question.subject,
        )
        for marks in (self._marks, *groups):
            marks.append(mark)
        self._shots[score.shots] += 1
        self._ties += score.tied

    def result(self) -> Result:
        task = self._task
        whole = len(self._marks) == task.questions and not task.altered_files
        return Result(
            signature=task.signature,
            counts=self._counts,
            variant_counts=self._variant_counts,
            metrics=accuracy_metrics(self._marks, task),
            groups={
                tag: {
                    value: Group(metrics=accuracy_metrics(groups[value], task))
                    for value in sorted(groups)
                }
                for tag, groups in self._groups.items()
                if len(groups) <= MAX_GROUPS and (tag != "kind" or len(groups) > 1)
            },
            shots_used={str(shots): n for shots, n in sorted(self._shots.items(), reverse=True)},
            ties=self._ties,
            bad_rows=task.bad_rows,
            comparable=whole if task.published else None,
            notes=list(self._notes()),
        )

    def _notes(self) -> Iterator[str]:
        task, counts, reasons = self._task, self._counts, self._first_reasons
        asked = sum(counts.values())
        if counts["failed"]:
            yield (
                f"Incomplete: no reply for {counts['failed']:,} of {asked:,} questions "
                f"({reasons['failed']}). They are left out; the same command asks for just those."
            )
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
