"""Reading a row's answer: a letter, an option's text, or true or false."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from triax.core.questions import LABELS
from triax.readers.rows import folded

TRUTH = dict.fromkeys(("true", "t", "yes", "对", "正确", "√"), True) | dict.fromkeys(
    ("false", "f", "no", "错", "错误", "×"), False
)

_LETTER = re.compile(r"\(?([a-z])[.)、]?")
_SMALL_NUMBER = re.compile(r"[0-9]{1,2}")


@dataclass(frozen=True)
class AnswerStyle:
    """How a whole file gives its answers, which settles those that could be read two ways."""

    mostly_letters: bool
    """Every answer is a label, or could not be read at all."""
    maybe_positions: bool
    """Every answer that is not a label could be an option's position."""

    @classmethod
    def of(cls, rows: Iterable[tuple[str, Sequence[str]]]) -> Self:
        """From the answer and the options of each row that has options."""
        others = [(answer, choices) for answer, choices in rows if not _label(answer, choices)]
        return cls(
            mostly_letters=not any(_labels_with_text(*row) for row in others),
            maybe_positions=all(_is_position(*row) for row in others),
        )

    def label(self, answer: str, choices: Sequence[str]) -> str:
        """The label of the right option. Raises ValueError with what is wrong."""
        options = f"A-{LABELS[len(choices) - 1]}"
        label, by_text = _label(answer, choices), _labels_with_text(answer, choices)
        if label and (self.mostly_letters or by_text in ([], [label])):
            return label
        if label:
            raise ValueError(
                f"the answer {answer!r} is a letter and also the text of option {by_text[0]}. "
                "Give every answer in the file as a letter"
            )
        if _is_position(answer, choices) and (self.maybe_positions or not by_text):
            raise ValueError(
                f"the answer {answer} could be a position counted from 0 or from 1. "
                f"Give its letter, {options}"
            )
        if len(by_text) > 1:
            raise ValueError(f"the answer is the text of {' and '.join(by_text)}. Give its letter")
        if not by_text:
            raise ValueError(
                f"the answer is {answer[:40]!r}, but the options are {options}. "
                "Give one letter, or one option's text"
            )
        return by_text[0]


def _label(answer: str, choices: Sequence[str]) -> str | None:
    match = _LETTER.fullmatch(folded(answer))
    return match[1].upper() if match and match[1].upper() in LABELS[: len(choices)] else None


def _labels_with_text(answer: str, choices: Sequence[str]) -> list[str]:
    # Case can carry meaning (mW, MW), so it is ignored only when nothing matches exactly.
    options = list(zip(LABELS, choices, strict=False))
    return [label for label, text in options if text == answer] or [
        label for label, text in options if text.casefold() == answer.casefold()
    ]


def _is_position(answer: str, choices: Sequence[str]) -> bool:
    return bool(_SMALL_NUMBER.fullmatch(answer)) and int(answer) <= len(choices)
