"""Forms of a text in which differences that carry no meaning are gone."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

_NUMBERING = re.compile(
    r"[(（]\d{1,2}[)）]|[①-⑩]|(?:^|(?<=[\s;；]))\d{1,2}(?:[):]|[、.](?!\d))|第.空[:：]?"
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: " ", 0xA0: " "}


def narrow(text: str) -> str:
    """Full-width letters, digits and marks as ASCII. NFKC would also turn 10² into 102."""
    return text.translate(_NARROW)


def folded(text: str) -> str:
    """A name or keyword, whatever its case, width and outer spaces."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def squeezed(text: str) -> str:
    return "".join(folded(text).split())


def numbering_as(separator: str, text: str) -> str:
    """With `separator` for each of (1), ①, 1、 and the like, which number the words for blanks."""
    return _NUMBERING.sub(separator, text)


def simplified(text: str) -> str:
    return _converter("t2s")(text)


def traditional(text: str) -> str:
    """Only the characters change: 软件 is 軟件, and not Taiwan's word 軟體."""
    return _converter("s2t")(text)


@cache
def _converter(direction: str) -> Callable[[str], str]:
    from opencc import OpenCC  # Slow to load, and only Chinese variants need it.

    convert: Callable[[str], str] = OpenCC(direction).convert
    return convert


def well_formed(text: str) -> str:
    """Without half surrogate pairs, which JSON allows and UTF-8 does not."""
    return text.encode("utf-8", "replace").decode()


def likely_tokens(text: str) -> int:
    """With no tokenizer at hand: a token is about four bytes, of English or of Chinese."""
    return -(-len(text.encode("utf-8", "replace")) // 4)
