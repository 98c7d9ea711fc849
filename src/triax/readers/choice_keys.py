"""Which options a row's answer names: by letter, by their text, or by position."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

from triax.core.messages import joined, msg
from triax.core.questions import LABELS
from triax.core.text import folded, squeezed
from triax.readers.options import Options

_BETWEEN = re.compile(r"[\s,;、/|&+.。()\[\]【】'\"和与]|\band\b|选项")
_PREFIX = re.compile(
    r"[\[【(]?(?:(?:正确|标准|参考)?答案[是为]?|选择?(?!项)"
    r"|(?:the )?(?:correct )?(?:answer|ans|option|choice)"
    r"(?: is)?)[\]】)]?[ :_-]{0,3}(?=.)"
)
_WHOLE = re.compile(r"\d+\.0")
_PIECES = re.compile(r"[;；|\n、,，]")
_LETTER_AND_TEXT = re.compile(r"\(?([a-z])[.、:) ] ?(.+)", re.DOTALL)


class KeyForm(NamedTuple):
    """What a key shows of its table's style."""

    options: int
    letters: bool
    by_text: bool
    numbers: tuple[int, ...]


@dataclass(frozen=True)
class Key:
    """Every way in which one row's answer can be read. Each is a list of labels, or empty."""

    typed: str
    options: Options
    letters: list[str]
    by_text: list[str]
    numbers: list[int]

    @property
    def form(self) -> KeyForm:
        return KeyForm(len(self.options), bool(self.letters), bool(self.by_text), (*self.numbers,))

    @classmethod
    def of(cls, parts: Sequence[str], options: Options) -> Self:
        """`parts` has one text, unless the file gives a list."""
        texts = list(options.values())
        # A table with an empty key has its others saved as 2.0.
        if not set(parts) & set(texts):
            parts = [part[:-2] if _WHOLE.fullmatch(part) else part for part in parts]
        if len(parts) >= len(options) > 1 and set(parts) <= {"true", "false"}:
            parts = [label for label, part in zip(LABELS, parts, strict=False) if part == "true"]
        typed = ", ".join(parts)
        letters, numbers, both = _as_typed(typed, tuple(options))
        if both and both[1].upper() in _by_text([both[2]], texts):
            letters = (both[1].upper(),)
        by_text = _by_text(parts, texts)
        if not by_text and len(pieces := _PIECES.split(typed)) > 1:
            by_text = _by_text(pieces, texts)
        return cls(typed, options, list(letters), by_text, list(numbers))


@lru_cache(maxsize=256)
def _as_typed(
    typed: str, names: tuple[str, ...]
) -> tuple[tuple[str, ...], tuple[int, ...], re.Match[str] | None]:
    """As letters, as numbers, and as a letter with a text. `names` are the options' own."""
    labels, bare = LABELS[: len(names)], folded(typed)
    bare = bare[prefix.end() :] if (prefix := _PREFIX.match(bare)) else bare
    tokens = _BETWEEN.sub(" ", bare).upper().split()
    letters = list("".join(tokens))
    if span := re.fullmatch(r"([a-z]) ?[-~] ?([a-z])", bare):
        letters = [label for label in LABELS if span[1] <= label.lower() <= span[2]]
    elif tokens and set(tokens) <= set(names):
        letters = [labels[names.index(token)] for token in tokens]
    is_small = all(re.fullmatch("[0-9]{1,2}", token) for token in tokens)
    numbers = [int(token) for token in tokens] if is_small and "." not in typed else []
    are_labels = set(letters) <= set(labels) and len(set(letters)) == len(letters)
    return (
        tuple(letters) if are_labels else (),
        tuple(numbers) if max(numbers, default=0) <= len(names) else (),
        _LETTER_AND_TEXT.fullmatch(bare),
    )


@dataclass(frozen=True)
class KeyStyle:
    """How a whole table gives its answers, which settles those that could be read two ways."""

    letters_only: bool
    first_index: int | None
    numbers_are_text: bool
    why: str | None
    """How the table settled where its positions count from."""

    @classmethod
    def of(cls, keys: Counter[KeyForm], answer_index: str | None) -> Self:
        # Columns such as option1 do not show that the keys count from 1, if one of them is 0.
        from_zero = any(key.numbers == (0,) and not (key.letters or key.by_text) for key in keys)
        others = [key for key in keys if not key.letters or (from_zero and key.numbers)]
        letters_only = not any(key.by_text for key in others)
        if answer_index:
            first = None if answer_index == "none" else int(answer_index)
            return cls(letters_only, first, first is None, None)
        texts = sum(keys[key] for key in others if key.by_text and not key.numbers)
        positions = sum(keys[key] for key in others if key.numbers and not key.by_text)
        has_zero = any(0 in key.numbers for key in others)
        has_last = any(key.options in key.numbers for key in others)
        are_most = 2 * sum(keys[key] for key in others) > keys.total()
        # One stray number among letters or texts is a mistake, and settles nothing.
        if positions > texts and has_zero != has_last and are_most:
            why = msg(
                "Answers are read as positions from {}, since {}. --answer-index overrules that.",
                int(has_last),
                msg("one is 0") if has_zero else msg("one is the number of its options"),
            )
            return cls(letters_only, int(has_last), False, why)
        return cls(letters_only, None, texts > positions, None)

    def labels(self, key: Key, *, several: bool) -> list[str]:
        """`several` if the row is known to be multi-select. Raises ValueError."""
        span = f"A-{LABELS[len(key.options) - 1]}"
        if key.letters and key.by_text not in ([], key.letters) and not several:
            if len(key.letters) > 1:
                return key.by_text  # Such as the blood group AB.
            if not self.letters_only:
                raise ValueError(
                    msg(
                        "the answer {!r} is a letter and also the text of option {}. Give every "
                        "answer in the file as a letter",
                        key.typed,
                        key.by_text[0],
                    )
                )
        if key.letters and not (key.numbers and self.first_index == 0):
            return key.letters
        if key.numbers and self.first_index is not None:
            places = [number - self.first_index for number in key.numbers]
            if all(0 <= place < len(key.options) for place in places):
                return [LABELS[place] for place in places]
        elif key.numbers and not self.numbers_are_text:
            raise ValueError(
                msg(
                    "the answer {} could be a position counted from 0 or from 1{}. Say which with "
                    "--answer-index 0, 1 or none, or give letters",
                    key.typed,
                    msg(", or the text of an option") if key.by_text else "",
                )
            )
        elif len(key.by_text) > 1 and list(key.options.values()).count(key.typed) > 1:
            both = joined(key.by_text, msg(" and "))
            raise ValueError(msg("the answer is the text of {}. Give its letter", both))
        elif key.by_text:
            return key.by_text
        raise ValueError(msg("the answer is {}, but the options are {}", key.typed[:40], span))


def _by_text(parts: Sequence[str], texts: Sequence[str]) -> list[str]:
    found = []
    loosely = list(map(squeezed, texts[: len(LABELS)]))
    for part in filter(None, map(str.strip, parts)):
        # Case can carry meaning (mW, MW), so it is ignored only when nothing matches exactly.
        exact = [label for label, text in zip(LABELS, texts, strict=False) if text == part]
        if not exact and loosely.count(plain := squeezed(part)) != 1:
            return []
        found += exact or [LABELS[loosely.index(plain)]]
    return found
