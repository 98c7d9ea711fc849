"""The engine for causal models: packs where the model takes them, and else plain batches."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import TypeVar

from transformers import PreTrainedModel

from triax.core.messages import warn
from triax.core.requests import (
    Failure,
    GenerationRequest,
    LikelihoodRequest,
    Reply,
    Request,
    TooLong,
)
from triax.models.local.decoding import WritingTask
from triax.models.local.engine import Engine, gathered
from triax.models.local.generating import Written, rows_for, write_packed, write_plain
from triax.models.local.hardware import tokens_per_pass
from triax.models.local.limits import Limits
from triax.models.local.packing import packs
from triax.models.local.passes import run_packs, run_plain
from triax.models.local.preparing import scored, spans_to_score, task_to_write
from triax.models.local.spans import Likelihood, Span, by_shared_start
from triax.models.local.tokenizing import PromptTokenizer

_SLOTS_PER_TOKEN = 16
# The fewest tokens saved for which a shared start gets a pass of its own.
_WORTH_A_PASS = 128

_Work = TypeVar("_Work", Span, WritingTask)
_Outcome = TypeVar("_Outcome")


class CausalEngine(Engine):
    def __init__(
        self,
        model: PreTrainedModel,
        encoder: PromptTokenizer,
        limits: Limits,
        ends: Collection[int],
    ) -> None:
        super().__init__(model, tokens_per_pass(model.device))
        self._encoder = encoder
        self._limits = limits
        self._ends = ends
        self._said_why_plain = False

    def _answer(self, requests: Mapping[str, Request]) -> Iterator[Mapping[str, Reply]]:
        to_score = {key: r for key, r in requests.items() if isinstance(r, LikelihoodRequest)}
        # One at a time, so that each is stored as soon as it has been read.
        for key in [key for key, request in to_score.items() if request.rolling]:
            yield from self._score({key: to_score.pop(key)})
        yield from self._score(to_score)
        yield from self._write(
            {k: r for k, r in requests.items() if isinstance(r, GenerationRequest)}
        )

    def _score(self, requests: Mapping[str, LikelihoodRequest]) -> Iterator[Mapping[str, Reply]]:
        limits = self._limits
        made = {k: spans_to_score(self._encoder, k, r, limits.window) for k, r in requests.items()}
        yield {key: each for key, each in made.items() if isinstance(each, TooLong)}
        spans = {key: each for key, each in made.items() if not isinstance(each, TooLong)}

        def packed(some: Sequence[Span]) -> Iterator[dict[Span, Likelihood]]:
            cut = packs(some, self._max_tokens, limits.slots)
            return run_packs(self._model, cut, limits.sliding)

        def plain(some: Sequence[Span]) -> Iterator[dict[Span, Likelihood]]:
            groups = by_shared_start(some, _WORTH_A_PASS) if limits.goes_on else [(some, 0)]
            for group, shared in groups:
                yield from run_plain(self._model, group, self._max_tokens, shared)

        batches = self._run([span for some in spans.values() for span in some], packed, plain)
        yield from gathered(spans, batches, lambda k, some: scored(requests[k], spans[k], some))

    def _write(self, requests: Mapping[str, GenerationRequest]) -> Iterator[Mapping[str, Reply]]:
        encoder, window = self._encoder, self._limits.window
        made = {k: task_to_write(encoder, k, r, window, self._ends) for k, r in requests.items()}
        yield {key: each for key, each in made.items() if isinstance(each, TooLong)}
        tasks = [each for each in made.values() if not isinstance(each, TooLong)]

        def packed(some: Sequence[WritingTask]) -> Iterator[Written]:
            slots = min(self._limits.slots, self._max_tokens * _SLOTS_PER_TOKEN)
            return write_packed(self._model, some, self._max_tokens, slots, self._limits.sliding)

        def plain(some: Sequence[WritingTask]) -> Iterator[Written]:
            rows = rows_for(self._max_tokens // 4) if self._limits.pads_on_the_left else 1
            return write_plain(self._model, some, rows)

        for outcomes in self._run(tasks, packed, plain):
            yield {task.key: reply for task, reply in outcomes.items()}

    def _run(
        self,
        work: Sequence[_Work],
        packed: Callable[[Sequence[_Work]], Iterator[Mapping[_Work, _Outcome]]],
        plain: Callable[[Sequence[_Work]], Iterator[Mapping[_Work, _Outcome]]],
    ) -> Iterator[Mapping[_Work, _Outcome | Failure]]:
        limits = self._limits
        short = [each for each in work if each.longest <= limits.short]
        long = [each for each in work if each.longest > limits.short]
        if (long or (short and not limits.slots)) and not self._said_why_plain:
            warn("Using plain batches, which are slower: {}.", limits.why_plain)
            self._said_why_plain = True
        # The long are never in one batch with the short, since a batch has one position encoding.
        for run, some in ((packed if limits.slots else plain, short), (plain, long)):
            yield from self._within_memory(run, some, attrgetter("longest"), doomed=0.9)
