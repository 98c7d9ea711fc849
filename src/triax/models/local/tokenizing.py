"""A request -> tokens."""

from collections.abc import Sequence

import numpy as np
from tokenizers.models import BPE
from transformers import PreTrainedTokenizerBase

from triax.core.messages import msg, warn
from triax.core.requests import LikelihoodRequest, Request
from triax.extraction.reasoning import left_open
from triax.models.local.chat import ChatTemplate
from triax.models.local.spans import Span, Tokens, common_length

NO_VOCABULARY = msg("its tokenizer is missing or has no vocabulary")
_MOST_UNKNOWN = 0.2
_TAIL_CHARACTERS, _IN_STEP = 96, 8


class UnknownTokens:
    """Says once that a tokenizer cannot read the questions, as T5's cannot read Chinese."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase) -> None:
        unknown = tokenizer.unk_token_id
        self._unknown = None if unknown == tokenizer.eos_token_id else unknown

    def notice(self, tokens: Sequence[int]) -> None:
        if self._unknown is not None and tokens.count(self._unknown) > _MOST_UNKNOWN * len(tokens):
            warn(
                "Much of a question is unknown to the model's tokenizer, so its scores may mean "
                "little. Choose a model made for the questions' language."
            )
            self._unknown = None


class PromptTokenizer:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, thinking: str | None = None) -> None:
        self._tokenizer, self._chat = tokenizer, ChatTemplate(tokenizer, thinking)
        # Keep what the tokenizer puts before a text, such as BOS, but not what it puts after.
        [bare] = self._ids(["Answer: A"], literal=True)
        if not bare:
            raise ValueError(NO_VOCABULARY)
        dressed: list[int] = tokenizer.encode("Answer: A")
        self.opening = dressed[: dressed.index(bare[0])]
        self._special = [t.content for t in tokenizer.added_tokens_decoder.values() if t.special]
        # Its choice of tokens is local. Unigram's can turn on the rounding of a sum from far back.
        backend = getattr(tokenizer, "backend_tokenizer", None)
        self._is_bpe = backend is not None and isinstance(backend.model, BPE)

    def text(self, request: Request) -> str:
        return self._chat.text(request) if request.chat else request.prompt

    def opened(self, request: Request) -> str:
        """The marker of the reasoning block that a reply starts in, if its template opens one."""
        markers = left_open(self.text(request)) if request.chat else None
        return markers.opens if markers else ""

    def prompt(self, request: Request) -> Tokens:
        return self._encode(request, [self.text(request)])[0]

    def spans(self, key: str, request: LikelihoodRequest) -> list[Span]:
        """Each text has the tokens that it would have if it were tokenised whole.

        Tokens can cross the join, so all continuations are scored from the first place where any
        of them leaves the prompt's own tokens. Space at a plain prompt's end goes with them.
        """
        alone, joined = self._continued(request)
        start = min(common_length(alone, tokens[:-1]) for tokens in joined)
        if start == 0:
            # The first token needs something to follow.
            joined = [np.insert(tokens, 0, self._first_token()) for tokens in joined]
        return [Span(key, tokens, max(start, 1)) for tokens in joined]

    def windows(self, key: str, document: str, window: int) -> list[Span]:
        """Every token is scored once, `window` at a time. The last of these looks further back."""
        [ids] = self._ids([document], literal=True)
        tokens = np.array([self._first_token(), *ids], dtype=np.int32)
        spans = []
        for start in range(1, len(tokens), window):
            end = min(start + window, len(tokens))
            first = max(0, end - window - 1)
            spans.append(Span(key, tokens[first:end], start - first))
        return spans

    def decode(self, tokens: Sequence[int]) -> str:
        # Special tokens stay, since some models mark their reasoning with them.
        return str(self._tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False))

    def _continued(self, request: LikelihoodRequest) -> tuple[Tokens, list[Tokens]]:
        """The prompt's tokens, alone and with each continuation.

        Only its tail is tokenised again for each. That is joined on at a run of tokens which
        neither the cut nor any continuation has changed. If there is none, all are done whole.
        """
        prompt = self.text(request)
        bare = prompt if request.chat else prompt.rstrip()
        if self._is_bpe and (cut := len(bare) - _TAIL_CHARACTERS) > 0:
            ends = [prompt[cut:] + end for end in request.continuations]
            alone, tail, *joined = self._encode(request, [bare, bare[cut:], *ends])
            first = len(tail) - common_length(alone[::-1], tail[::-1])
            last = min(common_length(tail, tokens) for tokens in joined)
            if last - first >= _IN_STEP:
                start = alone[: len(alone) - len(tail) + last]
                return alone, [np.concatenate([start, tokens[last:]]) for tokens in joined]
        wholes = [prompt + end for end in request.continuations]
        alone, *joined = self._encode(request, [bare, *wholes])
        return alone, joined

    def _first_token(self) -> int:
        bos, eos = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id
        return int(eos if bos is None else bos)

    def _encode(self, request: Request, texts: list[str]) -> list[Tokens]:
        """A question that mentions <|endoftext|> is still text. A template writes its own BOS."""
        contents = [turn["content"] for turn in request.messages] if request.chat else []
        if not request.chat:
            ids = [self.opening + each for each in self._ids(texts, literal=True)]
        elif risky := [each for each in contents if any(token in each for token in self._special)]:
            ids = [self._with_literals(text, risky) for text in texts]
        else:
            ids = self._ids(texts, literal=False)
        return [np.array(each, dtype=np.int32) for each in ids]

    def _with_literals(self, text: str, literals: Sequence[str]) -> list[int]:
        ids = []
        for literal in literals:
            before, found, text = text.partition(literal)
            ids += self._ids([before], literal=False)[0] + self._ids([found], literal=True)[0]
        return ids + self._ids([text], literal=False)[0]

    def _ids(self, texts: list[str], *, literal: bool) -> list[list[int]]:
        ids: list[list[int]] = self._tokenizer(
            texts,
            add_special_tokens=False,
            split_special_tokens=literal,
            return_attention_mask=False,
            verbose=False,
        )["input_ids"]
        return ids
