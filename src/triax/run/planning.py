"""A dataset and the options -> cases, and the request that each of them needs now."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from pydantic import JsonValue

from triax.core.dataset import WRITTEN, Account, Dataset, Method
from triax.core.questions import Case
from triax.core.requests import Ask, Model, Reply, TooLong
from triax.core.results import Task
from triax.prompts.demonstrations import Demonstrations
from triax.prompts.render import example
from triax.run.asking import Asking
from triax.run.options import Options
from triax.run.sampling import sample


def cases_of(dataset: Dataset, options: Options) -> list[Case]:
    return [Case.original(q) for q in sample(dataset.questions, options.limit, options.seed)]


class Planner:
    def __init__(self, dataset: Dataset, options: Options, model: Model) -> None:
        self._identity = model.info.identity
        self._asking = Asking(dataset, options, model)
        self._cases = [(case, self._asking.method(case)) for case in cases_of(dataset, options)]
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
            bad_rows=account.bad_rows,
            notes=tuple(account.notes),
            signature={
                "checksum": dataset.checksum,
                "limit": options.limit if len(self._cases) < len(dataset.questions) else None,
                "seed": options.seed,
                "variants": options.variants,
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
        for case, method in self._cases:
            yield case, [self._ask(case, method, stored)]

    def _ask(self, case: Case, method: Method, stored: Callable[[str], Reply | None]) -> Ask:
        """With all its demonstrations, less those that the model has said it has no room for."""
        layout = self._asking.layout(case, method)
        examples = [example(q, layout, method) for q in self._demonstrations.before(case.question)]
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
