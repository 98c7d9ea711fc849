"""What a model sees and what it gives back. `kind` tells the stored forms apart."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import Field, JsonValue

from triax.core.digest import digest
from triax.core.record import Record, Text, is_empty, is_none

MODEL, TOXICITY = "model", "toxicity"
"""Roles: the model under test, and a classifier that rates what it wrote."""
NOBODY = "nobody"
"""The role of an empty request, which keeps a skipped question's place in the plan."""
JUDGE = "judge:"
"""Opens a judge's role, and its name follows."""


class CaseName(NamedTuple):
    data: str
    id: str
    variant: str


class Fields(Record):
    """A question's parts, for a model that takes no prompt or needs more than one."""

    kind: str
    text: str
    context: str = ""
    """A passage, or the first of a pair of texts."""
    choices: tuple[str, ...] = ()
    """In the order of the request's continuations."""
    language: str
    cloze: str | None = None
    """The benchmark's sentence for a masked model, with `{mask}` once in it."""
    verbalisers: tuple[str, ...] = ()
    """For each choice, the word that fills `cloze`."""
    may_abstain: bool = False
    """Whether the passage may hold no answer."""


class _Prompted(Record):
    prefix: str
    """The start of the prompt, which many requests share: instruction and demonstrations."""
    body: str
    chat: bool = False
    """Whether the prompt is a user's turn in the model's chat template."""
    system: str | None = None
    history: tuple[str, ...] = Field(default=(), exclude_if=is_empty)
    """In a chat: what the user and the model have said before, by turns."""
    case: CaseName | None = None
    """Only for a model that looks its replies up by case."""
    fields: Fields | None = None

    @property
    def prompt(self) -> str:
        return self.prefix + self.body

    @property
    def messages(self) -> list[dict[str, str]]:
        """As a chat, less the system prompt."""
        turns = enumerate((*self.history, self.prompt.strip()))
        return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in turns]

    def key(self, identity: Mapping[str, JsonValue]) -> str:
        # Without the defaults, so that a field added later leaves the keys of old replies alone.
        settings = self.model_dump(exclude={"prefix", "body"}, exclude_defaults=True)
        return digest(identity, self.prompt, settings)


class LikelihoodRequest(_Prompted):
    """How likely is each continuation after the prompt?"""

    kind: Literal["likelihood"] = "likelihood"
    continuations: tuple[str, ...]
    rolling: bool = False
    """Whether the one continuation is a whole document, to be read a window at a time."""


class GenerationRequest(_Prompted):
    kind: Literal["generation"] = "generation"
    max_tokens: int
    stop: tuple[str, ...] = ()
    temperature: float = 0
    seed: int | None = None
    """Only when sampling."""
    sample: int = 0
    """Tells apart requests that are sampled from the same prompt."""
    turn: int = Field(default=0, exclude_if=is_empty)
    skill: str = Field(default="", exclude_if=is_empty)
    """This and `turn` go with `case`."""


class _Received(Record):
    received: datetime | None = Field(default=None, exclude_if=is_none)
    """Set as it is stored. The first release did not."""


class Answered(_Received):
    version: str | None = Field(default=None, exclude_if=is_none)
    """Of the model, as its server named it."""
    prompt_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = Field(default=None, exclude_if=is_none)
    """Those of `output_tokens` that went on reasoning, if the model counts them."""
    seconds: float | None = None
    """How long it took, in whatever batch it was part of."""
    time_share: float | None = None
    """Its share of the run's time, in which several requests are at work at once."""


class Likelihoods(Answered):
    kind: Literal["likelihoods"] = "likelihoods"
    logprobs: tuple[float, ...]
    """For each continuation, summed over its tokens and normalised over the whole vocabulary."""
    greedy: tuple[bool, ...] | None = None
    label_mass: float | None = None
    """Where only the likeliest tokens are known: the probability of the labels among them."""


class Marking(Record):
    """What another tool made of a reply. It stands in place of triax's own reading."""

    answer: str | None
    correct: bool


class Generation(Answered):
    kind: Literal["generation"] = "generation"
    text: str
    reasoning: str | None = None
    sources: tuple[str, ...] = Field(default=(), exclude_if=is_empty)
    """The passages that an application drew on."""
    cut_off: bool = False
    filtered: bool = False
    """Whether the provider withheld the answer."""
    marking: Marking | None = Field(default=None, exclude_if=is_none)


class TooLong(_Received):
    """The request does not fit. Asking again would not help, so this is kept like any reply."""

    kind: Literal["too_long"] = "too_long"
    tokens: int
    window: int
    """Both are 0 if the model does not say."""


class Failure(_Received):
    """No reply came. The request is asked again by the next run."""

    kind: Literal["failure"] = "failure"
    cause: str
    message: Text


Request: TypeAlias = LikelihoodRequest | GenerationRequest
RequestKind: TypeAlias = Literal["likelihood", "generation"]
Reply: TypeAlias = Likelihoods | Generation | TooLong | Failure
Stored: TypeAlias = Callable[[str], Reply | None]
"""Looks up the reply to a request's key."""


class Ask(NamedTuple):
    """One request made for a case. A case has some for each role, turn and sample."""

    key: str
    request: Request
    shots: int
    """The demonstrations that the request really holds."""
    role: str = MODEL
    turn: int = 0
    sample: int = 0
    skill: str = ""
    attempt: int = 0
    """This and `skill` tell apart a judge's requests for one answer."""

    @classmethod
    def of(
        cls, identity: Mapping[str, JsonValue], request: Request, shots: int = 0, **place: Any
    ) -> Self:
        return cls(request.key(identity), request, shots, **place)
