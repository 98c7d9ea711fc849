"""What all engines share: a stream of requests, batches that fit in memory, and their replies."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeVar

from transformers import PreTrainedModel

from triax.core.batches import batches
from triax.core.messages import warn
from triax.core.requests import Answered, Failure, Reply, Request
from triax.models.local.hardware import OUT_OF_MEMORY, is_out_of_memory
from triax.models.local.output_layer import in_float32

# Requests are tokenised and sorted this many at a time, which bounds memory.
_REQUESTS_AT_ONCE = 1024

_Work = TypeVar("_Work")
_Outcome = TypeVar("_Outcome")


class Engine(ABC):
    def __init__(self, model: PreTrainedModel, max_tokens: int) -> None:
        self._model = model
        self._max_tokens = max_tokens

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        for some in batches(requests, _REQUESTS_AT_ONCE):
            answers = filter(None, self._answer(dict(some)))
            while True:
                with in_float32(self._model):  # Never while the caller has the model.
                    replies = next(answers, None)
                if replies is None:
                    break
                yield replies

    def weights(self) -> Iterator[object]:
        return self._model.parameters()

    @abstractmethod
    def _answer(self, requests: Mapping[str, Request]) -> Iterator[Mapping[str, Reply]]: ...

    def _within_memory(
        self,
        run: Callable[[Sequence[_Work]], Iterator[Mapping[_Work, _Outcome]]],
        work: Iterable[_Work],
        size: Callable[[_Work], int],
        doomed: float = 1,
    ) -> Iterator[Mapping[_Work, _Outcome | Failure]]:
        """Halves the batch each time memory runs out. At one token, gives up the largest.

        With it goes all that has the share `doomed` of its size, so that the tries are few.
        """
        left, fitted = dict.fromkeys(work), self._max_tokens
        while left:
            try:
                for outcomes in run(list(left)):
                    for each in outcomes:
                        del left[each]
                    yield outcomes
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if self._max_tokens > 1:
                    self._max_tokens //= 2
                    warn("Out of memory: now {} tokens to a batch.", self._max_tokens)
                    continue
                self._max_tokens = fitted  # The batch was not the cause, so it need not stay small.
                least = doomed * max(map(size, left))
                yield {each: OUT_OF_MEMORY for each in left if size(each) >= least}
                left = {each: None for each in left if size(each) < least}

    def _by_size(
        self,
        run: Callable[[Sequence[_Work]], Mapping[_Work, _Outcome]],
        work: Iterable[_Work],
        size: Callable[[_Work], int],
    ) -> Iterator[Mapping[_Work, _Outcome | Failure]]:
        """Padded batches, the largest first, so that the first of a batch tells how many fit."""

        def padded(some: Sequence[_Work]) -> Iterator[Mapping[_Work, _Outcome]]:
            waiting = iter(sorted(some, key=size, reverse=True))
            for first in waiting:
                count = max(1, self._max_tokens // max(1, size(first)))
                yield run([first, *islice(waiting, count - 1)])

        return self._within_memory(padded, work, size)


def gathered(
    parts: Mapping[str, Sequence[_Work]],
    batches: Iterable[Mapping[_Work, _Outcome | Failure]],
    reply: Callable[[str, list[_Outcome]], Reply],
) -> Iterator[Mapping[str, Reply]]:
    """A request is answered once all its parts are, in the time of the batches that held them."""
    key_of = {part: key for key, some in parts.items() for part in some}
    left, seconds = Counter(key_of.values()), dict.fromkeys(parts, 0.0)
    known: dict[_Work, _Outcome | Failure] = {}

    def finished(key: str) -> Reply:
        outcomes = [known.pop(part) for part in parts[key]]
        failure = next((each for each in outcomes if isinstance(each, Failure)), None)
        made = failure or reply(key, [each for each in outcomes if not isinstance(each, Failure)])
        is_timed = isinstance(made, Answered)
        return made.model_copy(update={"seconds": seconds[key]}) if is_timed else made

    started = time.perf_counter()
    # An empty batch held a part of a long prompt, whose time counts for what ends next.
    for outcomes in filter(None, batches):
        took = time.perf_counter() - started
        known.update(outcomes)
        touched = Counter(key_of[part] for part in outcomes)
        left.subtract(touched)
        for key in touched:
            seconds[key] += took
        yield {key: finished(key) for key in touched if not left[key]}
        started = time.perf_counter()
