"""What a causal model is to read for a request, if that fits in its window."""

from collections.abc import Collection, Sequence

from triax.core.requests import GenerationRequest, LikelihoodRequest, Likelihoods, Reply, TooLong
from triax.models.local.decoding import WritingTask
from triax.models.local.spans import Likelihood, Span, as_reply
from triax.models.local.tokenizing import PromptTokenizer


def spans_to_score(
    encoder: PromptTokenizer, key: str, request: LikelihoodRequest, window: int
) -> list[Span] | TooLong:
    if request.rolling:
        return encoder.windows(key, request.continuations[0], window)
    spans = encoder.spans(key, request)
    longest = max(span.longest for span in spans)
    return TooLong(tokens=longest, window=window) if longest > window else spans


def scored(
    request: LikelihoodRequest, spans: Sequence[Span], likelihoods: Sequence[Likelihood]
) -> Reply:
    made = as_reply(likelihoods, spans[0].start)
    if not (request.rolling and isinstance(made, Likelihoods)):
        return made
    tokens = sum(len(span.tokens) - span.start for span in spans)
    return Likelihoods(logprobs=(sum(made.logprobs),), prompt_tokens=tokens)


def task_to_write(
    encoder: PromptTokenizer,
    key: str,
    request: GenerationRequest,
    window: int,
    ends: Collection[int],
) -> WritingTask | TooLong:
    tokens = encoder.prompt(request)
    # The budget gives way to the prompt, but not so far that no answer could fit.
    needed = len(tokens) + min(request.max_tokens, max(window // 4, 1)) - 1
    if needed > window:
        return TooLong(tokens=needed, window=window)
    budget = min(request.max_tokens, window - len(tokens) + 1)
    return WritingTask(key, request, tokens, budget, ends, encoder.decode, encoder.opened(request))
