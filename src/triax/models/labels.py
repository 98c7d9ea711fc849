"""Matching a classifier's labels to a question's options, by name and never by position."""

import re
from collections.abc import Sequence

from triax.core.text import folded

_SAME = (
    ("positive", "pos", "正面", "积极"),
    ("negative", "neg", "负面", "消极"),
    ("neutral", "neu", "中性"),
    ("true", "yes", "正确", "是"),
    ("false", "no", "错误", "否"),
    ("entailment", "entails", "entailed"),
    ("notentailment", "nonentailment", "notentailed"),
    ("contradiction", "contradictory"),
    ("equivalent", "paraphrase", "duplicate"),
    ("notequivalent", "notparaphrase", "notduplicate"),
)
_FIRST_NAME = {name: names[0] for names in _SAME for name in names}


def canonical(label: str) -> str:
    name = re.sub(r"[\s_]|(?<=[a-z])-", "", folded(label))
    return _FIRST_NAME.get(name, name)


def matched(labels: Sequence[str], options: Sequence[str]) -> list[list[int]] | None:
    """For each option, the places of the labels that stand for it. None if an option has none."""
    names = [canonical(label) for label in labels]
    places = []
    for option in map(canonical, options):
        others = ("neutral", "contradiction") if option == "notentailment" else ()
        places.append([at for at, name in enumerate(names) if name in (option, *others)])
    return places if all(places) else None
