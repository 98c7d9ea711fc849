"""A dataset and the options -> each question's cases, and the requests that they need now."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from triax.analysis.protocol import Protocol, protocols
from triax.core import metrics as m
from triax.core.dataset import WRITTEN, Dataset, Method
from triax.core.errors import TriaxError
from triax.core.messages import listed
from triax.core.model import Model
from triax.core.options import RunOptions, split
from triax.core.questions import LABELS, OPEN_BOOK, ORIGINAL, REPEAT, UNRECORDED, Case, Question
from triax.core.requests import (
    MODEL,
    NOBODY,
    Ask,
    Generation,
    GenerationRequest,
    Request,
    Stored,
    TooLong,
)
from triax.extraction.reasoning import after_reasoning
from triax.kinds.kind import Kind, kind_named, kind_of
from triax.prompts.demonstrations import Demonstrations
from triax.prompts.layouts import Prompt
from triax.run.asking import Asking
from triax.run.cases import Cases
from triax.run.judging import Judge, Panel
from triax.run.sampling import sample
from triax.run.task import Setup, task_of
from triax.run.toxicity import Toxicity

Family: TypeAlias = list[tuple[Case, list[Ask]]]
"""One question's cases, the original first, each with its requests."""

_AS_A_REPEAT = {"variant": REPEAT, "parent": ORIGINAL, "skips": {}}
_UNASKED = Ask.of({}, GenerationRequest(prefix="", body="", max_tokens=0), role=NOBODY)


