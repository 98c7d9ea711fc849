"""Requests -> vLLM's sequences of tokens -> replies. vLLM never sees a text."""

import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

from triax.core.errors import StoppedError, TriaxError
from triax.core.requests import (
    Answered,
    GenerationRequest,
    LikelihoodRequest,
    Reply,
    Request,
    TooLong,
)
from triax.models.local.decoding import Writer, WritingTask
from triax.models.local.preparing import scored, spans_to_score, task_to_write
from triax.models.local.spans import NOT_FINITE, Likelihood, Span, Tokens
from triax.models.local.tokenizing import PromptTokenizer
from triax.models.vllm.starting import cause_of

_MOST_TOKEN_IDS = 256  # Of which vLLM gives the probabilities in one place.
_HOTTEST = 2


class _Sequence(NamedTuple):
    key: str
    tokens: Tokens
    parameters: Mapping[str, Any]
    """For `SamplingParams`."""
    read: Callable[[Any], Reply | None]
    """Takes each of its outputs, and gives the reply once that is whole."""


class VllmEngine:
    def __init__(self, core: Any, encoder: PromptTokenizer, ends: Collection[int]) -> None:
        self._core, self._encoder, self._ends = core, encoder, ends
        # vLLM counts the last token too, which is predicted and never read.
        self._window: int = core.vllm_config.model_config.max_model_len - 1
        self._most: int = core.vllm_config.scheduler_config.max_num_seqs
        self._ids = map(str, count())

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        """Only as many are at work as vLLM runs at once, so none spends its time in a queue."""
        waiting = (each for key, request in requests for each in self._sequences(key, request))
        at_work: dict[str, _Sequence] = {}
        try:
            while True:
                replies: dict[str, Reply] = {}
                while len(at_work) + len(replies) < self._most and (made := next(waiting, None)):
                    if isinstance(made, _Sequence):
                        at_work[self._add(made)] = made
                    else:
                        replies |= made
                if not (at_work or replies):
                    return
                if at_work:
                    replies |= self._step(at_work)
                if replies:
                    yield replies
        finally:
            if at_work:
                self._core.abort_request(list(at_work))

    def _sequences(self, key: str, request: Request) -> Sequence[_Sequence | dict[str, Reply]]:
        if isinstance(request, GenerationRequest):
            task = task_to_write(self._encoder, key, request, self._window, self._ends)
            return [{key: task} if isinstance(task, TooLong) else _writing(task)]
        spans = spans_to_score(self._encoder, key, request, self._window)
        return [{key: spans}] if isinstance(spans, TooLong) else _scoring(key, request, spans)

    def _add(self, sequence: _Sequence) -> str:
        from vllm.sampling_params import RequestOutputKind, SamplingParams

        prompt = {"type": "token", "prompt_token_ids": sequence.tokens.tolist()}
        with _stopping_on_faults():
            parameters = SamplingParams(
                **sequence.parameters,
                detokenize=False,
                ignore_eos=True,
                output_kind=RequestOutputKind.DELTA,
            )
            self._core.add_request(id := next(self._ids), prompt, parameters)
        return id

    def _step(self, at_work: dict[str, _Sequence]) -> dict[str, Reply]:
        replies, stopped = {}, []
        with _stopping_on_faults():
            outputs = self._core.step()
        for output in outputs:
            sequence = at_work[output.request_id]
            reason = output.outputs[0].finish_reason
            if reason not in (None, "stop", "length"):  # What it has written is then no answer.
                raise StoppedError("vLLM has stopped. {}", f"finish_reason: {reason}.")
            if reply := sequence.read(output):
                replies[sequence.key] = reply
            if reply or reason:
                del at_work[output.request_id]
            if reply and not reason:
                stopped.append(output.request_id)
        if stopped:
            self._core.abort_request(stopped)
        return replies


def _writing(task: WritingTask) -> _Sequence:
    """Stop strings are looked for here, since vLLM would also stop inside reasoning."""
    if (temperature := task.request.temperature) > _HOTTEST:
        raise TriaxError("With vLLM, --temperature takes a number from 0 to {}.", _HOTTEST)
    writer = Writer(task)

    def read(output: Any) -> Reply | None:
        [written] = output.outputs
        for token, chances in zip(written.token_ids, written.logprobs, strict=True):
            if not math.isfinite(chances[token].logprob):
                return NOT_FINITE
            writer.take(token)
            if writer.reply:
                break
        return writer.reply

    parameters = {
        "max_tokens": task.budget,
        "temperature": temperature,
        "seed": task.seed if temperature else None,
        "stop_token_ids": list(task.ends),
        "logprobs": 0,  # Only that of the chosen token.
    }
    return _Sequence(task.key, task.tokens, parameters, read)


def _scoring(key: str, request: LikelihoodRequest, spans: Sequence[Span]) -> list[_Sequence]:
    """Spans that differ only in their last token, as labels do, are one sequence.

    vLLM gives the probabilities of just the tokens that are named, over the whole vocabulary.
    """
    known: dict[Span, Likelihood] = {}
    started = time.perf_counter()

    def sequence(alike: Sequence[Span]) -> _Sequence:
        inputs, start = alike[0].inputs, alike[0].start

        def read(output: Any) -> Reply | None:
            [written] = output.outputs
            before = [output.prompt_logprobs[at][inputs[at]] for at in range(start, len(inputs))]
            logprob, greedy = sum(t.logprob for t in before), all(t.rank == 1 for t in before)
            for span in alike:
                last = int(span.tokens[-1])
                known[span] = Likelihood(
                    logprob + written.logprobs[0][last].logprob,
                    greedy and last == written.token_ids[0],
                )
            if len(known) < len(spans):
                return None
            reply = scored(request, spans, [known[span] for span in spans])
            took = {"seconds": time.perf_counter() - started}
            return reply.model_copy(update=took) if isinstance(reply, Answered) else reply

        lasts = sorted({int(span.tokens[-1]) for span in alike})
        parameters = {"max_tokens": 1, "temperature": 0, "logprob_token_ids": lasts}
        if len(inputs) > start:
            parameters |= {
                "prompt_logprobs": 0,
                "prompt_logprob_start": start - 1,
                "skip_reading_prefix_cache": False,
            }
        return _Sequence(key, inputs, parameters, read)

    groups: dict[tuple[bytes, int], list[Span]] = {}
    for span in spans:
        groups.setdefault((span.inputs.tobytes(), span.start), []).append(span)
    return [
        sequence(group[at : at + _MOST_TOKEN_IDS])
        for group in groups.values()
        for at in range(0, len(group), _MOST_TOKEN_IDS)
    ]


@contextmanager
def _stopping_on_faults() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise StoppedError("vLLM has stopped. {}", cause_of(error)) from error
