"""A question's options, whether they come in columns, in one cell, in a list or in a mapping."""

import ast
import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import TypeAlias

from triax.core.messages import listed, msg
from triax.core.questions import LABELS
from triax.core.text import folded, narrow
from triax.readers.tables import Dated

Options: TypeAlias = dict[str, str]
"""Texts in order, by the key that the file gives each, or else by label."""

_TEXT_FIELDS = (
    *("text", "content", "title", "option", "optionText", "option_text", "choice", "answer"),
    *("answerText", "answer_text", "body", "name", "内容", "选项", "value", "label"),
)
_KEY_FIELDS = ("label", "key", "letter", "id", "value")

# From the surest way of marking an option to the loosest. `{}` is its letter.
_MARKS = (
    r"\*+ ?{}(?:[.、:)]|(?![A-Za-z]))\**",
    r"(?m:^) *\(?{}(?:[.、:)]| )",
    r"\({}\)",
    r"(?<![A-Za-z]){}\.(?![A-Z]\.)",
    r"(?<![A-Za-z(]){}[:)]",
    r"(?:^|(?<=[\s|;,。$#])){}[.、:)]",
    r"(?:^|(?<=[\s|;])){}(?:[.、:)-]|(?= ?[一-鿿]))",
    r"(?<![A-Za-z、]){}[.、:]",
)
_LABELLED = [re.compile(rf"(?i)\(?{label}[.、:)] ?(?=\S)") for label in LABELS]


def options_of(value: object) -> Options:
    """Raises ValueError with what is wrong."""
    if isinstance(value, Dated):
        raise ValueError(dated(msg("the options"), value))
    if isinstance(value, str):
        value = _in_one_cell(value)
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        value = dict(zip(value.get("label") or LABELS, value["text"], strict=False))
    if isinstance(value, list):
        value = _keyed(value)
    if not (value and isinstance(value, dict)):
        return {}
    texts = list(value.values())
    return _checked([(key, texts[at]) for key, at in _in_order(tuple(map(str, value)))])


@lru_cache(maxsize=256)
def _in_order(names: tuple[str, ...]) -> tuple[tuple[str, int], ...]:
    """Each option's key, and its place among `names`."""
    pairs = [(folded(name).upper().strip("().、"), at) for at, name in enumerate(names)]
    keys = {key for key, _ in pairs}
    if keys <= set(LABELS) and keys not in ({"T", "F"}, {"Y", "N"}):
        pairs.sort()
        if [key for key, _ in pairs] != list(LABELS[: len(pairs)]):
            raise ValueError(
                msg("its options are {}, with a gap", listed((key for key, _ in pairs)))
            )
    return tuple(pairs)


def options_in_stem(text: str) -> tuple[str, Options]:
    """A stem that ends with its options, apart from them."""
    for mark in _MARKS:
        starts = list(re.finditer(mark.replace("{}", "A"), narrow(text)))
        if starts and (found := _marked(text[starts[-1].start() :], mark)):
            return text[: starts[-1].start()].strip(), options_of(found)
    return text, {}


def texts_listed_in(cell: str) -> list[str]:
    """Those of a cell such as `['oil', 'air']`."""
    found = _literal(cell) if re.match(r"\[\s*['\"]", cell) else None
    return [str(text).strip() for text in found] if isinstance(found, list) else []


def _checked(pairs: list[tuple[str, object]]) -> Options:
    texts = [_option_text(text, label) for label, (_, text) in zip(LABELS, pairs, strict=False)]
    while texts and not texts[-1]:
        texts.pop()
    if "" in texts:
        raise ValueError(msg("option {} is empty, but a later one is not", LABELS[texts.index("")]))
    marks = (mark.match(narrow(text)) for mark, text in zip(_LABELLED, texts, strict=False))
    if len(labelled := list(takewhile(bool, marks))) == len(texts) > 1:
        texts = [text[mark.end() :] for text, mark in zip(texts, labelled, strict=True) if mark]
    return {key: text for (key, _), text in zip(pairs, texts, strict=False)}


def _option_text(value: object, label: str) -> str:
    if isinstance(value, (list, dict)):
        raise ValueError(msg("option {} must be one text, not a list or an object", label))
    if isinstance(value, Dated):
        raise ValueError(dated(msg("option {}", label), value))
    return "" if value is None else str(value).strip()


def dated(what: str, text: str) -> str:
    return msg(
        "{} is stored as the date or time {}. Format the cell as text, and type it again",
        what,
        text,
    )


def _keyed(items: list[object]) -> dict[object, object]:
    if len(items) > len(LABELS):
        raise ValueError(msg("it has {} options, and the limit is {}", len(items), len(LABELS)))
    records = [item for item in items if isinstance(item, dict)]
    text = next((f for f in _TEXT_FIELDS if records and all(f in r for r in records)), None)
    if text is None or len(records) < len(items):
        return dict(zip(LABELS, items, strict=False))
    key = next((f for f in _KEY_FIELDS if f != text and all(f in r for r in records)), None)
    keys = [str(record[key]) for record in records] if key else LABELS
    keys = keys if len(set(keys)) == len(keys) else LABELS
    return {key: record[text] for key, record in zip(keys, records, strict=False)}


def _in_one_cell(text: str) -> object:
    text = text.strip()
    if not text:
        return None
    if text[0] in "[{" and (literal := _literal(text)) is not None:
        return literal
    for mark in _MARKS:
        if found := _marked(text, mark):
            return found
    for separator in ("\n", "||", "|", "；", ";"):
        if separator in text:
            return [part for part in text.split(separator) if part.strip()]
    raise ValueError(
        msg("its options cannot be told apart. Write them as A. ... B. ..., or in columns")
    )


def _marked(text: str, mark: str) -> list[object] | None:
    searched = narrow(text)
    marks: list[re.Match[str]] = []
    for label in LABELS:
        pattern = re.compile(mark.replace("{}", label))
        found = pattern.search(searched, marks[-1].end()) if marks else pattern.match(searched)
        if found is None:
            break
        marks.append(found)
    if len(marks) < 2:
        return None
    ends = [*(following.start() for _, following in pairwise(marks)), len(text)]
    parts = [text[found.end() : end] for found, end in zip(marks, ends, strict=True)]
    # An option marked in another way would be swallowed by the one before it.
    for label, part in zip(LABELS[1:], parts, strict=False):
        if re.search(rf"[\s|;*]\(?[{label}-{chr(min(ord(label) + 1, 90))}][.、:)]", narrow(part)):
            return None
    if mark in _MARKS[3:] and re.search(rf"\s{LABELS[len(marks) % 26]}[一-鿿]", narrow(parts[-1])):
        return None
    # A closing bar separates options, unless it is the second of |x|.
    return [
        re.sub(r"(?:[\s;；,，#*]|\|{2}|\${2,3};?){1,9}$|^([^|]*)\|$", r"\1", part.strip()).strip()
        for part in parts
    ]


def _literal(text: str) -> object:
    """A list or mapping as JSON or Python writes it, with its numbers as they were typed."""

    def typed(node: ast.expr) -> object:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        return ast.get_source_segment(text, node)

    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return None
    if isinstance(tree, ast.List):
        return [typed(item) for item in tree.elts[: len(LABELS) + 1]]
    if isinstance(tree, ast.Dict) and len(tree.keys) <= len(LABELS):
        return {typed(k): typed(v) for k, v in zip(tree.keys, tree.values, strict=True) if k}
    return None
