"""Whether a question needs a picture. Models are shown only text, so such a one is not asked."""

import re
from collections.abc import Iterable, Mapping

from triax.core.messages import msg
from triax.core.text import folded, narrow

NEEDS_A_PICTURE = msg("it needs a picture")
PLACEHOLDER = "\ufffc"
"""Unicode's stand-in for an object. A reader puts it where its format holds a picture."""
COLUMN = "picture"
"""Its `yes` or `no` overrules the text."""

_FILE = r"\.(?:png|jpe?g|gif|bmp|svg|webp|tiff?|[ew]mf)\b"
_EMBEDDED = re.compile(
    rf"(?i){PLACEHOLDER}|<img\b[^<>]{{0,200}}\bsrc|<image ?\d*>|!\[[^\]]{{0,200}}\]\(|\[img\]"
    r"|\\includegraphics|data:image/|DISPIMG\(|[\[【](?:图片?|image|picture) ?\d*[\]】]"
    rf"|[\[【{{][^\s\[【{{]{{1,200}}{_FILE}[\]】}}]|https?://\S{{1,200}}{_FILE}"
)
_MARKUP = re.compile(rf"[{PLACEHOLDER}<\[【{{\\:(]")  # Each of those has one of these.
_WORDS = "figure|diagram|picture|image|graph|illustration|photo(?:graph)?|drawing|schematic|sketch"
_WORD = f"(?:{_WORDS})"
_TU = "[图圖](?![书書像形片案表标纸灵腾论层谱象画章例])"
# 图 and "figure" mostly mean something else: 原理图中, 以下图形, 如图书馆, significant figures.
_MENTIONS = (
    rf"(?:(?<![例比诸假譬])如|(?<![常意看可少多])见)[下上左右附]?{_TU}",
    r"(?:^|[\W在从由据照于是为出察看读中示的如见]|分析|结合|参考|判断|说明|计算|识别)"
    r"[下上左右附][图圖](?![书書标纸灵腾论层谱象例])",
    r"(?:^|[\W在从由据照出])[图圖](?:中(?!的?(?:所有|任意|各?顶点))|示(?![法化均])|所示)",
    r"(?:^|[\W在从由据照出])[图圖](?: ?[a-z]?\d| +[是为所])",
    r"(?:图片|照片)中?所[示展]|[这该此][张幅][图照]|^看图|图中(?:所示|标[号注有]|箭头)",
    rf"\b(?:the|this) {_WORD}s? (?:shown )?(?:below|above|(?:on|to|at) the (?:left|right))\b"
    r"(?! (?:the|a|an|which|its)\b)",
    rf"\b(?:the (?:following|above|below|attached|accompanying)|(?:in|at) this) {_WORD}\b"
    r"(?! (?:[a-z]+ing|file|format|type|of merit|size|tool|theory|algorithm)s?\b)",
    rf"\b(?:(?:shown|illustrated|depicted|labell?ed|marked) in|refer(?:ring)? to) the {_WORD}\b",
    rf"\bthe {_WORD} show[ns]\b|\bpictured (?:here|below|above)\b|\(see {_WORD}\)",
    r"(?:^|\(|\b(?:in|see|of|from|on|by|at|refer to) )(?:figure|fig\.?) ?[a-z]{0,2}-?\d",
)
_MENTIONED = re.compile("|".join(_MENTIONS), re.IGNORECASE)
# Every mention has one of these, which are many times quicker to look for.
_HINT = re.compile(f"图|圖|照|fig|{_WORDS}")
# A drawing in code or in characters is text, which a model can read.
_DRAWN = re.compile(r"\[asy\]|<svg|\\begin\{tikz|```|[┌└├│]|---[+|>]|\+--|(?:->|→).*(?:->|→)")
_PICTURE_COLUMN = re.compile(
    r"(?:has|needs?|question|q|stem|题目|题干|试题|是否有|有无|含)?"
    r"(?:image|img|picture|pic|figure|fig|photo|diagram|[附配插题]图|图片?|图像)s?"
    r"(?:url|uri|src|path|file|filename|name|link|id|ref|base64|地址|路径|链接|名称?|文件名?)?s?\d*"
)
_FILE_COLUMN = re.compile(r"(?:attachment|media|asset|resource|附件|素材)s?(?:url|path|file)?")
_GAPS = re.compile(r"[\s_.-]")
_NOTHING = re.compile(r"|no|n|none|null|nan|false|0|n/?a|无|否|没有|[-/—]+|\[\]|\{\}")


def needs_a_picture(texts: Iterable[str], tags: Mapping[str, str]) -> bool:
    """`texts` are the passage, the stem and the options; `tags` the row's other cells."""
    if folded(tags.get(COLUMN, "")) == "no":
        return False
    parts = list(map(narrow, texts))
    return (
        any(_names_one(name, value) for name, value in tags.items())
        or any(map(_EMBEDDED.search, filter(_MARKUP.search, parts)))
        or (any(map(_mentions_one, parts[:2])) and not any(map(_DRAWN.search, parts[:2])))
    )


def _mentions_one(text: str) -> bool:
    return bool(_HINT.search(text.lower()) and _MENTIONED.search(text))


def _names_one(column: str, value: str) -> bool:
    name = _GAPS.sub("", column)
    if _PICTURE_COLUMN.fullmatch(name):
        return not _NOTHING.fullmatch(folded(value))
    return bool(_FILE_COLUMN.fullmatch(name) and re.search(f"(?i){_FILE}|{PLACEHOLDER}", value))
