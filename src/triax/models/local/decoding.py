"""One reply as it is written: choosing each token, and knowing when to stop."""

import time
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import torch

from triax.core.requests import Failure, Generation, GenerationRequest
from triax.extraction.reasoning import answer_start
from triax.models.local.spans import NOT_FINITE, Tokens


@dataclass(frozen=True, eq=False)
class WritingTask:
    key: str
    request: GenerationRequest
    tokens: Tokens
    budget: int
    """The most tokens that it may write: as asked, or fewer if the window ends first."""
    ends: Collection[int]
    decode: Callable[[Sequence[int]], str]
    opened: str = ""
    """Goes before the reply, so that reasoning is known as such even if it is cut off."""

    @property
    def longest(self) -> int:
        """The most tokens that the model reads for it."""
        return len(self.tokens) + self.budget - 1

    @property
    def seed(self) -> int:
        """The key holds the seed and the prompt, so neither order nor batching changes a sample."""
        return int(self.key[:15], 16)


class Writer:
    def __init__(self, task: WritingTask) -> None:
        self.task = task
        self.reply: Generation | Failure | None = None
        self._written: list[int] = []
        self._started = time.perf_counter()
        self._random = torch.Generator().manual_seed(task.seed)

    def choose(self, logits: torch.Tensor) -> int:
        """The next token. If it is the last, `reply` is set."""
        request = self.task.request
        best, token = (each.item() for each in logits.max(dim=0))
        if not -torch.inf < best < torch.inf:
            self.reply = NOT_FINITE
            return 0
        if request.temperature:
            chances = ((logits.float().cpu() - best) / request.temperature).softmax(dim=0)
            token = torch.multinomial(chances, 1, generator=self._random).item()
        self.take(int(token))
        return int(token)

    def take(self, token: int) -> None:
        """One that has been chosen. If it is the last, `reply` is set."""
        task, request = self.task, self.task.request
        has_ended = token in task.ends
        if not has_ended:
            self._written.append(token)
        is_spent = len(self._written) == task.budget
        if has_ended or is_spent or self._ends_near_a_stop():
            text = task.opened + task.decode(self._written)
            stop = _earliest_stop(text, request.stop)
            if has_ended or is_spent or stop is not None:
                self.reply = Generation(
                    text=text[:stop],
                    cut_off=is_spent and stop is None,
                    prompt_tokens=len(task.tokens),
                    output_tokens=len(self._written),
                    reasoning_tokens=self._reasoning_tokens(text, cut_off=is_spent),
                    seconds=time.perf_counter() - self._started,
                )

    def _ends_near_a_stop(self) -> bool:
        """So that not all of a long reply is decoded for each token. A token is a byte or more."""
        if not (stops := self.task.request.stop):
            return False
        # One more, since the first may lose its space.
        count = max(len(stop.encode()) for stop in stops) + 1
        tail = self.task.decode(self._written[-count:])
        return any(stop in tail for stop in stops)

    def _reasoning_tokens(self, text: str, *, cut_off: bool) -> int | None:
        task, written = self.task, self._written
        start = answer_start(text, cut_off=cut_off)
        if not start:
            return len(written) if start is None else None
        end = start - len(task.opened)
        return bisect_left(range(len(written)), end, key=lambda n: len(task.decode(written[:n])))


def _earliest_stop(text: str, stops: Sequence[str]) -> int | None:
    """Neither inside reasoning, nor in the space before the first word."""
    if not stops or (start := answer_start(text)) is None:
        return None
    answer = text[start:].lstrip()
    found = [at for stop in stops if (at := answer.find(stop)) >= 0]
    return len(text) - len(answer) + min(found) if found else None
