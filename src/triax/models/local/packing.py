"""Cutting spans into packs, so that what they share is computed once and nothing is padded.

Sorted spans are a depth-first walk of their prefix tree. A pack is the next stretch of that walk.
Each of its tokens sees only its own ancestors, and these are either in the pack or on the path
from the root to where the pack starts. So that path is all that the key-value cache has to keep.

A slot is a place in the cache during one pass: first those kept from before, then the pack's own.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from triax.models.local.spans import Span, common_length


class Read(NamedTuple):
    """The output at `slot` predicts `target`, a scored token of `span`."""

    span: Span
    slot: int
    target: int


@dataclass
class Pack:
    kept: Sequence[int] = ()
    """The previous pack's slots that become this one's first."""
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    finished: list[Span] = field(default_factory=list)
    _branches: list[tuple[range, Sequence[int]]] = field(default_factory=list)

    @property
    def slots(self) -> int:
        return len(self.kept) + len(self.tokens)

    def add(self, tokens: list[int], ancestors: Sequence[int]) -> range:
        """Put `tokens` after the tokens in the slots `ancestors`, and return their slots."""
        slots = range(self.slots, self.slots + len(tokens))
        self.tokens += tokens
        self.positions += range(len(ancestors), len(ancestors) + len(tokens))
        self._branches.append((slots, list(ancestors)))
        return slots

    def visible(self) -> NDArray[np.bool_]:
        """For each of the pack's tokens, the slots that it attends to."""
        mask = np.zeros((len(self.tokens), self.slots), dtype=np.bool_)
        for slots, ancestors in self._branches:
            rows = mask[slots.start - len(self.kept) : slots.stop - len(self.kept)]
            rows[:, ancestors] = True
            rows[:, slots.start : slots.stop] = np.tri(len(slots), dtype=np.bool_)
        return mask


def packs(spans: Iterable[Span], max_tokens: int, max_slots: int) -> Iterator[Pack]:
    """To be run in order. No span's inputs may be longer than `max_slots`."""
    pack = Pack()
    previous = np.empty(0, dtype=np.int32)
    path: list[int] = []  # The slots of the tokens in `previous`.
    for span in sorted(spans, key=lambda span: span.tokens.tobytes()):
        del path[common_length(previous, span.inputs) :]
        unread = span.start - 1
        if unread < len(path) and path[unread] < len(pack.kept):
            del path[unread:]  # The cache holds no outputs, so these few are computed again.
        while True:
            pack.reads += (
                Read(span, path[at], int(span.tokens[at + 1])) for at in range(unread, len(path))
            )
            unread = max(unread, len(path))
            if len(path) == len(span.inputs):
                break
            if len(pack.tokens) == max_tokens or pack.slots == max_slots:
                yield pack
                pack, path = Pack(kept=path), list(range(len(path)))
            room = min(max_tokens - len(pack.tokens), max_slots - pack.slots)
            path += pack.add(span.inputs[len(path) : len(path) + room].tolist(), path)
        pack.finished.append(span)
        previous = span.inputs
    if pack.finished:
        yield pack
