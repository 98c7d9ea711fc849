"""The two ways to put spans through a model. Both give the same numbers."""

import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache, PreTrainedModel

from triax.models.local.packing import Pack
from triax.models.local.spans import Likelihood, Span


def run_packs(model: PreTrainedModel, packs: Iterable[Pack]) -> Iterator[dict[Span, Likelihood]]:
    """After each pack, the spans that it finished."""
    # Given no configuration, the cache keeps every slot, also in layers with a sliding window.
    cache = DynamicCache()
    so_far: defaultdict[Span, list[Likelihood]] = defaultdict(list)
    for pack in packs:
        for read, likelihood in zip(pack.reads, _run_pack(model, pack, cache), strict=True):
            so_far[read.span].append(likelihood)
        yield {span: _total(so_far.pop(span)) for span in pack.finished}


def run_plain(
    model: PreTrainedModel, spans: Sequence[Span], max_tokens: int
) -> Iterator[dict[Span, Likelihood]]:
    """After each padded batch, its spans."""
    longest: defaultdict[str, int] = defaultdict(int)
    for span in spans:
        longest[span.key] = max(longest[span.key], len(span.inputs))
    batch: list[Span] = []
    inputs: set[bytes] = set()
    # By length, for little padding; but a request's spans stay together, so it is stored early.
    for span in sorted(spans, key=lambda span: (longest[span.key], span.key)):
        own = span.inputs.tobytes()
        if batch and own not in inputs and (len(inputs) + 1) * longest[span.key] > max_tokens:
            yield _run_batch(model, batch)
            batch, inputs = [], set()
        batch.append(span)
        inputs.add(own)
    if batch:
        yield _run_batch(model, batch)


@torch.inference_mode()
def _run_pack(model: PreTrainedModel, pack: Pack, cache: DynamicCache) -> list[Likelihood]:
    device = model.device
    kept = torch.tensor(pack.kept, dtype=torch.long, device=device)
    layer: Any
    for layer in cache.layers:
        if layer.is_initialized:
            layer.keys = layer.keys.index_select(-2, kept)
            layer.values = layer.values.index_select(-2, kept)
    hidden = ~torch.from_numpy(pack.visible()).to(device)
    mask = torch.zeros(hidden.shape, dtype=model.dtype, device=device)
    mask.masked_fill_(hidden, torch.finfo(model.dtype).min)
    likelihoods = _forward(
        model,
        [(0, read.slot - len(pack.kept), read.target) for read in pack.reads],
        input_ids=torch.tensor([pack.tokens], device=device),
        position_ids=torch.tensor([pack.positions], device=device),
        attention_mask=mask[None, None],
        cache=cache,
        use_cache=True,
    )
    if cache.get_seq_length() != pack.slots:
        raise RuntimeError("the model does not keep its keys and values in the cache")
    return likelihoods


@torch.inference_mode()
def _run_batch(model: PreTrainedModel, spans: Sequence[Span]) -> dict[Span, Likelihood]:
    # One-token options of one prompt have the same inputs, and share a row.
    inputs = {span.inputs.tobytes(): torch.tensor(span.inputs, dtype=torch.long) for span in spans}
    row_of = {content: row for row, content in enumerate(inputs)}
    rows = list(inputs.values())
    reads = [
        (row_of[span.inputs.tobytes()], at - 1, int(span.tokens[at]))
        for span in spans
        for at in range(span.start, len(span.tokens))
    ]
    # Padding on the right comes after all that is scored, so no causal model can see it.
    mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True)
    likelihoods = iter(
        _forward(
            model,
            reads,
            input_ids=pad_sequence(rows, batch_first=True).to(model.device),
            attention_mask=mask.to(model.device),
            use_cache=False,
        )
    )
    return {span: _total([next(likelihoods) for _ in span.tokens[span.start :]]) for span in spans}


def _forward(
    model: PreTrainedModel, reads: Sequence[tuple[int, int, int]], **inputs: object
) -> list[Likelihood]:
    """One pass. For each (row, column, target), how likely the target is after that place."""
    table = torch.tensor(reads, dtype=torch.long, device=model.device).reshape(-1, 3)
    rows, columns, targets = table.unbind(dim=1)
    if "logits_to_keep" in inspect.signature(model.forward).parameters:
        inputs["logits_to_keep"], columns = torch.unique(columns, return_inverse=True)
    # In half precision, options a few hundredths apart would round to a tie.
    logits = model(**inputs).logits.float()
    logprobs = logits[rows, columns, targets] - logits.logsumexp(dim=-1)[rows, columns]
    greedy = logits.argmax(dim=-1)[rows, columns] == targets
    return list(map(Likelihood, logprobs.tolist(), greedy.tolist()))


def _total(tokens: Sequence[Likelihood]) -> Likelihood:
    return Likelihood(sum(t.logprob for t in tokens), all(t.greedy for t in tokens))
