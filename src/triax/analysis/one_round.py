"""One round of a stored run -> its scores and results. Needs no model and no data files."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import product
from typing import TypeAlias

from triax.analysis.efficiency import Usage
from triax.analysis.gates import Gate
from triax.analysis.looks import at_a_look
from triax.analysis.result import ResultBuilder
from triax.analysis.suites import suite_result
from triax.analysis.verdicts import verdicts
from triax.core import metrics as m
from triax.core.batches import AHEAD, batches
from triax.core.messages import listed, most_used, msg
from triax.core.model import ModelInfo
from triax.core.options import Levels
from triax.core.requests import JUDGE
from triax.core.results import Estimate, Group, Result, Summary, Task
from triax.scoring.score import Scored, score_question
from triax.store.store import Outcomes, Store

OnQuestion: TypeAlias = Callable[[Task, Sequence[Scored], Outcomes], object]


def summarise_round(
    store: Store,
    model: ModelInfo,
    on_question: OnQuestion,
    levels: Levels | None = None,
    only: Mapping[str, Collection[str]] | None = None,
) -> Summary:
    """`levels` overrule the run's own. `only` has, by DATA, the ids of the questions to take."""
    gates, doubt = list(map(Gate.parse, model.gating.require)), model.gating.doubt
    results, tasks, ratings = {}, store.tasks(), store.ratings()
    languages = Counter[str]()
    for number, stored in enumerate(tasks):
        task = stored.model_copy(update={"criteria": stored.criteria.with_given(levels)})
        builder, meter = ResultBuilder(task, [r for r in ratings if r.data == task.name]), Usage()
        judges = {name: Usage(JUDGE + name) for name in task.judges}
        meters = [meter, *judges.values()]
        asked = store.questions(number)
        if only and task.name in only:
            asked = (each for each in asked if each[0][0].question.id in only[task.name])
        for some in batches(asked, AHEAD):
            scores = [score_question(task, outcomes) for outcomes in some]
            for scored, outcomes in zip(list(map(builder.add, scores)), some, strict=True):
                languages[outcomes[0][0].question.language] += 1
                for (_, ask, reply), each in product(outcomes, meters):
                    each.add(ask, reply)
                on_question(task, scored, outcomes)
        results[task.name] = _with_the_model(builder.result(), meter, model)
        if judges:
            results[task.name] = _with_the_judges(results[task.name], judges, task)
        if doubt and not only:
            results[task.name] = at_a_look(results[task.name], builder, task, gates, doubt)
        result = results[task.name]
        results[task.name] = result.model_copy(update={"verdicts": verdicts(result)})
    if results and (others := sorted({rating.data for rating in ratings} - set(results))):
        name, first = next(iter(results.items()))
        note = msg("Ratings of {} are left out: this run has no data of that name.", listed(others))
        results[name] = first.model_copy(update={"notes": [*first.notes, note]})
    for suite in dict.fromkeys(suite for task in tasks for suite in task.suites):
        results[suite] = suite_result({t.name: results[t.name] for t in tasks if suite in t.suites})
    return Summary(
        model=model.name,
        device=model.device,
        group=model.group,
        parameters=model.parameters,
        state=store.state(),
        command=model.command,
        lang=model.lang,
        language=most_used(languages.elements()),
        results=results,
    )


def _with_the_model(result: Result, meter: Usage, model: ModelInfo) -> Result:
    """With what is known only once the model has been asked."""
    metrics = meter.metrics(model)
    return result.model_copy(
        update={
            "signature": result.signature | model.findings,
            "metrics": result.metrics | metrics,
            "notes": [*result.notes, *_notes(meter, model, metrics)],
            "received": meter.received,
        }
    )


def _with_the_judges(result: Result, meters: Mapping[str, Usage], task: Task) -> Result:
    spent = {j: meter.spent(task.judges[j], m.BY_THE_JUDGES) for j, meter in meters.items()}
    totals = {name: _total([each[name] for each in spent.values()]) for name in m.BY_THE_JUDGES}
    by_judge = {j: Group(metrics=g.metrics | spent[j]) for j, g in result.groups["judge"].items()}
    return result.model_copy(
        update={"metrics": result.metrics | totals, "groups": result.groups | {"judge": by_judge}}
    )


def _total(parts: Sequence[Estimate]) -> Estimate:
    known = Estimate(
        value=sum(p.value or 0 for p in parts), n=sum(p.n for p in parts), method="measured"
    )
    return next((part for part in parts if part.value is None), known)


def _notes(meter: Usage, model: ModelInfo, metrics: Mapping[str, Estimate]) -> Iterator[str]:
    adapted = model.findings.get("adapted")
    if isinstance(adapted, dict) and "temperature" in str(adapted.get("dropped")):
        yield msg("The endpoint refuses a temperature, and used its own. Another run may differ.")
    if model.findings.get("placeholder_logprobs") and not model.findings.get("logprobs"):
        yield msg(
            "The endpoint's log-probabilities are placeholders, and not probabilities. Answers "
            "were read from text, and confidence comes from variants, --samples or --confidence."
        )
    if ("reasons" in model.findings or model.device) and meter.received.first:
        thinking, reasoned = model.identity.get("thinking"), m.REASONING_TOKENS in metrics
        if thinking == "off" and reasoned:
            yield msg("The model reasoned, though --thinking is off. It may have no such switch.")
        if thinking == "on" and not reasoned:
            yield msg("No reply shows reasoning, though --thinking is on.")
    if len(versions := meter.received.versions) > 1:
        counts = listed(f"{version} ({count:,})" for version, count in versions.items())
        yield msg("The server named several versions of the model: {}.", counts)
    if meter.read_from_text:
        yield (
            msg(
                "{:,} replies had no label among their likeliest first tokens, so their "
                "answers were read from text.",
                meter.read_from_text,
            )
        )
