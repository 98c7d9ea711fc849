"""A dataset and the options -> cases, and the request that each of them needs now."""

from collections.abc import Callable, Iterator

from triax.core.dataset import Dataset, Method
from triax.core.questions import Case
from triax.core.requests import Ask, ModelInfo, Reply, TooLong
from triax.core.results import Task
from triax.prompts.demonstrations import Demonstrations
from triax.prompts.layouts import layout_for
from triax.prompts.render import example, likelihood_request
from triax.run.options import Options
from triax.run.sampling import sample


def cases_of(dataset: Dataset, options: Options) -> list[Case]:
    return [Case.original(q) for q in sample(dataset.questions, options.limit, options.seed)]


class Planner:
    def __init__(self, dataset: Dataset, options: Options, model: ModelInfo) -> None:
        self._dataset = dataset
        self._prompt = options.prompt
        self._identity = model.identity
        self._cases = cases_of(dataset, options)
        shots = dataset.default_shots if options.shots is None else options.shots
        self._demonstrations = Demonstrations(dataset, shots, options.seed)
        method: Method = "text" if options.method == "text" else "letter"
        self.task = Task(
            name=dataset.name,
            method=method,
            shots=shots,
            average=dataset.average,
            questions=len(dataset.questions),
            subjects=len({question.subject for question in dataset.questions}),
            published=dataset.published,
            altered_files=tuple(dataset.altered_files),
            signature={
                "checksum": dataset.checksum,
                "limit": options.limit if len(self._cases) < len(dataset.questions) else None,
                "seed": options.seed,
                "variants": options.variants,
                "prompt": options.prompt,
                "shots": shots,
                "method": method,
                "chat": False,
                "truncation": "drop the last demonstrations, then skip",
                "average": dataset.average,
                **model.identity,
            },
        )

    def plan(self, stored: Callable[[str], Reply | None]) -> Iterator[tuple[Case, list[Ask]]]:
        """What to ask depends on the replies so far, so a run plans until nothing new comes."""
        for case in self._cases:
            yield case, [self._ask(case, stored)]

    def _ask(self, case: Case, stored: Callable[[str], Reply | None]) -> Ask:
        """With all its demonstrations, less those that the model has said it has no room for."""
        question, method = case.question, self.task.method
        layout = layout_for(self._dataset, (self._prompt, method), question.language)
        topic = self._dataset.topics.get(question.subject, "")
        examples = [example(q, layout, method) for q in self._demonstrations.before(question)]
        while True:
            request = likelihood_request(case, examples, layout, method, topic)
            key = request.key(self._identity)
            reply = stored(key)
            if not (examples and isinstance(reply, TooLong)):
                return Ask(key=key, request=request, shots=len(examples))
            # A token is at least a byte, so this drops no example that would have fitted.
            excess = reply.tokens - reply.window
            while examples and excess > 0:
                excess -= len(examples.pop().encode())
