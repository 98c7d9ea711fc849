"""Attention for a pack on a CPU, which pays neither for hidden slots nor for copies of the cache.

The slots that all of a pack's tokens see are read in place, with no mask. For the rest, tokens go
in blocks, and each block reads only the slots that it sees. The two results are then weighed
together by their softmax denominators.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from triax.models.local.private_apis import flash_attention

_BLOCK_SIZES = (1, 4, 16, 32, 64, 128)
# Gathering a slot for a block takes about as long as attending to it from this many tokens.
_GATHERING = 8
_UNUSUAL = ("softcap", "position_bias", "s_aux", "dropout")
_USUAL = ALL_ATTENTION_FUNCTIONS["sdpa"]


class _Blocks:
    def __init__(self, visible: NDArray[np.bool_], mask: torch.Tensor) -> None:
        self.mask = mask
        # Short of the pack's own slots, so that every token has one left for its block.
        self.shared = int(np.append(visible[:, : -len(visible)].all(axis=0), False).argmin())
        rest = visible[:, self.shared :]
        self.size = min(_BLOCK_SIZES, key=lambda size: _cost(rest, size))
        blocks = _in_blocks(rest, self.size)
        seen = blocks.any(axis=1)
        slots = np.argsort(~seen, axis=1, kind="stable")[:, : seen.sum(axis=1).max()]
        sees = torch.from_numpy(np.take_along_axis(blocks, slots[:, None], axis=2))
        self.slots = torch.from_numpy(slots + self.shared)
        hidden = torch.where(sees, 0, torch.finfo(mask.dtype).min).to(mask.dtype)[:, None]
        self._hidden = cache(partial(hidden.repeat_interleave, dim=2))

    def attend(
        self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float | None
    ) -> torch.Tensor:
        (_, heads, tokens, width), (count, _) = query.shape, self.slots.shape
        groups = key.shape[1]
        fold = heads // groups
        # Heads that share their keys are folded into rows, so that no key is repeated.
        rows = query.new_empty(groups, count * self.size, fold, width)
        rows[:, :tokens] = query.reshape(groups, fold, tokens, width).transpose(1, 2)
        rows[:, tokens:] = 0
        blocks, keys, values = (
            each.view(groups, count, -1, width).transpose(0, 1)
            for each in (rows, *(e[0].index_select(1, self.slots.flatten()) for e in (key, value)))
        )
        own = flash_attention(blocks, keys, values, attn_mask=self._hidden(fold), scale=scale)
        output, own_mass = (each.transpose(0, 1).flatten(1, 2) for each in own)
        if self.shared:
            seen = (each[:, :, : self.shared] for each in (key, value))
            common, mass = flash_attention(rows.view(1, groups, -1, width), *seen, scale=scale)
            output.lerp_(common[0], torch.sigmoid(mass[0] - own_mass)[..., None].to(query.dtype))
        by_token = output.unflatten(1, (-1, fold))[:, :tokens].transpose(0, 1)
        return by_token.reshape(1, tokens, heads, width)  # type: ignore[no-any-return]


_CURRENT: ContextVar[tuple[_Blocks, ...]] = ContextVar("blocks", default=())


@contextmanager
def by_blocks(visible: NDArray[np.bool_], mask: torch.Tensor) -> Iterator[None]:
    """For the layers that are handed `mask` unchanged, and ask for nothing but plain attention."""
    if not (mask.is_cpu and flash_attention):
        yield
        return
    token = _CURRENT.set((*_CURRENT.get(), _Blocks(visible, mask)))
    ALL_ATTENTION_FUNCTIONS["sdpa"] = _attention
    try:
        yield
    finally:
        ALL_ATTENTION_FUNCTIONS["sdpa"] = _USUAL
        _CURRENT.reset(token)


def _attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *more: Any,
    **settings: Any,
) -> Any:
    blocks = next((each for each in _CURRENT.get() if each.mask is attention_mask), None)
    unusual = (settings.get(name) for name in _UNUSUAL)
    if (
        blocks is None
        or more
        or key.shape != value.shape
        or any(isinstance(each, torch.Tensor) or each for each in unusual)
    ):
        return _USUAL(module, query, key, value, attention_mask, *more, **settings)
    return blocks.attend(query, key, value, settings.get("scaling")).contiguous(), None


def _in_blocks(visible: NDArray[np.bool_], size: int) -> NDArray[np.bool_]:
    padded = np.pad(visible, ((0, -len(visible) % size), (0, 0)), mode="edge")
    return padded.reshape(-1, size, visible.shape[1])


def _cost(visible: NDArray[np.bool_], size: int) -> int:
    blocks = _in_blocks(visible, size)
    return int(len(blocks) * blocks.any(axis=1).sum(axis=1).max() * (size + _GATHERING))
