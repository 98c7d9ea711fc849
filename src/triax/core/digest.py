"""Stable hashes, for the keys of replies and for everything that is drawn at random."""

import hashlib
import json


def digest(*parts: object) -> str:
    """32 hex digits that depend only on the JSON values given.

    Sorting by `digest(seed, purpose, id)` is a shuffle in which no item's place in the order
    depends on which other items there are.
    """
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:32]
