"""One task's scores -> its result: metrics, breakdowns, and all that weakens them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from triax.analysis.accuracy.agreement import among_judges
from triax.analysis.accuracy.alternatives import alternative_metrics, alternative_tests
from triax.analysis.accuracy.correctness import accuracy_metrics, verdict
from triax.analysis.accuracy.human_grades import with_people
from triax.analysis.accuracy.judge_grades import (
    Judged,
    breakdowns,
    judge_metrics,
    judged,
    whole_metrics,
)
from triax.analysis.accuracy.open_book import open_book_metrics, retrieval_metrics, sorted_failures
from triax.analysis.accuracy.question_forms import FORMS, forms_of
from triax.analysis.accuracy.ratings import Ratings
from triax.analysis.accuracy.samples import sample_metrics
from triax.analysis.accuracy.scorer_metrics import ScorerCounts, scorer_metrics
from triax.analysis.mistakes import Mistakes
from triax.analysis.observations import ObservationRows, Observations, cluster_name
from triax.analysis.protocol import protocols
from triax.analysis.robustness.metrics import position_metrics, reworded_share, robustness_metrics
from triax.analysis.robustness.variant_scores import Given, stock_answers
from triax.analysis.statuses import Statuses
from triax.analysis.uncertainty.abstention import abstention_metrics
from triax.analysis.uncertainty.metrics import Assessment, assess
from triax.core import metrics as m
from triax.core.dataset import LIST_SEPARATOR
from triax.core.messages import msg
from triax.core.questions import UNANSWERABLE
from triax.core.ratings import Rating
from triax.core.results import Applicability, Estimate, Group, Result, Status, Task
from triax.core.tags import is_category
from triax.scoring.score import Scored
from triax.scoring.scorer import scorer_named
from triax.stats.combination import independent_sum
from triax.stats.proportion import proportion

# A column with more values than this is an explanation or an id, not a way to group questions.
MAX_GROUPS = 200


class _Members:
    """The questions that have one value of a tag."""

    def __init__(self) -> None:
        self.counts = Counter[Status]()
        self.rows = array("i")
        """The places of those that were scored."""


class ResultBuilder:
    """Takes one question at a time."""

    def __init__(self, task: Task, ratings: Sequence[Rating] = ()) -> None:
        self._task = task
        self._ratings = Ratings(ratings)
        self._statuses = Statuses(task)
        self._mistakes = Mistakes()
        self._observed = ObservationRows(task)
        self._groups = defaultdict[str, defaultdict[str, _Members]](lambda: defaultdict(_Members))
        self._measured: defaultdict[Hashable, list[ScorerCounts]] = defaultdict(list)
        self._judged: defaultdict[Hashable, list[Judged]] = defaultdict(list)
        self._asked: Counter[str] = Counter()
        self._users_tags: set[str] = set()

    def add(self, scored: Sequence[Scored]) -> Sequence[Scored]:
        """One question's cases, the original first. Gives them back with people's grades."""
        question = scored[0].case.question
        place = self._asked[question.pool or ""]
        self._asked[question.pool or ""] += 1
        is_exam = self._task.metrics == (m.ACCURACY,)
        found = {
            n: has for n, has in forms_of(question).items() if is_exam and n not in question.tags
        }
        self._users_tags.update(() if self._task.published else question.tags)
        tags = [
            (tag, value)
            for tag, values in {"kind": question.kind, **question.tags, **found}.items()
            for value in (
                values.split(LIST_SEPARATOR) if tag in self._task.listed_tags else [values]
            )
        ]
        name, task = cluster_name(question.id, question.cluster), self._task
        scored = self._ratings.add(scored, name, tags)
        self._statuses.add(scored)
        status, accuracy = scored[0].decisive.status, scored[0].accuracy
        # A tag that has too many values to be shown gains no more.
        tags = [(tag, value) for tag, value in tags if len(self._groups[tag]) <= MAX_GROUPS]
        for tag, value in tags:
            members = self._groups[tag][value]
            members.counts[status] += 1
            if accuracy is not None:
                members.rows.append(len(self._observed))
        if (task.scorers or task.rates_toxicity) and status not in ("failed", "skipped"):
            answers = [
                ScorerCounts.of(score, name, question.subject) for score in scored[0].samples
            ]
            for group in (None, *tags):
                self._measured[group] += answers
        if task.judges and (turns := list(judged(scored, name))):
            for group in (None, *tags):
                self._judged[group] += turns
        if accuracy is not None:
            self._mistakes.add(question, accuracy, self._observed.add(scored, place))
        return scored

    @cached_property
    def _rows(self) -> Observations:
        """Once every question has been added."""
        return self._observed.observations()

    def observations(self, group: tuple[str, str] | None = None) -> Observations:
        if group is None:
            return self._rows
        return self._rows[np.asarray(self._groups[group[0]][group[1]].rows)]

    def result(self) -> Result:
        task, statuses, rows = self._task, self._statuses, self._rows
        shown = {
            tag: groups
            for tag, groups in self._groups.items()
            if len(groups) <= MAX_GROUPS and (tag not in ("kind", *FORMS) or len(groups) > 1)
            if tag not in self._users_tags or is_category(tag, groups, self._asked.total())
        }
        names = [None, *((tag, value) for tag in shown for value in shown[tag])]
        assessment = assess(task, {name: self.observations(name) for name in names}, self._asked)
        reworded = rows.reworded
        stock = stock_answers(reworded)
        groups = {
            tag: {
                v: self._group(tag, v, stock, assessment.metrics.get((tag, v), {}))
                for v in sorted(some)
            }
            for tag, some in shown.items()
        }
        metrics = _metrics(rows, self._measured[None], task, stock) | dict(_contrasts(groups))
        metrics |= position_metrics(reworded)
        metrics |= retrieval_metrics(rows)
        metrics |= alternative_metrics(rows, task) | assessment.metrics[None]
        if task.judges or m.JUDGE_SCORE in task.metrics:
            metrics |= whole_metrics(self._judged[None], task)
            metrics |= among_judges(self._judged[None], task)
            for tag, some in breakdowns(self._judged[None], task).items():
                own = f"{tag} (tag)"  # A user's column of the same name gives way.
                groups |= {own: groups[tag]} if tag in groups else {}
                self._users_tags = self._users_tags - {tag} | {own}
                groups[tag] = {value: Group(metrics=each) for value, each in some.items()}
        result = Result(
            signature=task.signature | task.criteria.model_dump(),
            counts=statuses.counts,
            variant_counts=statuses.variant_counts,
            metrics=metrics,
            official=task.metrics,
            scorer=next(
                (s for s in (*task.scorers, "judge") if task.metrics[0] in scorer_named(s).metrics),
                None,
            ),
            verdict=verdict(metrics) if m.ACCURACY in task.metrics else None,
            mistakes=self._mistakes.worst(assessment.details.source),
            groups=groups,
            uncertainty=assessment.details,
            alternatives=alternative_tests(rows, task),
            open_book=sorted_failures(rows, task),
            relations={name: self._reach(name) for name in task.relations},
            flips=statuses.flips,
            shots_used={str(shots): n for shots, n in sorted(statuses.shots.items(), reverse=True)},
            ties=statuses.ties,
            bad_rows=task.bad_rows,
            own_tags=frozenset(groups.keys() - self._users_tags),
            comparable=statuses.comparable,
            notes=[*statuses.notes(), *self._notes(assessment), *self._ratings.notes()],
        )
        return with_people(result, self._ratings, self._judged[None], task)

    def _group(
        self, tag: str, value: str, stock: Collection[Given], uncertainty: Mapping[str, Estimate]
    ) -> Group:
        # A form is too thinly spread over subjects for a mean over them.
        task = self._task.model_copy(update={"average": "micro"} if tag in FORMS else {})
        metrics = _metrics(self.observations((tag, value)), self._measured[tag, value], task, stock)
        metrics |= uncertainty
        if answers := self._judged.get((tag, value)):
            metrics |= judge_metrics(answers, task)
        counts = self._groups[tag][value].counts
        return Group(metrics=metrics, counts=counts, verdict=verdict(metrics))

    def _reach(self, relation: str) -> Applicability:
        rows = self._rows
        counts = [each[0].variants.get(relation, 0) for each in rows.variant_scores if each]
        counts += [2 for each in rows.declined if each and relation == UNANSWERABLE]
        counts += [len(a.reworded.get(relation, ())) for a in self._judged[None] if not a.turn]
        return Applicability(
            category=self._task.relations[relation],
            questions=sum(count > 0 for count in counts),
            variants=sum(counts),
            skipped=dict(self._statuses.skips[relation].most_common()),
        )

    def _notes(self, assessment: Assessment) -> Iterator[str]:
        for tag, groups in self._groups.items():
            if len(groups) > MAX_GROUPS:
                yield msg("No breakdown by {}: it has more than {} values.", tag, MAX_GROUPS)
        source, covered = assessment.details.source, assessment.details.questions
        if source and covered < len(self._rows):
            lack = {
                "probabilities": msg("have no option probabilities"),
                "stated": msg("state none"),
            }
            yield msg(
                "Uncertainty is measured on {:,} of {:,} questions: the others {}. --samples would "
                "cover them all.",
                *(covered, len(self._rows), lack.get(source, msg("have no variant"))),
            )
        if self._task.protocol:
            yield from protocols()[self._task.protocol].notes(self._task)


def _metrics(
    rows: Observations,
    answers: Sequence[ScorerCounts],
    task: Task,
    stock: Collection[Given],
) -> dict[str, Estimate]:
    metrics = accuracy_metrics(rows, task)
    metrics |= scorer_metrics(answers, task)
    metrics |= open_book_metrics(rows, task)
    if answers and not rows:
        metrics[m.ACCURACY] = Estimate.undefined(msg("these answers are not simply right or wrong"))
        if any(answer.unreadable for answer in answers):
            unreadable, clusters = zip(*((a.unreadable, a.cluster) for a in answers), strict=True)
            metrics[m.UNREADABLE] = proportion(unreadable, clusters)
    if task.samples > 1:
        metrics |= sample_metrics(rows, task)
    if task.relations:
        metrics |= robustness_metrics(rows.reworded, task.relations, stock)
        metrics[m.REALLY_REWORDED] = reworded_share(list(rows.variant_scores), task.relations)
    if UNANSWERABLE in task.relations:
        metrics |= abstention_metrics(list(filter(None, rows.declined)))
    return metrics


def _contrasts(groups: Mapping[str, Mapping[str, Group]]) -> Iterator[tuple[str, Estimate]]:
    """The accuracy with a form, less that without."""
    for tag, name in m.CONTRASTS.items():
        if set(groups.get(tag, ())) == {"yes", "no"}:
            sides = [groups[tag][side].metrics[m.ACCURACY] for side in ("yes", "no")]
            yield name, independent_sum(sides, [1, -1])
