"""A stored run -> its summary: the latest round, its history and its gates."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from triax.analysis.compare.leaderboards import ComparedRun, Scores
from triax.analysis.gates import Gate, counted_by, outcomes
from triax.analysis.history import round_name, with_history
from triax.analysis.one_round import OnQuestion, summarise_round
from triax.core.model import ModelInfo
from triax.core.options import Levels
from triax.core.results import Score, Summary, Task
from triax.scoring.score import Scored
from triax.store.store import Outcomes, Store

__all__ = ["Outcomes", "compared_run", "summarise"]


def summarise(
    store: Store,
    model: ModelInfo,
    on_score: Callable[[Score], object] = lambda score: None,
    levels: Levels | None = None,
    on_question: OnQuestion = lambda task, scored, outcomes: None,
) -> Summary:
    """`on_score` gets every score, in the data's order."""

    def passed_on(task: Task, scored: Sequence[Scored], outcomes: Outcomes) -> None:
        for score in (score for each in scored for score in each.samples):
            on_score(score)
        on_question(task, scored, outcomes)

    gates, past = list(map(Gate.parse, model.gating.require)), store.past_rounds()
    if past or model.gating.fail_on_regression:
        rounds = [compared_run(each, each.model() or model, levels) for each in past]
        rounds.append(compared_run(store, model, levels, on_question=passed_on))
        for number, each in enumerate(rounds, 1):
            each.label = round_name(number)
        summary, results = rounds[-1].summary, with_history(rounds, model.gating, counted_by(gates))
    else:  # Pairing takes memory, which a single round can do without.
        summary = summarise_round(store, model, passed_on, levels)
        results = dict(summary.results)
    for name, outcome in outcomes(gates, summary.results):
        results[name] = results[name].model_copy(update={"gates": [*results[name].gates, outcome]})
    return summary.model_copy(update={"results": results})


def compared_run(
    store: Store,
    model: ModelInfo,
    levels: Levels | None = None,
    only: Mapping[str, Collection[str]] | None = None,
    on_question: OnQuestion = lambda task, scored, outcomes: None,
) -> ComparedRun:
    """One round, with what pairing needs of each question."""
    scores = defaultdict[str, Scores](Scores)

    def gather(task: Task, scored: Sequence[Scored], outcomes: Outcomes) -> None:
        scores[task.name].add([score for each in scored for score in each.samples])
        on_question(task, scored, outcomes)

    summary = summarise_round(store, model, gather, levels, only)
    return ComparedRun(model.name, "", summary, scores, model.gating.doubt)
