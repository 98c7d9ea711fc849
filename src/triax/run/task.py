"""One DATA as it is run: what scoring needs, and the signature by which runs are comparable."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic import JsonValue

from triax.analysis.protocol import Protocol
from triax.core.criteria import Criteria
from triax.core.dataset import WRITTEN, Dataset, Method, ReadReport
from triax.core.evidence import author_name
from triax.core.messages import listed, msg, warn
from triax.core.model import Model
from triax.core.options import RunOptions, split
from triax.core.results import Task
from triax.kinds.kind import Kind
from triax.prompts.layouts import Prompt
from triax.run.asking import Asking
from triax.run.cases import Cases
from triax.run.judging import Panel
from triax.scoring.scorer import scorer_named


class Setup(NamedTuple):
    cases: Cases
    asking: Asking
    alternatives: Mapping[str, Asking]
    methods: Sequence[Method]
    """That of each question that is asked."""
    kinds: Sequence[Kind]
    """Of the same questions."""
    shots: int
    protocol: Protocol | None


def task_of(
    dataset: Dataset, options: RunOptions, model: Model, setup: Setup, panel: Panel
) -> Task:
    read = dataset.read_report or ReadReport()
    return Task(
        name=dataset.name,
        method=setup.asking.wanted or ("text" if "text" in setup.methods else "letter"),
        extract=options.extract or dataset.extract,
        metrics=tuple(dataset.metrics),
        scorers=tuple(dataset.scorers),
        suites=tuple(dataset.suites),
        rates_toxicity=bool(options.toxicity),
        judges={judge.name: judge.model.info.prices for judge in panel.judges},
        scale=panel.rubric.scale,
        lists_skills=panel.rubric.lists_skills,
        listed_tags=tuple(dataset.listed_tags),
        shots=setup.shots,
        average=dataset.average,
        questions=len(dataset.questions),
        subjects=len(dataset.census.subjects),
        published=dataset.published,
        altered_files=tuple(dataset.altered_files),
        departure=_departure(dataset, setup.methods, model) or panel.departure,
        bad_rows=read.bad_rows,
        notes=(*read.notes, *dataset.notes, *_authorship(dataset, model)),
        relations={each.name: each.category for each in setup.cases.selection.relations},
        alternatives=tuple(setup.alternatives),
        open_book=options.open_book,
        samples=options.samples,
        states_confidence=options.confidence == "stated",
        protocol=setup.protocol.name if setup.protocol else None,
        seed=options.seed,
        criteria=Criteria().with_given(options),
        pass_marks=dict(dataset.pass_marks),
        signature={
            **_signature(dataset, options, setup),
            **({"toxicity": options.toxicity} if options.toxicity else {}),
            **(panel.signature if panel.judges else {}),
            **model.info.identity,
        },
    )


def _authorship(dataset: Dataset, model: Model) -> Iterator[str]:
    authors = dataset.census.authors
    if authors:
        yield msg(
            "{:,} of the questions are model-written, by {}.", authors.total(), listed(authors)
        )
    if own := authors[author_name(model.info.source)]:
        caution = msg(
            "The model under test wrote {:,} of the questions, which may flatter it. Draft with "
            "another model before you compare.",
            own,
        )
        warn("{}", caution)
        yield caution


def _departure(dataset: Dataset, methods: Sequence[Method], model: Model) -> str:
    if not dataset.published:
        return ""
    # Picking from a list, or writing an answer, is another task than finding a text likely.
    if dataset.method == "text" and model.reads_prompts and "text" not in methods:
        return dataset.departure or msg("The method is {}, and the published one text", methods[0])
    return dataset.departure


def _signature(dataset: Dataset, options: RunOptions, setup: Setup) -> dict[str, JsonValue]:
    """All but the parts that name the model and its graders."""
    cases, asking, alternatives, _, _, shots, protocol = setup
    return {
        "checksum": dataset.checksum,
        **({"version": dataset.version} if dataset.version else {}),
        "limit": options.limit if len(cases.questions) < len(dataset.questions) else None,
        "seed": options.seed,
        **cases.signature,
        **({"protocol": protocol.name} if protocol else {}),
        "prompt": asking.prompt.name,
        **({"alternatives": list(alternatives)} if alternatives else {}),
        **({"open_book": True} if options.open_book else {}),
        **_templates(each.prompt for each in (asking, *alternatives.values())),
        "shots": shots,
        **_how_asked(options, setup),
        "truncation": "drop the last demonstrations, then skip",
        "average": dataset.average,
        **dict(_scoring(dataset)),
    }


def _templates(prompts: Iterable[Prompt]) -> dict[str, JsonValue]:
    checksums: dict[str, JsonValue] = {p.name: p.checksum for p in prompts if p.checksum}
    return {"templates": checksums} if checksums else {}


def _how_asked(options: RunOptions, setup: Setup) -> dict[str, JsonValue]:
    asking, methods, questions = setup.asking, setup.methods, setup.cases.questions
    by_kind: defaultdict[str, set[Method]] = defaultdict(set)
    budgets: dict[str, JsonValue] = {}
    for method, kind in zip(methods, setup.kinds, strict=True):
        by_kind[kind.name].add(method)
        if method in WRITTEN:
            budgets[kind.name] = asking.max_tokens(kind, method)
    used = sorted(set(methods))
    written: dict[str, JsonValue] = {
        "temperature": options.sampling_temperature,
        "max_tokens": budgets,
        "samples": options.samples,
        "confidence": options.confidence,
        "extract": options.extract,
    }
    is_written = budgets or len(split(options.method)) > 1
    if is_written and options.temperature is None and any(q.temperature for q in questions):
        written["temperature"] = "the publisher's, by question"
    return {
        "method": "+".join(used),
        "methods": {kind: "+".join(sorted(some)) for kind, some in by_kind.items()},
        "chat": [method for method in used if asking.chat(method)] or False,
        "system": options.system,
        **(written if is_written else {}),
    }


def _scoring(dataset: Dataset) -> Iterator[tuple[str, JsonValue]]:
    for scorer in map(scorer_named, dataset.scorers):
        if scorer.signature and (some := scorer.among(dataset.questions)):
            yield next(iter(scorer.metrics)).partition("_")[0], scorer.signature(some)
