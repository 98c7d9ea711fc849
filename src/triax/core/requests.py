"""What a model sees and what it gives back. `kind` tells the stored forms apart."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple, Protocol, TypeAlias

from pydantic import JsonValue

from triax.core.digest import digest
from triax.core.record import Record


class CaseName(NamedTuple):
    data: str
    id: str
    variant: str


class _Prompted(Record):
    prefix: str
    """The start of the prompt, which many requests share: instruction and demonstrations."""
    body: str
    chat: bool = False
    """Whether the prompt is a user's turn in the model's chat template."""
    system: str | None = None
    case: CaseName | None = None
    """Only for a model that looks its replies up by case."""

    @property
    def prompt(self) -> str:
        return self.prefix + self.body

    def key(self, identity: Mapping[str, JsonValue]) -> str:
        # Without the defaults, so that a field added later leaves the keys of old replies alone.
        settings = self.model_dump(exclude={"prefix", "body"}, exclude_defaults=True)
        return digest(identity, self.prompt, settings)


class LikelihoodRequest(_Prompted):
    """How likely is each continuation after the prompt?"""

    kind: Literal["likelihood"] = "likelihood"
    continuations: tuple[str, ...]


class GenerationRequest(_Prompted):
    kind: Literal["generation"] = "generation"
    max_tokens: int
    stop: tuple[str, ...] = ()
    temperature: float = 0
    seed: int | None = None
    """Only when sampling."""
    sample: int = 0
    """Tells apart requests that are sampled from the same prompt."""


class Likelihoods(Record):
    kind: Literal["likelihoods"] = "likelihoods"
    logprobs: tuple[float, ...]
    """For each continuation, summed over its tokens and normalised over the whole vocabulary."""
    greedy: tuple[bool, ...] | None = None
    prompt_tokens: int | None = None
    seconds: float | None = None
    """This request's share of the time that its batch took."""


class Generation(Record):
    kind: Literal["generation"] = "generation"
    text: str
    cut_off: bool = False
    prompt_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float | None = None


class TooLong(Record):
    """The request does not fit. Asking again would not help, so this is kept like any reply."""

    kind: Literal["too_long"] = "too_long"
    tokens: int
    window: int


class Failure(Record):
    """No reply came. The request is asked again by the next run."""

    kind: Literal["failure"] = "failure"
    cause: str
    message: str


Request: TypeAlias = LikelihoodRequest | GenerationRequest
RequestKind: TypeAlias = Literal["likelihood", "generation"]
Reply: TypeAlias = Likelihoods | Generation | TooLong | Failure


class Ask(Record):
    """One request made for a case. A case has one for each role, turn and sample."""

    key: str
    request: Request
    shots: int
    """The demonstrations that the request really holds."""
    role: str = "model"
    """`model` for the model under test, or else the name of a judge."""
    turn: int = 0
    sample: int = 0


class ModelInfo(Record):
    name: str
    """As the user gave it."""
    source: str
    """The same wherever the command is run from, such as a folder's absolute path."""
    identity: dict[str, JsonValue]
    """All that can change a reply, apart from the request. `revision` names the weights."""
    device: str | None = None
    group: str | None = None
    parameters: float | None = None


class Model(Protocol):
    """Making one is cheap: weights and connections wait for `load`."""

    info: ModelInfo
    answers_by_case: bool

    def offers(self, case: CaseName) -> Collection[RequestKind]:
        """The kinds of request that it can answer for this case."""

    def has_chat_template(self) -> bool: ...

    def takes_variants(self) -> bool:
        """False if it can answer only the originals, as a recording of those can."""

    def exact_prompt(self, request: Request) -> str:
        """The text that the model would read."""

    def load(self) -> None:
        """Get ready to answer, or raise `TriaxError`. A second call does nothing."""

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        """Take keyed requests, and yield replies by key as they arrive, in any order."""
