"""One model's run: its data, its stages and its folder."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeAlias

from triax.analysis.compare.leaderboards import ComparedRun, gathered
from triax.analysis.summary import summarise
from triax.core.budget import Budget
from triax.core.dataset import Dataset
from triax.core.digest import digest
from triax.core.errors import TriaxError
from triax.core.messages import inform, most_used, warn
from triax.core.model import Model, ModelInfo
from triax.core.options import RunOptions
from triax.core.requests import MODEL, TOXICITY, Stored
from triax.core.results import Score, Summary
from triax.kinds.kind import kind_named
from triax.readers.sources import HUB
from triax.report.derived import write_derived
from triax.run.executor import Progress, execute
from triax.run.judging import Judge
from triax.run.plan import Plan, PlannedStage
from triax.run.planning import Family, Planner, first_request
from triax.run.rewriting import OnRewriting, Rewording, with_rewordings
from triax.run.toxicity import Toxicity
from triax.run.workload import RunPlan, workload
from triax.store.files import home_expanded
from triax.store.folder import reading, writing
from triax.store.store import LEDGER, Store

Batch: TypeAlias = Sequence[Sequence[int]]
"""For each DATA, the places of some of its questions."""


@dataclass(frozen=True)
class Observer:
    """Told what is about to be done, and then how far each stage has got."""

    on_plan: Callable[[RunPlan], object] = lambda plan: None
    on_progress: Progress = lambda done, total: None
    on_rewriting: OnRewriting = lambda work: None


class Job:
    """It holds its folder from its first `ask` until `finish`, or the end of its `with`."""

    summary: Summary

    def __init__(
        self,
        data: Sequence[tuple[Dataset, RunOptions]],
        model: Model,
        judges: Sequence[Judge],
        out: Path | None,
        options: RunOptions,
        budget: Budget,
    ) -> None:
        """Asks the model nothing, and writes nothing to the run folder."""
        self.model, self._data, self._judges, self._options = model, data, judges, options
        datasets = [dataset for dataset, _ in data]
        if judges and not any(kind_named(k).is_judged for d in datasets for k in d.census.kinds):
            warn("--judge grades only open questions, and there are none.")
        self._toxicity = Toxicity(options.toxicity) if options.toxicity else None
        self._has_loaded, self.budget, self._open = False, budget, ExitStack()
        self.folder = out or _default_folder(datasets, model.info)
        with reading(self.folder) as store:
            if earlier := store and store.model():
                _check_same_model(self.folder, earlier, model)
                if not options.fresh:
                    _recall(model, earlier)
                    budget.recall([store.ledger(LEDGER)] if store else [])
        lang = options.lang or (earlier.lang if earlier else None)
        model.info = model.info.model_copy(update={"lang": lang})

    @cached_property
    def planners(self) -> list[Planner]:
        """Raises `TriaxError` if the model cannot do the work."""
        options, model = self._options, self.model
        if not (options.dry_run and model.is_hosted):
            model.probe(lambda: first_request(*self._data[0], model))
        model.expect([dataset for dataset, _ in self._data])
        return [Planner(*each, model, self._judges, self._toxicity) for each in self._data]

    def take(self, rewordings: Sequence[Rewording], rewriter: str) -> None:
        """Before anything is asked."""
        self._data = [(with_rewordings(d, rewordings, rewriter), own) for d, own in self._data]
        del self.planners

    def dry_run(self) -> RunPlan:
        planners = self.planners
        with reading(self.folder) as store:
            stored: Stored = self._prepared(store).reply if store else lambda key: None

            def planned(task: int, places: Sequence[int]) -> Iterator[Family]:
                return (planners[task].family(at, stored, stored) for at in places)

            return self._described(self.everything, planned, stored)

    @property
    def everything(self) -> Batch:
        return [range(len(planner.questions)) for planner in self.planners]

    def ask(self, batch: Batch, observer: Observer) -> None:
        """Adds these questions to the plan, and has every stage answer for them."""
        plan = self._plan
        described = self._described(batch, plan.add, plan.store.reply)
        observer.on_plan(described)
        self._load(described)  # A model that fails to load leaves the last plan alone.
        for stage in self._stages(plan):
            execute(stage, observer.on_progress)

    def look(self, doubt: float) -> ComparedRun:
        """The results so far, with intervals that allow a false verdict this chance each way."""
        gating = self.model.info.gating.model_copy(update={"doubt": doubt})
        self.model.info = self.model.info.model_copy(update={"gating": gating})
        self._plan.save()
        lines: list[Score] = []
        summary = summarise(self._plan.store, self.model.info, lines.append)
        return ComparedRun(self.model.info.name, str(self.folder), summary, gathered(lines), doubt)

    def finish(self) -> Summary:
        """Writes the derived files, and frees the folder and the model."""
        with self._open:
            self.model.unload()  # First, since scoring a large run takes memory too.
            self.summary = write_derived(self.folder, self._plan.store, self.model.info)
        return self.summary

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._open.__exit__(*error)

    @cached_property
    def _plan(self) -> Plan:
        planners = self.planners  # First, so that what cannot be done leaves no folder.
        store = self._open.enter_context(writing(self.folder))
        if earlier := store.model():
            _refuse_another_model(self.folder, earlier, self.model.info)
        return Plan(self._prepared(store), planners, self.model, self.budget)

    def _prepared(self, store: Store) -> Store:
        if self._options.fresh:
            store.start_round()
            return store
        models = [self.model, *(judge.model for judge in self._judges)]
        doubts = [
            key
            for key, request, reply in store.undated()
            if any(m.doubts(request, reply) and request.key(m.keyed_by) == key for m in models)
        ]
        if doubts:
            inform(
                "{:,} stored replies may be spoiled by a fault since mended. They are kept, and "
                "asked again.",
                len(doubts),
            )
        for key in doubts:
            store.doubt(key)
        return store

    def _stages(self, plan: Plan) -> Iterator[PlannedStage]:
        yield PlannedStage(plan, MODEL, self.model)
        if self._toxicity:
            yield PlannedStage(plan, TOXICITY, self._toxicity.model)
        for judge in self._judges:
            if not judge.model.is_hosted:
                self.model.unload()
            yield PlannedStage(plan, judge.role, judge.model)
            judge.model.unload()

    def _described(
        self,
        batch: Batch,
        planned: Callable[[int, Sequence[int]], Iterable[Family]],
        stored: Stored,
    ) -> RunPlan:
        model, loads = self.model, {}
        for task, (planner, places) in enumerate(zip(self.planners, batch, strict=True)):
            if places:
                load = workload(model, planner, planned(task, places), stored)
                shown = load.first if self._options.dry_run else None
                prompt = model.exact_prompt(shown) if shown else ""
                loads[planner.task.name] = load.model_copy(update={"prompt": prompt})
        is_probed = not model.is_hosted or bool(model.info.findings)
        return RunPlan(
            model=model.info.name,
            out=self.folder,
            plan=loads,
            is_probed=is_probed,
            lang=model.info.lang,
            language=most_used(
                chain(*(p.cases.census.languages.elements() for p in self.planners))
            ),
            spent=self.budget.spent,
            max_cost=self.budget.limit,
        )

    def _load(self, described: RunPlan) -> None:
        loads = described.plan.values()
        for judge in self._judges:
            if judge.model.is_hosted and any(judge.name in each.judging for each in loads):
                judge.model.load()  # A missing key is better known before the answers.
        if any(each.unanswered for each in loads):
            started = time.perf_counter()
            self.model.load()
            if self.model.info.device and not self._has_loaded:
                seconds, self._has_loaded = time.perf_counter() - started, True
                self.model.info = self.model.info.model_copy(update={"load_seconds": seconds})


def _recall(model: Model, earlier: ModelInfo) -> None:
    if earlier.identity in (model.info.identity, model.keyed_by):
        kept = earlier.model_dump(include={"findings", "load_seconds", "peak_memory"})
        model.info = model.info.model_copy(update=kept)


def _refuse_another_model(folder: Path, earlier: ModelInfo, model: ModelInfo) -> None:
    """New weights in the same place pass, and get new keys. So do the same weights, moved."""
    same_weights = earlier.identity["revision"] == model.identity["revision"]
    if earlier.source != model.source and not same_weights:
        raise TriaxError(
            "{} holds a run of another model, {}. Choose another --out for {}.",
            folder,
            earlier.source,
            model.name,
        )


def _check_same_model(folder: Path, earlier: ModelInfo, model: Model) -> None:
    _refuse_another_model(folder, earlier, model.info)
    now = model.info.identity
    changed = [k for k in now | earlier.identity if earlier.identity.get(k) != now.get(k)]
    if changed and earlier.identity != model.keyed_by:
        warn("The model's {} is not the last run's, so it is asked afresh.", changed[0])


def _default_folder(datasets: Sequence[Dataset], model: ModelInfo) -> Path:
    """Readable, with a hash so that two files or models of the same name do not share it."""
    sources = [
        d.name if d.published or d.name.startswith(HUB) else str(home_expanded(d.name).resolve())
        for d in datasets
    ]
    titles = (
        d.suites[0] if d.suites else d.name if d.published else Path(d.name).stem for d in datasets
    )
    data = "+".join(dict.fromkeys(titles))
    names = [
        re.sub(r"[^\w.+]+", "-", name)[:36]
        for name in (data, Path(model.source.partition("@http")[0]).name)
    ]
    return Path("runs", "_".join([*names, digest(sources, model.source)[:6]]))
