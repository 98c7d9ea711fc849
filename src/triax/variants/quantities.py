"""Which numbers in a stem stand on their own, so that they can be written another way."""

import re
from collections.abc import Iterator

from triax.variants.item import Item

NUMBER = (
    r"(?<![\d.,A-Za-z])(?P<number>(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,11}|0)(?:\.\d{1,9})?)"
)

_LINK = r"[-–—－~～/／:：×xX*、,，或和与及至到]|及以[上下]|\b(?:to|or|and|by|through)\b"
_PART_OF_MORE_BEFORE = re.compile(
    rf"(?:[\d%][^\d\s，,。；;、]{{0,3}}\s?(?:[-–—－~～/／:：×xX*至到]|\bto\b)"
    rf"|\d\s?(?:{_LINK})|\d,? (?:and|or))\s?$"
    r"|[第^/．φΦ∅Ø#№$£€¥±点分之十百千万亿几数]\s?$|[-–—－+]$|\d[^\d\s，,。；;：:、]{1,2}$|\d\s$"
)
_PART_OF_MORE_AFTER = re.compile(
    r"\s?(?:[-–—－~～/／:：×xX*至到]{1,2}|to\b)\s?\d"
    r"|\s?[/／·•⋅.]\s?[A-Za-z一-鿿(℃°]{1,3}(?![a-z])(?<!\. [A-Z])"
    r"|[\d²³^多余几半每⁻]|-[A-Za-z\d]|\s(?:per|squared|cubed|an? (?:second|minute|hour))\b|\s\d"
    r"|\s(?:[a-zA-Z]|mol|min|kg|cm|km)(?:[-−⁻–^/]|\b(?<!a))"
)
_REACH = 16


def standing_alone(item: Item, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """Not in a range, a list that shares a unit, a compound unit, a formula or a name."""
    stem = item.stem
    for found in pattern.finditer(stem):
        start, end = found.span()
        if (
            item.protected.allows(start, end, quantities=True)
            and not _PART_OF_MORE_BEFORE.search(stem[max(0, start - _REACH) : start])
            and not _PART_OF_MORE_AFTER.match(stem, end)
        ):
            yield found
