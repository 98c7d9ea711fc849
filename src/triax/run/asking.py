"""How each case is put to the model: by which method, in which words, with which settings."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, cast

from triax.core.dataset import WRITTEN, Dataset, Layout, Method
from triax.core.errors import TriaxError
from triax.core.messages import msg
from triax.core.model import Model
from triax.core.options import RunOptions
from triax.core.questions import REPEAT, Case, Question
from triax.core.requests import CaseName, Fields, GenerationRequest, LikelihoodRequest, Request
from triax.kinds.kind import Kind, kind_of
from triax.prompts import render
from triax.prompts.layouts import Prompt

_BRIEF_TOKENS = 256
_LONG_TOKENS = 1024
_REASONING_TOKENS = 4096


class Asking:
    """With one prompt, and one value of `--method`."""

    def __init__(
        self, dataset: Dataset, options: RunOptions, model: Model, prompt: Prompt, method: str
    ) -> None:
        if options.chat and not model.has_chat_template():
            raise TriaxError("{} has no chat template. Leave out --chat.", model.info.name)
        self.prompt = prompt
        self.wanted = None if method == "auto" else cast(Method, method)
        self._dataset = dataset
        self._options = options
        self._model = model
        self._examples: dict[Hashable, str] = {}

    def method(self, case: Case) -> Method:
        """The one asked for. Likelihoods can only pick one option, so other kinds are written."""
        model, wanted, question = self._model, self.wanted, case.question
        kind, offered = kind_of(case), model.offers(self.name(case))
        option = f"--method {wanted}" if wanted else self._options.needs_writing
        if kind.is_document:
            if not model.models_text() or wanted not in (None, "text"):
                raise TriaxError(
                    "{} needs the likelihood of whole documents. Use a local causal model, and "
                    "leave out --method.",
                    self._dataset.name,
                )
            return "text"
        may_score_text = "likelihood" in offered and option in ("", "--method text")
        if may_score_text and kind.is_scored_as_text(question, model):
            return "text"
        if not option:
            published = self._dataset.method
            if published in WRITTEN and ("generation" in offered or not offered):
                return published
            if not (kind.picks_one and "likelihood" in offered):
                return "generate"
            return "text" if published == "text" and model.scores_any_text() else "letter"
        published = "cot" if self._dataset.method == "cot" and not wanted else "generate"
        method = wanted if wanted and (kind.picks_one or wanted in WRITTEN) else published
        if (
            method == "letter"
            and "likelihood" not in offered
            and model.info.findings.get("reasons")
        ):
            return "generate"  # Its first token is a thought's, and the server cannot skip that.
        needed = "generation" if method in WRITTEN else "likelihood"
        if offered and kind.picks_one and needed not in offered:
            has = msg("only log-probabilities") if "likelihood" in offered else msg("only text")
        elif method == "text" and (
            not model.scores_any_text() or (model.is_hosted and self._options.chat)
        ):
            has = msg("the probabilities only of labels")
        else:
            return method
        raise TriaxError(
            "{} cannot be used: for question {}, {} has {}. Leave out {}.",
            option,
            case.question.id,
            model.info.name,
            has,
            option.split()[0],
        )

    def refusal(self, case: Case) -> str | None:
        return self._model.refusal(self._fields(case)) if self._model.reads_fields else None

    def variant_method(self, case: Case, parents: Method) -> Method:
        """Its parent's, so that only the wording differs; unless a recording has another kind."""
        offered = self._model.offers(self.name(case))
        needed = "generation" if parents in WRITTEN else "likelihood"
        return parents if needed in offered or not offered else self.method(case)

    def chat(self, method: Method) -> bool:
        model, chosen = self._model, self._options.chat
        if not model.takes_plain_text("generation" if method in WRITTEN else "likelihood"):
            if chosen is False:
                raise TriaxError("{} answers only in a chat. Leave out --no-chat.", model.info.name)
            return True
        return method in WRITTEN and model.has_chat_template() if chosen is None else chosen

    def max_tokens(self, kind: Kind, method: Method) -> int:
        is_long = method == "cot" or kind.is_judged
        usual = _LONG_TOKENS if is_long else _BRIEF_TOKENS
        if method == (self._dataset.method if self._dataset.method in WRITTEN else "generate"):
            usual = self._dataset.max_tokens or usual
        may_reason = self.chat(method) and self._model.may_reason()
        return self._options.max_tokens or (_REASONING_TOKENS if may_reason else usual)

    def examples(
        self, solved: Sequence[Question], case: Case, method: Method, alphabet: tuple[str, ...]
    ) -> list[str]:
        if not solved:
            return []
        layout = self.prompt.layout(case, method, has_examples=True)
        examples = []
        for question in solved:
            key = (question.id, layout, method, alphabet)
            if key not in self._examples:
                self._examples[key] = render.example(question, layout, method, alphabet)
            examples.append(self._examples[key])
        return examples

    def request(self, case: Case, method: Method, examples: Sequence[str], sample: int) -> Request:
        options, chat, kind = self._options, self.chat(method), kind_of(case)
        name = self.name(case) if self._model.answers_by_case else None
        if kind.is_document:
            whole = (case.question.text,)
            return LikelihoodRequest(
                prefix="", body="", continuations=whole, rolling=True, case=name
            )
        layout = self.prompt.layout(case, method, has_examples=bool(examples))
        states_confidence = options.confidence == "stated" and not kind.is_judged
        prompt: dict[str, Any] = {
            "prefix": self._opening(case, layout, chat) + "".join(examples) + layout.after_examples,
            "body": render.asked(case, layout, method, with_confidence=states_confidence),
            "chat": chat,
            "system": options.system if chat else None,
            "case": name,
            "fields": self._fields(case) if self._model.reads_fields else None,
        }
        if method not in WRITTEN:
            gap = "" if chat else layout.gap  # In a chat the answer opens a turn of its own.
            texts = render.options(case, layout, method)
            return LikelihoodRequest(**prompt, continuations=tuple(gap + text for text in texts))
        is_brief = method == "generate" and not kind.is_judged and not states_confidence
        temperature = options.sampling_temperature
        if options.temperature is None and case.question.temperature is not None:
            temperature = case.question.temperature
        return GenerationRequest(
            **prompt,
            max_tokens=self.max_tokens(kind, method),
            stop=() if chat else render.stops(layout, is_brief=is_brief),
            temperature=temperature,
            seed=options.seed if temperature else None,
            sample=-1 if case.variant == REPEAT else sample,
        )

    def follow_up(self, first: Request, case: Case, answers: Sequence[str]) -> Request:
        """The next turn. A model with no chat template reads the conversation as a transcript."""
        turn, asked = len(answers), (first.prompt.strip(), *case.question.turns[1:])
        history = tuple(said for pair in zip(asked, answers, strict=False) for said in pair)
        update: dict[str, object] = {"prefix": "", "body": asked[turn], "history": history}
        if not first.chat:
            turns = enumerate((*history, asked[turn]))
            lines = "".join(f"{('User', 'Assistant')[n % 2]}: {said}\n\n" for n, said in turns)
            update |= {"body": f"{lines}Assistant:", "history": (), "stop": ("\nUser:",)}
        if first.fields:
            update["fields"] = first.fields.model_copy(update={"text": asked[turn]})
        return first.model_copy(update=update | ({"turn": turn} if first.case else {}))

    def name(self, case: Case) -> CaseName:
        return CaseName(self._dataset.name, case.question.id, case.variant)

    def _fields(self, case: Case) -> Fields:
        question, cloze = case.question, self._dataset.cloze
        layout = replace(self.prompt.layout(case, "text", has_examples=False), option_words=())
        choices = () if question.continues else render.options(case, layout, "text")
        if cloze and not set(choices) <= set(cloze.words):
            cloze = None
        parts = {"question": question.text.strip(), "context": question.context.strip()}
        return Fields(
            kind=question.kind,
            text=question.text,
            context=question.context,
            choices=choices,
            language=question.language,
            may_abstain=question.may_abstain,
            cloze=cloze.template.format(mask="{mask}", **parts) if cloze else None,
            verbalisers=tuple(cloze.words[choice] for choice in choices) if cloze else (),
        )

    def _opening(self, case: Case, layout: Layout, chat: bool) -> str:
        system = f"{self._options.system}\n\n" if self._options.system and not chat else ""
        topic = self._dataset.topics.get(case.question.subject, "")
        return system + layout.instruction.format(topic=topic)
