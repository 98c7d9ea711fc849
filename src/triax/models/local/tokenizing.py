"""A request -> a span of tokens for each of its continuations."""

import numpy as np
from transformers import PreTrainedTokenizerBase

from triax.core.requests import LikelihoodRequest
from triax.models.local.spans import Span, common_length


class SpanMaker:
    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        self._tokenizer = tokenizer
        # Keep what the tokenizer puts before a text, such as BOS, but not what it puts after.
        [bare] = self._encode(["Answer: A"])
        if not bare:
            raise ValueError("its tokenizer is missing or has no vocabulary")
        dressed: list[int] = tokenizer.encode("Answer: A")
        self._opening = dressed[: dressed.index(bare[0])]

    def spans(self, key: str, request: LikelihoodRequest) -> list[Span]:
        """Each text is tokenised whole, as the model would meet it.

        Tokens can cross the join, so all continuations are scored from the first place where any
        of them leaves the prompt's own tokens. Space at the prompt's end goes with them.
        """
        prompt = request.prompt
        texts = [prompt.rstrip(), *(prompt + ending for ending in request.continuations)]
        alone, *joined = (
            np.array(self._opening + ids, dtype=np.int32) for ids in self._encode(texts)
        )
        start = min(common_length(alone, tokens[:-1]) for tokens in joined)
        if start == 0:
            # The first token needs something to follow.
            bos, eos = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id
            joined = [np.insert(tokens, 0, eos if bos is None else bos) for tokens in joined]
        return [Span(key, tokens, max(start, 1)) for tokens in joined]

    def _encode(self, texts: list[str]) -> list[list[int]]:
        # `split_special_tokens`: a question that mentions <|endoftext|> is still text.
        ids: list[list[int]] = self._tokenizer(
            texts,
            add_special_tokens=False,
            split_special_tokens=True,
            return_attention_mask=False,
            verbose=False,
        )["input_ids"]
        return ids
