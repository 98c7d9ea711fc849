"""The two ways to put spans through a model. Both give the same numbers."""

import copy
import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import cast

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache, PreTrainedModel

from triax.models.local.cache import keep, new_cache
from triax.models.local.hardware import rows_at_once
from triax.models.local.masks import Sliding, masking
from triax.models.local.packing import Pack
from triax.models.local.spans import Likelihood, Span, Tokens


def run_packs(
    model: PreTrainedModel, packs: Iterable[Pack], sliding: Sliding | None = None
) -> Iterator[dict[Span, Likelihood]]:
    """After each pack, the spans that it finished."""
    cache = new_cache()
    so_far: defaultdict[Span, list[Likelihood]] = defaultdict(list)
    for pack in packs:
        logits = pack_logits(model, pack, cache, [read.slot for read in pack.reads], sliding)
        likelihoods = _likelihoods(logits, [read.target for read in pack.reads])
        for read, likelihood in zip(pack.reads, likelihoods, strict=True):
            so_far[read.span].append(likelihood)
        yield {span: _total(so_far.pop(span)) for span in pack.finished}


def run_plain(
    model: PreTrainedModel, spans: Sequence[Span], max_tokens: int, shared: int = 0
) -> Iterator[dict[Span, Likelihood]]:
    """After each padded batch, its spans. Their first `shared` tokens are read only once."""
    start = _read(model, spans[0].tokens[:shared]) if shared else None
    longest: defaultdict[str, int] = defaultdict(int)
    # Each row has a copy of the shared cache, which takes far less memory than reading it would.
    for span in spans:
        longest[span.key] = max(longest[span.key], span.longest - shared * 7 // 8)
    batch: list[Span] = []
    inputs: set[bytes] = set()
    # By length, for little padding; but a request's spans stay together, so it is stored early.
    for span in sorted(spans, key=lambda span: (longest[span.key], span.key)):
        own = span.inputs.tobytes()
        if batch and own not in inputs and (len(inputs) + 1) * longest[span.key] > max_tokens:
            yield _run_batch(model, batch, shared, start)
            batch, inputs = [], set()
        batch.append(span)
        inputs.add(own)
    if batch:
        yield _run_batch(model, batch, shared, start)


@torch.inference_mode()
def pack_logits(
    model: PreTrainedModel,
    pack: Pack,
    cache: DynamicCache,
    slots: Sequence[int],
    sliding: Sliding | None,
) -> Iterator[torch.Tensor]:
    """One pass, whose rows of logits come in blocks. `cache` is from `new_cache`."""
    device = model.device
    keep(cache, pack.kept)
    with masking(model, pack, sliding) as mask:
        logits = _logits(
            model,
            [(0, slot - len(pack.kept)) for slot in slots],
            input_ids=torch.tensor([pack.tokens], device=device),
            position_ids=torch.tensor([pack.positions], device=device),
            attention_mask=mask,
            cache=cache,
            use_cache=True,
        )
    if cache.get_seq_length() != pack.slots:
        raise RuntimeError("the model does not keep its keys and values in the cache")
    return logits


@torch.inference_mode()
def _read(model: PreTrainedModel, tokens: Tokens) -> DynamicCache:
    """Into the kind of cache that the model would make for itself, with any recurrent state."""
    cache = DynamicCache(config=model.config)
    ids, _ = padded([tokens], model.device)
    _logits(model, [(0, len(tokens) - 1)], input_ids=ids, cache=cache, use_cache=True)
    return cache


@torch.inference_mode()
def _run_batch(
    model: PreTrainedModel, spans: Sequence[Span], shared: int, start: DynamicCache | None
) -> dict[Span, Likelihood]:
    # One-token options of one prompt have the same inputs, and share a row.
    inputs = {span.inputs.tobytes(): span.inputs for span in spans}
    row_of = {content: row for row, content in enumerate(inputs)}
    # Padding on the right comes after all that is scored, so no causal model can see it.
    ids, mask = padded(inputs.values(), model.device)
    going_on = {}
    if start is not None:
        going_on["cache"] = cache = copy.deepcopy(start)
        # A copy for each row, as for beams.
        cache.reorder_cache(cast("torch.LongTensor", ids.new_zeros(len(ids))))
    logits = _logits(
        model,
        [
            (row_of[span.inputs.tobytes()], at - shared)
            for span in spans
            for at in range(span.start - 1, span.longest)
        ],
        input_ids=ids[:, shared:],
        attention_mask=mask,
        use_cache=bool(going_on),
        **going_on,
    )
    targets = [span.tokens[span.start :].tolist() for span in spans]
    likelihoods = _likelihoods(logits, chain.from_iterable(targets))
    return {
        span: _total([next(likelihoods) for _ in some])
        for span, some in zip(spans, targets, strict=True)
    }


def padded(
    rows: Iterable[Sequence[int] | Tokens], device: torch.device, side: str = "right"
) -> tuple[torch.Tensor, torch.Tensor]:
    """A batch, and its attention mask."""
    ids = [torch.tensor(row, dtype=torch.long) for row in rows]
    batch = partial(pad_sequence, batch_first=True, padding_side=side)
    return batch(ids).to(device), batch([torch.ones_like(row) for row in ids]).to(device)


def _logits(
    model: PreTrainedModel, places: Sequence[tuple[int, int]], **inputs: object
) -> Iterator[torch.Tensor]:
    """For the token after each (row, column), in blocks. No others are computed."""
    # Not tensors: accelerate would move them to the first device, and they are used on the last.
    rows, columns = np.array(places, dtype=np.int64).reshape(-1, 2).T
    if "logits_to_keep" in inspect.signature(model.forward).parameters:
        inputs["logits_to_keep"], columns = np.unique(columns, return_inverse=True)
    logits: torch.Tensor = model(**inputs).logits
    step = rows_at_once(logits)
    return (logits[rows[n : n + step], columns[n : n + step]] for n in range(0, len(rows), step))


def _likelihoods(blocks: Iterable[torch.Tensor], targets: Iterable[int]) -> Iterator[Likelihood]:
    targets = iter(targets)
    for logits in blocks:
        wanted = torch.tensor(list(islice(targets, len(logits))), device=logits.device)
        # In half precision, options a few hundredths apart would round to a tie.
        logprobs = logits.log_softmax(dim=-1, dtype=torch.float32).gather(1, wanted[:, None])
        greedy = logits.argmax(dim=-1) == wanted
        yield from map(Likelihood, logprobs[:, 0].tolist(), greedy.tolist())


def _total(tokens: Sequence[Likelihood]) -> Likelihood:
    return Likelihood(sum(t.logprob for t in tokens), all(t.greedy for t in tokens))
