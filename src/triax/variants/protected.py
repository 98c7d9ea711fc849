"""The parts of a text that no relation edits."""

import re

from triax.core.units import UNIT

# A repeat is bounded, or else cannot fail, so that a mark which is never closed costs little.
_VERBATIM = re.compile(
    r"""```[\s\S]{0,5000}?(?:```|\Z) | `[^`\n]{1,200}`
    | \$\$[\s\S]{1,2000}?\$\$ | \$(?![\d,.]{1,20}(?:[ ]+[a-z]{2}|[,.][ ]))[^$\n]{1,500}\$
    | \\[(\[][\s\S]{1,2000}?\\[)\]] | \\begin\{[\s\S]{1,2000}?\\end\{\w{1,20}\*?\}
    | \\[A-Za-z]{1,20}(?:\{[^{}]{0,200}\}){0,3}
    | (?:https?://|www\.)[!-~]{1,2000}
    | “[^”]*+”? | ‘[^’]{0,500}’ | 「[^」]*+」? | 『[^』]{0,500}』
    | 《[^》]{0,200}》 | 〈[^〉]{0,200}〉 | ["＂][^"＂]*+["＂]?
    | (?<![A-Za-z\d])'(?:[^'\n]|(?<=[a-z])'(?=[a-z])){1,300}'(?![A-Za-z\d])
    | [_＿]{1,200} | [(（\[【]\s{0,20}[)）\]】]
    | [①-⑳⑴-⒛Ⅰ-ⅿ] | [(（](?:\d{1,2}|[A-Za-z]|[ivxIVX]{1,4})[)）]
    | (?<![A-Za-z\d])(?:[A-Za-z]|[IVX]{1,4})[、.．)）]
    """,
    re.VERBOSE,
)
_CODE = re.compile(
    r"```|←|==|\+\+|&&|\b(?:def|class) \w+[(:]|\b(?:print|printf|len|range)\(|[;{}][ \t]*\n"
    r"|\bSELECT\b.{1,200}\bFROM\b|#include|\b(?:int|float|char|void) \w+ ?[=;(\[]"
)
_SIGN = r"[=+*^<>|~×÷·±−≈≠≤≥→↔⇌∧∨⊃≡√∑∫＝＋＜＞]"
_TERM = r"[A-Za-z\d_.α-ωΑ-Ω₀-₉⁰-⁹²³¹'′,(){}\[\]（）/%-]"
_FORMULA = re.compile(
    rf"(?<!{_TERM}){_TERM}{{0,60}}+(?:[ ]?{_SIGN}{{1,3}}[ ]?{_TERM}{{0,60}}+){{1,60}}"
)
# A model number, a chemical formula, an abbreviation, a variable or a file's name.
_IDENTIFIER = re.compile(
    r"""(?<![A-Za-z\d])(?:
        [A-Z]{2,5}(?:/[TZ])?[ ]?\d[\d.\-—–]{0,20}
      | (?:[A-Za-zα-ωΑ-Ω]{1,30}-?[\d₀-₉_(]|[A-Za-z]{1,30}[A-Z]|[a-z]{1,30}\.[a-z])
        [A-Za-z\d₀-₉_().\-/]{0,60}
      | (?<![\d'’])(?<!\d[ ])[B-HJ-Zb-zα-ωΑ-Ω](?![A-Za-z])
    )""",
    re.VERBOSE,
)
_QUANTITY = re.compile(rf"\d[\d,.]{{0,30}}(?:[万亿])?(?:[ ]?(?:{UNIT})(?![A-Za-z]))?")
_LOGIC = re.compile(
    "[不未无非没否勿莫禁除仅只最]|至[少多]|错误|正确|[大小高低多少]于|超过|以[上内外]|(?<=[\\da-zA-Z及])以下"
    r"|(?i:\b(?:not?|never|none|neither|nor|cannot|without|except|unless|only|least|most|more|less"
    r"|fewer|greater|higher|lower|larger|smaller|than|false|true|(?:in)?correct|wrong|\w+n['’]t)\b)"
)


class Protected:
    def __init__(self, text: str) -> None:
        self.is_code = bool(_CODE.search(text))
        self._always = bytearray([self.is_code]) * len(text)
        self._quantities = bytearray(len(text))
        self._abbreviations = bytearray(len(text))
        for pattern in (_VERBATIM, _FORMULA, _LOGIC):
            _mark(self._always, pattern, text)
        _mark(self._quantities, _QUANTITY, text)
        for found in _IDENTIFIER.finditer(text):
            if not self._quantities[found.start()]:  # The MPa of 2 MPa is a unit.
                marks = self._abbreviations if found[0].isalpha() else self._always
                marks[found.start() : found.end()] = b"\1" * len(found[0])

    def allows(
        self, start: int, end: int, *, quantities: bool = False, abbreviations: bool = False
    ) -> bool:
        """Whether this span may be edited. Some relations are there to edit those two sorts."""
        return (
            1 not in self._always[start:end]
            and (quantities or 1 not in self._quantities[start:end])
            and (abbreviations or 1 not in self._abbreviations[start:end])
        )


def _mark(marks: bytearray, pattern: re.Pattern[str], text: str) -> None:
    for found in pattern.finditer(text):
        marks[found.start() : found.end()] = b"\1" * len(found[0])