class Planner:
    def __init__(
        self,
        dataset: Dataset,
        options: RunOptions,
        model: Model,
        judges: Sequence[Judge],
        toxicity: Toxicity | None,
    ) -> None:
        self._model, self._samples, self._toxicity = model, options.samples, toxicity
        are_judged = [kind_named(kind).is_judged for kind in dataset.census.kinds]
        judges = judges if any(are_judged) else ()
        self.panel = Panel(judges, dataset, options.rubric if judges else None)
        if judges and all(are_judged) and tuple(dataset.metrics) == (m.ACCURACY,):
            dataset = replace(dataset, metrics=(m.JUDGE_SCORE,))
        if protocol := protocols().get(options.protocol or dataset.protocol or ""):
            dataset = protocol.prepared(dataset)
        has_variants = model.takes_variants() and not protocol and dataset.relations != ()
        variants = (dataset.variants or "standard") if has_variants else "none"
        self.cases = Cases(dataset, options, variants)
        self.questions = self.cases.questions
        selection = self.cases.selection
        usual = {each.name for each in selection.relations} - set(selection.name.split(","))
        self._lacking = {name for name in usual if not model.takes_relation(name)}
        first = _first(self.questions)
        self._asking, self._alternatives = _askings(dataset, options, model, protocol, first)
        self._methods: list[Method | None] = []
        kinds: list[Kind] = []
        for question in self.questions:
            if question.skip_reason:
                self._methods.append(None)
            else:
                self._methods.append(self._method_for(Case.original(question), dataset))
                kinds.append(kind_of(question))
        methods = list(filter(None, self._methods))
        if protocol:
            protocol.check(methods)
        self._has_book = options.open_book
        if options.open_book:
            self._check_book(dataset, protocol)
        is_sampled_once = bool(options.sampling_temperature) and options.samples == 1
        self._repeats = is_sampled_once and not model.answers_by_case
        shots = dataset.default_shots if options.shots is None else options.shots
        if not model.reads_prompts:
            if options.shots or self._alternatives or options.needs_writing:
                raise TriaxError(
                    "{} reads no prompt and writes no text, so leave out --shots, --samples, "
                    "--confidence and any second --prompt or --method.",
                    model.info.name,
                )
            shots = 0
        self._demonstrations = Demonstrations(dataset, shots, options.seed)
        setup = Setup(self.cases, self._asking, self._alternatives, methods, kinds, shots, protocol)
        self.task = task_of(dataset, options, model, setup, self.panel)

    def family(self, place: int, stored: Stored, awaited: Stored) -> Family:
        """`awaited` is for the replies that later requests are made from."""
        question = self.questions[place]
        original, *variants = self._within_reach(self._recorded(self.cases.of(question)))
        asking, method = self._asking, self._methods[place]
        if method is None:
            return [(original, [_UNASKED])]
        asks = self._fitted(asking, original, method, stored)
        asks += self._later(asks[0], original, original, awaited)
        if self._toxicity and kind_of(original).is_prose:
            asks += self._toxicity.asks([ask for ask in asks if ask.role == MODEL], awaited)
        family = [(original, asks)]
        if variants and self._repeats and method in WRITTEN:
            variants.append(original.model_copy(update=_AS_A_REPEAT))
        solved = self._demonstrations.before(original.question)[: asks[0].shots]
        for case in variants:
            examples = asking.examples(solved, original, method, case.alphabet)
            own = self._asks(asking, case, asking.variant_method(case, method), examples)
            family.append((case, own + self._later(own[0], case, original, awaited)))
        for name, other in () if kind_of(original).is_judged else self._alternatives.items():
            case = original.model_copy(update={"variant": name, "skips": {}})
            family.append((case, self._fitted(other, case, other.method(case), stored)))
        if self._has_book and (book := _with_book(original)):
            way = asking.variant_method(book, method)
            family.append((book, self._fitted(asking, book, way, stored)))
        return family

    def _check_book(self, dataset: Dataset, protocol: Protocol | None) -> None:
        first = next(filter(None, map(_with_book, map(Case.original, self.questions))), None)
        if first is None or protocol:
            raise TriaxError(
                "--open-book needs questions with a key and a column `evidence`, as `triax draft` "
                "writes them, and no --protocol. Leave it out for {}.",
                dataset.name,
            )
        if not self._model.offers(self._asking.name(first)):
            raise TriaxError(
                "{} has no reply whose `variant` is {}. Add those replies, or leave out "
                "--open-book.",
                *(self._model.info.name, OPEN_BOOK),
            )

    def to_judge(
        self, case: Case, asks: Sequence[Ask], stored: Stored
    ) -> Iterator[tuple[Judge, Ask]]:
        """What judges are still to be asked, with stand-ins for answers yet to come."""
        if self.panel.judges and kind_of(case).is_judged and not case.question.skip_reason:
            yield from self.panel.awaited(self.task, self._asking.name(case), case, asks, stored)

    def _method_for(self, original: Case, dataset: Dataset) -> Method:
        if reason := self._asking.refusal(original):
            names = (self._model.info.name, original.question.id, dataset.name)
            raise TriaxError("{} cannot answer question {} of {}: {}", *names, reason)
        return self._asking.method(original)

    def _recorded(self, cases: list[Case]) -> list[Case]:
        """Less the relations that a recording has nothing of, unless they were named."""
        original, *variants = cases
        lacking = {case.relation: UNRECORDED for case in variants if case.relation in self._lacking}
        if not lacking:
            return cases
        original = original.model_copy(update={"skips": original.skips | lacking})
        return [original, *(case for case in variants if case.relation not in lacking)]

    def _within_reach(self, cases: list[Case]) -> list[Case]:
        """Less the variants that the model cannot answer, and those that depend on them."""
        kept = {ORIGINAL: cases[0]}
        for case in cases[1:]:
            if (case.parent is None or case.parent in kept) and not self._asking.refusal(case):
                kept[case.variant] = case
        return list(kept.values())

    def _later(self, first: Ask, case: Case, original: Case, awaited: Stored) -> list[Ask]:
        """What an open question's replies so far allow: its next turns, and their judging."""
        if not (kind_of(case).is_judged and (self.panel.judges or case.question.follow_ups)):
            return []
        asks, replies = [first], []
        while isinstance(reply := awaited(asks[-1].key), Generation):
            replies.append(reply.text)
            if len(replies) == len(case.question.turns):
                break
            answers = [after_reasoning(text) or "..." for text in replies]  # No API takes "".
            request = self._asking.follow_up(first.request, case, answers)
            asks.append(Ask.of(self._model.keyed_by, request, first.shots, turn=len(replies)))
        name = self._asking.name(case)
        return [*asks[1:], *self.panel.asks(self.task, name, original.question, replies, awaited)]

    def _asks(
        self, asking: Asking, case: Case, method: Method, examples: Sequence[str]
    ) -> list[Ask]:
        count = self._samples if method in WRITTEN and not kind_of(case).is_judged else 1
        identity, shots = self._model.keyed_by, len(examples)
        requests = (asking.request(case, method, examples, n) for n in range(count))
        return [Ask.of(identity, request, shots, sample=n) for n, request in enumerate(requests)]

    def _fitted(self, asking: Asking, case: Case, method: Method, stored: Stored) -> list[Ask]:
        """With all its demonstrations, less those that the model has said it has no room for."""
        examples = asking.examples(self._demonstrations.before(case.question), case, method, LABELS)
        while True:
            asks = self._asks(asking, case, method, examples)
            reply = stored(asks[0].key) if examples else None
            if not isinstance(reply, TooLong):
                return asks
            # A token is at least a byte, so this drops no example that would have fitted.
            excess = max(1, reply.tokens - reply.window)
            while examples and excess > 0:
                excess -= len(examples.pop().encode())


