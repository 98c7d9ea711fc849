"""The same questions with other prompts or methods, set beside the first."""

from collections.abc import Sequence
from statistics import stdev

from triax.analysis.accuracy.correctness import averaged, subject_weights
from triax.analysis.observations import Observations
from triax.core import metrics as m
from triax.core.messages import msg
from triax.core.results import Alternative, Estimate, Task
from triax.stats.paired import holm, paired
from triax.stats.resampling import numbered


def alternative_metrics(rows: Observations, task: Task) -> dict[str, Estimate]:
    """On the questions that were scored with all prompts, or with all methods."""
    metrics: dict[str, Estimate] = {}
    for kind, metric in m.ALTERNATIVES.items():
        names = [name for name in task.alternatives if name.startswith(kind)]
        if not names:
            continue
        whole = rows.where(all(name in own for name in names) for own in rows.alternatives)
        scores = {f"{kind}:{task.signature[kind]}": whole.correct}
        scores |= {name: whole.accuracy_as(name) for name in names}
        accuracies = {name: averaged(some, whole, task.average) for name, some in scores.items()}
        metrics |= {metric.of(n.partition(":")[2]): each for n, each in accuracies.items()}
        if kind == "prompt":
            metrics |= _spread([each.value for each in accuracies.values()], len(whole))
    return metrics


def alternative_tests(rows: Observations, task: Task) -> dict[str, Alternative]:
    tests = {}
    for name in task.alternatives:
        if both := rows.asked_as(name):
            tests[name] = paired(
                both.accuracy_as(name) - both.correct,
                numbered(both.sorted_cluster),
                subject_weights(both.subject, task.average),
            )
    adjusted = holm([test.p for test in tests.values()])
    return {
        name: Alternative(difference=test.difference, p=test.p, p_holm=p_holm, test=test.test)
        for (name, test), p_holm in zip(tests.items(), adjusted, strict=True)
    }


def _spread(accuracies: Sequence[float | None], n: int) -> dict[str, Estimate]:
    values = [value for value in accuracies if value is not None]
    if not values:
        none = Estimate.undefined(msg("no question was scored with every prompt"))
        return {m.SPREAD: none, m.PROMPT_STD: none}
    reason = msg("it describes just these prompts: see each one's difference")
    figures = {m.SPREAD: max(values) - min(values), m.PROMPT_STD: stdev(values)}
    return {k: Estimate(value=v, n=n, method="none", reason=reason) for k, v in figures.items()}
