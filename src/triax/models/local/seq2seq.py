"""Encoder-decoder models: the prompt goes to the encoder, and the answer is the decoder's."""

import math
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedModel, PreTrainedTokenizerBase
from transformers.modeling_outputs import BaseModelOutput

from triax.core.requests import LikelihoodRequest, Likelihoods, Reply, Request, TooLong
from triax.models.local.batches import Batcher
from triax.models.local.generating import Written, write_batch
from triax.models.local.hardware import REQUESTS_AT_ONCE, tokens_per_pass
from triax.models.local.limits import encoder_window
from triax.models.local.spans import NOT_FINITE, Tokens
from triax.models.local.tokenizing import Encoder, UnknownTokens
from triax.models.local.writer import Assignment


@dataclass(frozen=True, eq=False)
class _Choice:
    key: str
    tokens: Tokens
    targets: list[list[int]]

    @property
    def size(self) -> int:
        """The decoder attends to the prompt once for each target."""
        return len(self.tokens) * max(1, len(self.targets) // 2) + sum(map(len, self.targets))


class Seq2SeqEngine:
    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        start: int,
        ends: Collection[int],
    ) -> None:
        self._model = model
        self._tokenizer = tokenizer
        self._encoder = Encoder(tokenizer)
        self._unknown = UnknownTokens(tokenizer)
        self._ends = ends
        self._window = encoder_window(model, tokenizer)
        self._batcher = Batcher(4 * tokens_per_pass(model.device))
        # As in training, where a target begins with what the tokenizer puts first, such as BOS.
        self._opening = [start, *self._encoder.opening]

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        stream, window = iter(requests), self._window
        room = window - len(self._opening) + 1
        while some := dict(islice(stream, REQUESTS_AT_ONCE)):
            choices, assignments, too_long = [], [], {}
            for key, request in some.items():
                tokens = self._prompt(request)
                if len(tokens) > window:
                    too_long[key] = TooLong(tokens=len(tokens), window=window)
                elif isinstance(request, LikelihoodRequest):
                    targets = [self._target(text) for text in request.continuations]
                    if (longest := max(map(len, targets))) > room:
                        too_long[key] = TooLong(tokens=longest, window=room)
                    else:
                        choices.append(_Choice(key, tokens, targets))
                else:
                    budget, decode = min(request.max_tokens, room), self._encoder.decode
                    assignments.append(Assignment(key, request, tokens, budget, self._ends, decode))
            if too_long:
                yield too_long
            for scored in self._batcher.run(choices, lambda each: each.size, self._score):
                yield {choice.key: reply for choice, reply in scored.items()}
            for written in self._batcher.run(assignments, lambda a: len(a.tokens), self._write):
                yield {assignment.key: reply for assignment, reply in written.items()}

    def _prompt(self, request: Request) -> Tokens:
        if request.chat:
            return self._encoder.prompt(request)
        tokens = self._tokenizer.encode(request.prompt, split_special_tokens=True, verbose=False)
        self._unknown.notice(tokens)
        return np.array(tokens, dtype=np.int32)

    def _target(self, text: str) -> list[int]:
        """The answer begins a text of its own, so no space comes before it."""
        tokens: list[int] = self._tokenizer.encode(
            text.lstrip(), add_special_tokens=False, split_special_tokens=True, verbose=False
        )
        return tokens or sorted(self._ends)[:1]

    def _write(self, batch: Sequence[Assignment]) -> Written:
        return write_batch(self._model, batch, self._opening)

    @torch.inference_mode()
    def _score(self, batch: Sequence[_Choice]) -> dict[_Choice, Reply]:
        started = time.perf_counter()
        ids, mask = self._padded([choice.tokens.tolist() for choice in batch])
        encoded = self._model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        # One-token options of one prompt have the same inputs, and share a row.
        rows: dict[tuple[int, tuple[int, ...]], int] = {}
        for at, choice in enumerate(batch):
            for target in choice.targets:
                rows.setdefault((at, tuple(target[:-1])), len(rows))
        prompts = [at for at, _ in rows]
        logits = self._model(
            encoder_outputs=BaseModelOutput(last_hidden_state=encoded[prompts]),
            attention_mask=mask[prompts],
            decoder_input_ids=self._padded([[*self._opening, *read] for _, read in rows])[0],
            use_cache=False,
        ).logits[:, len(self._opening) - 1 :]
        scores = [
            [_likelihood(logits[rows[at, tuple(t[:-1])]], t) for t in choice.targets]
            for at, choice in enumerate(batch)
        ]
        seconds = time.perf_counter() - started
        replies: dict[_Choice, Reply] = {}
        for choice, scored in zip(batch, scores, strict=True):
            logprobs, greedy = zip(*scored, strict=True)
            reply = Likelihoods(
                logprobs=logprobs, greedy=greedy, prompt_tokens=len(choice.tokens), seconds=seconds
            )
            replies[choice] = reply if all(map(math.isfinite, logprobs)) else NOT_FINITE
        return replies

    def _padded(self, rows: Sequence[Sequence[int]]) -> tuple[torch.Tensor, torch.Tensor]:
        ids = [torch.tensor(row, dtype=torch.long, device=self._model.device) for row in rows]
        mask = [torch.ones_like(row) for row in ids]
        return pad_sequence(ids, batch_first=True), pad_sequence(mask, batch_first=True)


def _likelihood(logits: torch.Tensor, target: list[int]) -> tuple[float, bool]:
    logprobs = logits[: len(target)].log_softmax(dim=-1, dtype=torch.float32)
    total = logprobs[range(len(target)), target].sum().item()
    return total, logprobs.argmax(dim=-1).tolist() == target
