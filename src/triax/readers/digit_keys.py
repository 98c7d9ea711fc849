"""Keys that are digits under statements. Some banks write true as 1, and others as 0."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, Self

from triax.core.messages import msg
from triax.core.text import narrow
from triax.readers.choice_keys import KeyStyle
from triax.readers.draft import Draft

_DIGITS = ("0", "1", "2")
_ASKS_A_NUMBER = re.compile(
    r"(?i)\b(?:how|what|which)\b[^?]{0,200}\?"
    r"|^(?:how|what|find|give|calculate|compute|solve|evaluate)\b"
    r"|多少|[第有是为]几|几[个次根种位条]|^求|[,。]求|^计算|__|\( *\)[^.。 ]|[为是于有]\( *\)"
    r"|[=是为][ ?:]{0,3}$|^[^a-z一-鿿]*$"
)
_TOO_MANY_FOR_CHANCE = 8


class DigitKey(NamedTuple):
    """What a row whose key is a bare number shows of how such keys are meant."""

    declared: str | None
    digit: str
    """Empty for a number that is no verdict in any bank."""
    asks_a_number: bool
    has_full_stop: bool

    @classmethod
    def of(cls, draft: Draft) -> Self | None:
        if draft.options or len(draft.answer) != 1:
            return None
        if not (key := draft.answer[0].removesuffix(".0")).isdecimal():
            return None
        stem, digit = narrow(draft.texts["question"]), key if key in _DIGITS else ""
        asks = bool(_ASKS_A_NUMBER.search(stem))
        return cls(draft.declared, digit, asks, stem.endswith((".", "。")))


def verdicts(
    keys: Counter[DigitKey], true_digit: str | None, style: KeyStyle
) -> Callable[[Draft], Draft | ValueError]:
    """Where the digits may be verdicts: as verdicts if `true_digit` says which, or else refused."""
    unstated = Counter({key: count for key, count in keys.items() if key.declared is None})
    doubtful = [key for key in keys if key.declared == "boolean" and key.digit]
    # Alone, a true/false question's 1 is true. Beside keys that are positions it may be either.
    if not true_digit and style.first_index is None and _digits(doubtful) <= {"0", "1"}:
        doubtful = []
    if true_digit or _are_statements(unstated):
        doubtful += [key for key in unstated if key.digit]
    if not doubtful or true_digit == "none":
        return lambda draft: draft
    digits = ("1", "2") if _digits(doubtful) & {"0", "2"} == {"2"} else ("0", "1")
    refusal = ValueError(
        msg(
            "the keys under statements are only {0} and {1}. Say which means true with --columns "
            "true={0} or true={1}, or that they are numbers with true=none",
            *digits,
        )
    )

    def settled(draft: Draft) -> Draft | ValueError:
        if (key := DigitKey.of(draft)) is None or key not in doubtful:
            return draft
        if not true_digit:
            return refusal
        if key.digit not in digits:
            return draft
        return replace(draft, declared="boolean", answer=[str(key.digit == true_digit)])

    return settled


def _digits(keys: Iterable[DigitKey]) -> set[str]:
    return {key.digit for key in keys}


def _are_statements(keys: Counter[DigitKey]) -> bool:
    rows, said = keys.total(), sum(keys[key] for key in keys if not key.asks_a_number)
    # One mistyped key among many does not make them numbers.
    two = max(sum(keys[k] for k in keys if k.digit in pair) for pair in (_DIGITS[:2], _DIGITS[1:]))
    is_enough = rows > 1 or any(key.has_full_stop for key in keys)
    are_said = 2 * said > rows or rows >= _TOO_MANY_FOR_CHANCE
    return is_enough and two >= 0.9 * rows and are_said
