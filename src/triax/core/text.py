"""Forms of a text in which differences that carry no meaning are gone."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

_NUMBERING = re.compile(
    r"[(（]\d{1,2}[)）]|[①-⑩]|(?:^|(?<=[\s;；]))\d{1,2}(?:\)|[、.:](?!\d))|第.空[:：]?"
)
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0x3000: " ", 0xA0: " "}
_POWER = re.compile("(?<![⁰¹²³⁴-⁹⁺⁻])(?=[⁰¹²³⁴-⁹⁺⁻])")
# Those of m² and Ca²⁺ are typed without a caret as often as with one.
_NEEDLESS_CARET = re.compile(r"(?<=m)\^(?=[23])|(?<=[^\W\d])\^(?=\d?[-+](?![\w(]))")
_AFTER_A_WHOLE = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
# Symbols that the case of one letter tells from another unit: mW and MW, Mg and mg, Gb and GB.
_CASED_UNIT = re.compile(
    r"(?<![A-Za-z])(m(?:[WVAΩJNHFT]|Wh|VA|Pa|Hz)|Mg|[MGT]b(?:ps)?)(?![A-Za-z])"
)
_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def narrow(text: str) -> str:
    """Full-width letters, digits and marks as ASCII. NFKC would also turn 10² into 102."""
    return text if text.isascii() else text.translate(_NARROW)


def folded(text: str) -> str:
    """A name or keyword, whatever its case, width and outer spaces."""
    return _compatible(text).strip().casefold()


def squeezed(text: str) -> str:
    """Without case and spaces, but for those that tell quantities apart: mW, MW; 1 1/2, 11/2."""
    text = " ".join(_compatible(text).split())
    if len(parts := _CASED_UNIT.split(text)) == 1:
        text = text.casefold()
    else:
        text = "".join(part if at % 2 else part.casefold() for at, part in enumerate(parts))
    return _SPACE.sub("", text) if " " in text else text


def _compatible(text: str) -> str:
    """NFKC, but 10² is 10^2 and 1½ is 1 1/2."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _AFTER_A_WHOLE.sub(" ", _POWER.sub("^", text)))
        text = text.replace("⁄", "/").replace("−", "-")
    return _NEEDLESS_CARET.sub("", text) if "^" in text else text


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
