"""Writing replies, token by token, for many prompts at once."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby

import torch
from transformers import (
    GenerationConfig,
    LogitsProcessorList,
    PreTrainedModel,
    StoppingCriteriaList,
)

from triax.core.batches import batches
from triax.core.requests import Failure, Generation
from triax.models.local.cache import new_cache
from triax.models.local.decoding import Writer, WritingTask
from triax.models.local.masks import Sliding
from triax.models.local.packing import Pack
from triax.models.local.passes import pack_logits, padded
from triax.models.local.spans import common_length

# A pass may hold one row for this many tokens of its budget.
_TOKENS_PER_ROW = 16

Written = dict[WritingTask, Generation | Failure]


@dataclass
class _Sequence:
    writer: Writer
    unread: list[int]
    """Tokens that the model has yet to read: the rest of the prompt, and then its own last."""
    path: list[int] = field(default_factory=list)
    """The slots of those that it has read."""


def write_packed(
    model: PreTrainedModel,
    tasks: Sequence[WritingTask],
    max_tokens: int,
    max_slots: int,
    sliding: Sliding | None,
) -> Iterator[Written]:
    """All rows share one cache, in which a prefix is kept once.

    Each pass reads the next token of every row that is writing, and as much of the next prompts
    as fits. So a row that ends makes room for another at once.
    """
    cache = new_cache()
    waiting = deque(sorted(tasks, key=lambda task: task.tokens.tobytes()))
    rows: list[_Sequence] = []
    trunk: list[int] | None = []  # What the next prompt shares; None until that has been read.

    def has_room(pack: Pack, trunk: Sequence[int]) -> bool:
        """For the next prompt, even if every row writes all that it may."""
        if not (waiting and rows):
            return bool(waiting)
        promised = sum(row.writer.task.longest - len(row.path) for row in rows)
        needed = pack.slots + promised + waiting[0].longest - len(trunk)
        return len(rows) < rows_for(max_tokens) and needed <= max_slots

    while waiting or rows:
        pack = _keeping([*(row.path for row in rows), trunk or []])
        at = 0
        while len(pack.tokens) < max_tokens:
            if at == len(rows):
                if trunk is None or not has_room(pack, trunk):
                    break
                task = waiting.popleft()
                rows.append(_Sequence(Writer(task), task.tokens[len(trunk) :].tolist(), trunk))
                trunk = None
            row, room = rows[at], max_tokens - len(pack.tokens)
            row.path += pack.add(row.unread[:room], row.path)
            del row.unread[:room]
            at += 1
            if trunk is None and row is rows[-1] and not row.unread:
                following = waiting[0].tokens[:-1] if waiting else row.writer.task.tokens[:0]
                trunk = row.path[: common_length(row.writer.task.tokens, following)]
        ready = [row for row in rows[:at] if not row.unread]
        logits = pack_logits(model, pack, cache, [row.path[-1] for row in ready], sliding)
        for row, scores in zip(ready, chain.from_iterable(logits), strict=True):
            row.unread = [row.writer.choose(scores)]
        yield {row.writer.task: row.writer.reply for row in rows if row.writer.reply}
        rows = [row for row in rows if not row.writer.reply]


def write_plain(
    model: PreTrainedModel, tasks: Sequence[WritingTask], rows_at_once: int
) -> Iterator[Written]:
    """Left-padded batches through `generate`, which knows each architecture's own cache."""
    ordered = sorted(tasks, key=lambda task: len(task.tokens))
    # A row that has ended is still fed, so all must have room for as many tokens.
    for _, alike in groupby(ordered, key=lambda task: task.budget):
        for batch in batches(alike, rows_at_once):
            yield write_batch(model, batch)


def rows_for(max_tokens: int) -> int:
    return max(1, max_tokens // _TOKENS_PER_ROW)


def _keeping(paths: Sequence[list[int]]) -> Pack:
    """The next pack, with only the slots on these paths, which are renumbered to match."""
    kept = sorted({slot for path in paths for slot in path})
    number = {slot: at for at, slot in enumerate(kept)}
    for path in paths:
        path[:] = [number[slot] for slot in path]
    return Pack(kept=kept)


@torch.inference_mode()
def write_batch(
    model: PreTrainedModel, batch: Sequence[WritingTask], opening: Sequence[int] = ()
) -> Written:
    """`opening` is what the decoder of an encoder-decoder model reads first."""
    side, start = ("right", opening[0]) if opening else ("left", None)
    openings = torch.tensor([opening] * len(batch), device=model.device)
    inputs = {"decoder_input_ids": openings} if opening else {}
    writers = [Writer(task) for task in batch]

    def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        chosen = [0 if w.reply else w.choose(row) for w, row in zip(writers, scores, strict=True)]
        only = torch.tensor(chosen, device=scores.device)[:, None]
        return torch.full_like(scores, -torch.inf).scatter(1, only, 0)

    def have_ended(ids: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
        return torch.tensor([writer.reply is not None for writer in writers], device=ids.device)

    ids, mask = padded((task.tokens for task in batch), model.device, side)
    budget = max(task.budget for task in batch)
    model.generate(  # type: ignore[operator]
        input_ids=ids,
        attention_mask=mask,
        generation_config=GenerationConfig(
            max_new_tokens=budget, do_sample=False, decoder_start_token_id=start
        ),
        logits_processor=LogitsProcessorList([choose]),
        stopping_criteria=StoppingCriteriaList([have_ended]),
        **inputs,
    )
    return {writer.task: writer.reply for writer in writers if writer.reply}
