"""Answering a stream of likelihood requests with a loaded model."""

import logging
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeAlias

from transformers import PreTrainedModel

from triax.core.requests import Failure, Likelihoods, Reply, Request, TooLong
from triax.models.local.hardware import is_out_of_memory
from triax.models.local.limits import Limits
from triax.models.local.packing import packs
from triax.models.local.passes import run_packs, run_plain
from triax.models.local.spans import Likelihood, Span
from triax.models.local.tokenizing import SpanMaker

_log = logging.getLogger(__name__)

# Requests are tokenised and sorted this many at a time, which bounds memory.
_REQUESTS_AT_ONCE = 1024

# A larger pass multiplies matrices faster, but spends more on attention that is masked away.
_TOKENS_PER_PASS = {"cpu": 512, "mps": 1024, "cuda": 2048}

_Outcomes: TypeAlias = Mapping[Span, Likelihood | Failure]


class Engine:
    def __init__(self, model: PreTrainedModel, span_maker: SpanMaker, limits: Limits) -> None:
        self._model = model
        self._span_maker = span_maker
        self._limits = limits
        self._max_tokens = _TOKENS_PER_PASS[model.device.type]
        self._said_why_plain = False

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        stream = iter(requests)
        while some := list(islice(stream, _REQUESTS_AT_ONCE)):
            started = time.perf_counter()
            waiting = {key: self._span_maker.spans(key, request) for key, request in some}
            if too_long := self._too_long(waiting):
                yield too_long
            spans = [span for key in waiting if key not in too_long for span in waiting[key]]
            known: dict[Span, Likelihood | Failure] = {}
            for outcomes in self._score(spans):
                known.update(outcomes)
                touched = dict.fromkeys(span.key for span in outcomes)
                if done := [key for key in touched if all(s in known for s in waiting[key])]:
                    seconds = (time.perf_counter() - started) / len(done)
                    yield {key: _reply(waiting[key], known, seconds) for key in done}
                    started = time.perf_counter()

    def _too_long(self, requests: Mapping[str, Sequence[Span]]) -> dict[str, TooLong]:
        window = self._limits.window
        lengths = {key: max(len(span.inputs) for span in spans) for key, spans in requests.items()}
        return {key: TooLong(tokens=n, window=window) for key, n in lengths.items() if n > window}

    def _score(self, spans: Sequence[Span]) -> Iterator[_Outcomes]:
        limits = self._limits
        short = [span for span in spans if len(span.inputs) <= limits.short]
        long = [span for span in spans if len(span.inputs) > limits.short]
        if (long or (short and not limits.slots)) and not self._said_why_plain:
            _log.warning("Using plain batches, which are slower: %s.", limits.why_plain)
            self._said_why_plain = True
        yield from self._within_memory(self._packed if limits.slots else self._plain, short)
        # Never in one batch with the short ones, since a batch has one position encoding.
        yield from self._within_memory(self._plain, long)

    def _packed(self, spans: Sequence[Span]) -> Iterator[_Outcomes]:
        return run_packs(self._model, packs(spans, self._max_tokens, self._limits.slots))

    def _plain(self, spans: Sequence[Span]) -> Iterator[_Outcomes]:
        return run_plain(self._model, spans, self._max_tokens)

    def _within_memory(
        self, run: Callable[[Sequence[Span]], Iterator[_Outcomes]], spans: Sequence[Span]
    ) -> Iterator[_Outcomes]:
        """Halves the batch each time memory runs out. At one token, gives up the longest spans."""
        left = dict.fromkeys(spans)
        fitted = self._max_tokens
        while left:
            try:
                for outcomes in run(list(left)):
                    for span in outcomes:
                        del left[span]
                    yield outcomes
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if self._max_tokens > 1:
                    self._max_tokens //= 2
                    _log.warning("Out of memory: now %d tokens to a batch.", self._max_tokens)
                    continue
                # The batch was not the cause, so it need not stay small.
                self._max_tokens = fitted
                yield _give_up_longest(left)


def _give_up_longest(left: dict[Span, None]) -> _Outcomes:
    """Removes those within a tenth of the longest, so that the tries are few."""
    least = 0.9 * max(len(span.tokens) for span in left)
    longest = [span for span in left if len(span.tokens) >= least]
    for span in longest:
        del left[span]
    message = "out of memory even in the smallest batch; try fewer --shots or --dtype bfloat16"
    return dict.fromkeys(longest, Failure(cause="out_of_memory", message=message))


def _reply(spans: Sequence[Span], known: _Outcomes, seconds: float) -> Reply:
    likelihoods = []
    for outcome in (known[span] for span in spans):
        if isinstance(outcome, Failure):
            return outcome
        if not math.isfinite(outcome.logprob):
            message = "the model's output is not a finite number; try --dtype float32"
            return Failure(cause="not_finite", message=message)
        likelihoods.append(outcome)
    return Likelihoods(
        logprobs=tuple(each.logprob for each in likelihoods),
        greedy=tuple(each.greedy for each in likelihoods),
        prompt_tokens=spans[0].start,
        seconds=seconds,
    )
