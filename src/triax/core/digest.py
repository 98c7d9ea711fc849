"""Stable hashes, for the keys of replies and for everything that is drawn at random."""

import hashlib
import json
from collections.abc import Iterable
from typing import TypeVar

_T = TypeVar("_T")


def digest(*parts: object) -> str:
    """32 hex digits that depend only on the JSON values given.

    Sorting by `digest(seed, purpose, id)` is a shuffle in which no item's place in the order
    depends on which other items there are.
    """
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:32]


def shuffled(things: Iterable[_T], *seed: object) -> list[_T]:
    """In an order that depends only on `seed` and on how many there are."""
    items = list(things)
    if len(items) < 2:
        return items
    ranks = hashlib.shake_256(digest(*seed).encode()).digest(8 * len(items))
    return [items[n] for n in sorted(range(len(items)), key=lambda n: ranks[8 * n : 8 * n + 8])]
