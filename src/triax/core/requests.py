"""What a model sees and what it gives back. `kind` tells the stored forms apart."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, Protocol, TypeAlias

from pydantic import JsonValue

from triax.core.digest import digest
from triax.core.record import Record


class LikelihoodRequest(Record):
    """How likely is each continuation after the prompt?"""

    kind: Literal["likelihood"] = "likelihood"
    prefix: str
    """The start of the prompt, which many requests share: instruction and demonstrations."""
    body: str
    continuations: tuple[str, ...]

    @property
    def prompt(self) -> str:
        return self.prefix + self.body

    def key(self, identity: Mapping[str, JsonValue]) -> str:
        return digest(identity, self.kind, self.prompt, self.continuations)


class Likelihoods(Record):
    kind: Literal["likelihoods"] = "likelihoods"
    logprobs: tuple[float, ...]
    """For each continuation, summed over its tokens and normalised over the whole vocabulary."""
    greedy: tuple[bool, ...]
    prompt_tokens: int
    seconds: float
    """This request's share of the time that its batch took."""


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


Request: TypeAlias = LikelihoodRequest
Reply: TypeAlias = Likelihoods | TooLong | Failure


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


class Model(Protocol):
    """Making one is cheap: weights and connections wait for `load`."""

    info: ModelInfo

    def load(self) -> None:
        """Get ready to answer, or raise `TriaxError`. A second call does nothing."""

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        """Take keyed requests, and yield replies by key as they arrive, in any order."""
