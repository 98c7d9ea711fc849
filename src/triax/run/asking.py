"""How each case is put to the model: by which method, in which words, with which settings."""

from collections.abc import Sequence
from typing import Any

from triax.core.dataset import WRITTEN, Dataset, Layout, Method
from triax.core.errors import TriaxError
from triax.core.questions import REPEAT, Case
from triax.core.requests import CaseName, GenerationRequest, LikelihoodRequest, Model, Request
from triax.prompts import render
from triax.prompts.layouts import layout_for
from triax.run.options import Options

_BRIEF_TOKENS = 256
_LONG_TOKENS = 1024


class Asking:
    def __init__(self, dataset: Dataset, options: Options, model: Model) -> None:
        if options.chat and not model.has_chat_template():
            raise TriaxError(f"{model.info.name} has no chat template. Leave out --chat.")
        self._dataset = dataset
        self._options = options
        self._model = model

    def method(self, case: Case) -> Method:
        """The one asked for. Likelihoods can only pick one option, so other kinds are written."""
        wanted, offered = self._options.wanted_method, self._model.offers(self._name(case))
        picks_one = case.question.kind in ("single", "boolean")
        if wanted is None:
            return "letter" if picks_one and "likelihood" in offered else "generate"
        method = wanted if picks_one or wanted in WRITTEN else "generate"
        if (
            offered
            and picks_one
            and ("generation" if method in WRITTEN else "likelihood") not in offered
        ):
            has = "log-probabilities" if "likelihood" in offered else "text"
            raise TriaxError(
                f"--method {method} cannot be used: for question {case.question.id}, "
                f"{self._model.info.name} has only {has}. Leave out --method."
            )
        return method

    def variant_method(self, case: Case, parents: Method) -> Method:
        """Its parent's, so that only the wording differs; unless a recording has another kind."""
        offered = self._model.offers(self._name(case))
        needed = "generation" if parents in WRITTEN else "likelihood"
        return parents if needed in offered or not offered else self.method(case)

    def chat(self, method: Method) -> bool:
        if self._options.chat is None:
            return method in WRITTEN and self._model.has_chat_template()
        return self._options.chat

    def max_tokens(self, case: Case, method: Method) -> int:
        is_long = method == "cot" or case.question.kind == "open"
        return self._options.max_tokens or (_LONG_TOKENS if is_long else _BRIEF_TOKENS)

    def layout(self, case: Case, method: Method) -> Layout:
        return layout_for(self._dataset, self._options.prompt, method, case)

    def request(self, case: Case, method: Method, examples: Sequence[str]) -> Request:
        options, layout, chat = self._options, self.layout(case, method), self.chat(method)
        topic = self._dataset.topics.get(case.question.subject, "")
        opening = f"{options.system}\n\n" if options.system and not chat else ""
        prompt: dict[str, Any] = {
            "prefix": opening + layout.instruction.format(topic=topic) + "".join(examples),
            "body": render.asked(case, layout, method),
            "chat": chat,
            "system": options.system if chat else None,
            "case": self._name(case) if self._model.answers_by_case else None,
        }
        if method not in WRITTEN:
            gap = "" if chat else layout.gap  # In a chat the answer opens a turn of its own.
            texts = render.options(case, layout, method)
            return LikelihoodRequest(**prompt, continuations=tuple(gap + text for text in texts))
        return GenerationRequest(
            **prompt,
            max_tokens=self.max_tokens(case, method),
            stop=() if chat else render.stops(case.question, layout, method),
            temperature=options.temperature,
            seed=options.seed if options.temperature else None,
            sample=-1 if case.variant == REPEAT else 0,
        )

    def _name(self, case: Case) -> CaseName:
        return CaseName(self._dataset.name, case.question.id, case.variant)