def _with_book(original: Case) -> Case | None:
    question, evidence = original.question, original.question.evidence
    page = evidence and (evidence.passage or evidence.quotation)
    if not page or kind_of(original).is_judged or question.skip_reason:
        return None
    context = "\n\n".join(filter(None, (page, question.context))) + "\n"
    question = question.model_copy(update={"context": context})
    return original.model_copy(update={"question": question, "variant": OPEN_BOOK, "skips": {}})


def _first(questions: Sequence[Question]) -> Case:
    return Case.original(next((q for q in questions if not q.skip_reason), questions[0]))


def _askings(
    dataset: Dataset, options: RunOptions, model: Model, protocol: Protocol | None, first: Case
) -> tuple[Asking, dict[str, Asking]]:
    """The one for the headline, and the others by the name of their cases."""
    names = split(options.prompt) or (protocol.prompts if protocol else ["official"])
    prompt, *prompts = (_prompt(name, dataset, protocol) for name in names)
    method, *methods = split(options.method) or ["auto"]
    others = {f"prompt:{p.name}": Asking(dataset, options, model, p, method) for p in prompts}
    others |= {f"method:{e}": Asking(dataset, options, model, prompt, e) for e in methods}
    if len({each.name for each in (prompt, *prompts)}) < len(names):
        raise TriaxError("Two of the prompts have the same name. Rename a template file.")
    for name in list(others):
        if not model.offers(others[name].name(first)._replace(variant=name)):
            if name.startswith("method:") or options.prompt:
                raise TriaxError(
                    "{} has no reply whose `variant` is {}. Add those replies, or give one --{}.",
                    model.info.name,
                    name,
                    name.partition(":")[0],
                )
            del others[name]  # A recording of one of the protocol's prompts.
    return Asking(dataset, options, model, prompt, method), others


def _prompt(name: str, dataset: Dataset, protocol: Protocol | None) -> Prompt:
    owner = protocol or next((p for p in protocols().values() if name in p.prompts), None)
    if owner and not (protocol and name in owner.prompts):
        raise TriaxError(
            "The prompts {} go with --protocol {}, and it takes no others. Leave out --prompt {}.",
            *(listed(owner.prompts), owner.name, name),
        )
    return Prompt(name, dataset, protocol.layout if protocol else None)


def first_request(dataset: Dataset, options: RunOptions, model: Model) -> Request:
    """As it would be put to a model that gives only text."""
    names = () if options.protocol or dataset.protocol else split(options.prompt)
    prompt = Prompt(next(iter(names), "official"), dataset)
    asking = Asking(dataset, options, model, prompt, "auto")
    case = _first(sample(dataset.questions, options.limit, options.seed))
    shots = dataset.default_shots if options.shots is None else options.shots
    solved = Demonstrations(dataset, shots, options.seed).before(case.question)
    method: Method = "cot" if "cot" in split(options.method)[:1] else "generate"
    return asking.request(case, method, asking.examples(solved, case, method, LABELS), 0)
