"""A result under `--stop-early`: intervals that allow for looking, and what stopping saved."""

from collections.abc import Collection, Sequence
from typing import TypeAlias

from triax.analysis.accuracy.correctness import verdict
from triax.analysis.gates import SEQUENTIAL, Gate
from triax.analysis.observations import Metrics, Observations
from triax.analysis.result import ResultBuilder
from triax.analysis.robustness.metrics import plain_shares
from triax.analysis.robustness.variant_scores import Given, stock_answers
from triax.core import metrics as m
from triax.core.results import Result, Saving, Task
from triax.stats.resampling import Floats, Indices
from triax.stats.sequential import share_bounds

_Shares: TypeAlias = dict[str, tuple[Floats, Indices]]


def at_a_look(
    result: Result, builder: ResultBuilder, task: Task, gates: Sequence[Gate], doubt: float
) -> Result:
    metrics, groups = dict(result.metrics), {tag: dict(some) for tag, some in result.groups.items()}
    stock = stock_answers(builder.observations().reworded)
    shares = _shares(builder.observations(), task, stock)
    for name in (m.ACCURACY, m.HELD, *(gate.metric for gate in gates if not gate.group)):
        metrics |= _widened(metrics, name, shares, doubt)
    for gate in gates:
        if place := gate.place_in(groups):
            group, rows = groups[place[0]][place[1]], builder.observations(place)
            own = group.metrics | _widened(
                group.metrics, gate.metric, _shares(rows, task, stock), doubt
            )
            groups[place[0]][place[1]] = group.model_copy(update={"metrics": own})
    asked, limit = sum(result.counts.values()), task.signature.get("limit")
    planned, saving = limit if isinstance(limit, int) else task.questions, None
    if asked < planned:
        requests, cost = (metrics[n].value for n in (m.BY_THE_MODEL.requests, m.BY_THE_MODEL.cost))
        left = planned / asked - 1
        saving = Saving(
            asked=asked, of=planned, requests=(requests or 0) * left, cost=cost and cost * left
        )
    update = {"metrics": metrics, "groups": groups, "stopped_early": saving}
    return result.model_copy(update=update | {"verdict": result.verdict and verdict(metrics)})


def _shares(rows: Observations, task: Task, stock: Collection[Given]) -> _Shares:
    """The figures that are plain shares of questions. No other is decided early."""
    fields = {m.MICRO: "correct", m.UNREADABLE: "unreadable"}
    if not (task.average == "macro" and task.subjects > 1):
        fields |= {m.ACCURACY: "correct", m.ACCURACY_NORM: "correct_norm"}
    return plain_shares(rows.reworded, task.relations, stock) | {
        name: (getattr(rows, field), rows.cluster) for name, field in fields.items()
    }


def _widened(metrics: Metrics, name: str, shares: _Shares, doubt: float) -> Metrics:
    if name not in shares or name not in metrics or not len(shares[name][0]):
        return {}
    low, high = share_bounds(*shares[name], doubt)
    update = {"low": low, "high": high, "method": SEQUENTIAL, "reason": None}
    return {name: metrics[name].model_copy(update=update)}
