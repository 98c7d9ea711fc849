"""Stable hashes, for the keys of replies and for everything that is drawn at random."""

import hashlib
import json
from collections.abc import Iterable
from typing import TypeVar

_T = TypeVar("_T")
_as_json = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def digest(*parts: object) -> str:
    """32 hex digits that depend only on the JSON values given.

    Sorting by `digest(seed, purpose, id)` is a shuffle in which no item's place in the order
    depends on which other items there are.
    """
    return hashlib.sha256(_as_json(parts).encode("ascii")).hexdigest()[:32]


def digest_of_list(items: Iterable[object]) -> str:
    """`digest(list(items))`, with only one of them in memory at a time."""
    running = hashlib.sha256(b"[[")
    for number, item in enumerate(items):
        running.update(b"," * (number > 0) + _as_json(item).encode("ascii"))
    running.update(b"]]")
    return running.hexdigest()[:32]


def shuffled(things: Iterable[_T], *seed: object) -> list[_T]:
    """In an order that depends only on `seed` and on how many there are."""
    items = list(things)
    if len(items) < 2:
        return items
    ranks = hashlib.shake_256(digest(*seed).encode()).digest(8 * len(items))
    return [items[n] for n in sorted(range(len(items)), key=lambda n: ranks[8 * n : 8 * n + 8])]
