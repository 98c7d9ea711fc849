"""A dataset and the options -> cases, and the request that each of them needs now."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator

from pydantic import JsonValue

from triax.core.dataset import WRITTEN, Account, Dataset, Method
from triax.core.questions import LABELS, ORIGINAL, REPEAT, Case
from triax.core.requests import Ask, Model, Reply, TooLong
from triax.core.results import Task
from triax.prompts.demonstrations import Demonstrations
from triax.prompts.render import example
from triax.run.asking import Asking
from triax.run.cases import Cases
from triax.run.options import Options

_AS_A_REPEAT = {"variant": REPEAT, "parent": ORIGINAL, "skips": {}}


class Planner:
    def __init__(self, dataset: Dataset, options: Options, model: Model) -> None:
        self._identity = model.info.identity
        self._asking = Asking(dataset, options, model)
        cases = Cases(dataset, options, "standard" if model.takes_variants() else "none")
        self._families = list(cases)
        self._cases = [(first, self._asking.method(first)) for first, *_ in self._families]
        self._repeats = bool(options.temperature) and not model.answers_by_case
        self._examples: dict[Hashable, str] = {}
        shots = dataset.default_shots if options.shots is None else options.shots
        self._demonstrations = Demonstrations(dataset, shots, options.seed)
        account = dataset.account or Account()
        self.task = Task(
            name=dataset.name,
            method=options.wanted_method or "letter",
            extract=options.extract,
            shots=shots,
            average=dataset.average,
            questions=len(dataset.questions),
            subjects=len({question.subject for question in dataset.questions}),
            published=dataset.published,
            altered_files=tuple(dataset.altered_files),
            departure=dataset.departure,
            bad_rows=account.bad_rows,
            notes=tuple(account.notes),
            relations={each.name: each.category for each in cases.selection.relations},
            signature={
                "checksum": dataset.checksum,
                **({"version": dataset.version} if dataset.version else {}),
                "limit": options.limit if len(self._cases) < len(dataset.questions) else None,
                "seed": options.seed,
                **cases.signature,
                "prompt": options.prompt,
                "shots": shots,
                **self._how_asked(options),
                "truncation": "drop the last demonstrations, then skip",
                "average": dataset.average,
                **self._identity,
            },
        )

    def plan(self, stored: Callable[[str], Reply | None]) -> Iterator[tuple[Case, list[Ask]]]:
        """What to ask depends on the replies so far, so a run plans until nothing new comes."""
        for (original, method), (_, *variants) in zip(self._cases, self._families, strict=True):
            ask = self._ask(original, method, stored)
            yield original, [ask]
            if variants and self._repeats and method in WRITTEN:
                variants.append(original.model_copy(update=_AS_A_REPEAT))
            for case in variants:
                examples = self._examples_before(original, method, case.alphabet)[: ask.shots]
                own_method = self._asking.variant_method(case, method)
                request = self._asking.request(case, own_method, examples)
                yield case, [Ask(key=request.key(self._identity), request=request, shots=ask.shots)]

    def _examples_before(self, case: Case, method: Method, alphabet: tuple[str, ...]) -> list[str]:
        layout = self._asking.layout(case, method)
        examples = []
        for question in self._demonstrations.before(case.question):
            key = (question.id, layout, method, alphabet)
            if key not in self._examples:
                self._examples[key] = example(question, layout, method, alphabet)
            examples.append(self._examples[key])
        return examples

    def _ask(self, case: Case, method: Method, stored: Callable[[str], Reply | None]) -> Ask:
        """With all its demonstrations, less those that the model has said it has no room for."""
        examples = self._examples_before(case, method, LABELS)
        while True:
            request = self._asking.request(case, method, examples)
            key = request.key(self._identity)
            reply = stored(key)
            if not (examples and isinstance(reply, TooLong)):
                return Ask(key=key, request=request, shots=len(examples))
            # A token is at least a byte, so this drops no example that would have fitted.
            excess = reply.tokens - reply.window
            while examples and excess > 0:
                excess -= len(examples.pop().encode())

    def _how_asked(self, options: Options) -> dict[str, JsonValue]:
        by_kind: defaultdict[str, set[Method]] = defaultdict(set)
        budgets: dict[str, JsonValue] = {}
        for case, method in self._cases:
            by_kind[case.question.kind].add(method)
            if method in WRITTEN:
                budgets[case.question.kind] = self._asking.max_tokens(case, method)
        methods = sorted({method for some in by_kind.values() for method in some})
        written: dict[str, JsonValue] = {
            "temperature": options.temperature,
            "max_tokens": budgets,
            "extract": options.extract,
        }
        return {
            "method": "+".join(methods),
            "methods": {kind: "+".join(sorted(some)) for kind, some in by_kind.items()},
            "chat": [method for method in methods if self._asking.chat(method)] or False,
            "system": options.system,
            **(written if budgets else {}),
        }
