"""The words for each kind of question, and for true and false."""

import re

from triax.core.text import folded
from triax.kinds.kind import kinds

# These are kinds too, but leave it to the row to show which.
_VAGUE = (
    *("choice", "multiplechoice", "multichoice", "multiple", "mcq", "mc", "select", "calculation"),
    *("选择", "计算", "客观", "三选一", "四选一", "五选一"),
)
# Those in the names of columns and kinds. A converter takes longer to load than a bank to read.
SIMPLIFIED = str.maketrans(
    "題幹選項確標準參問號類試單斷擇簡內備編對錯誤", "题干选项确标准参问号类试单断择简内备编对错误"
)

VERDICTS = dict.fromkeys(("true", "t", "对", "正确", "√", "✓", "✔", "correct"), True)
VERDICTS |= dict.fromkeys(("false", "f", "错", "错误", "不正确", "×", "✗", "✘", "incorrect"), False)
TRUTH = VERDICTS | {"yes": True, "y": True, "是": True, "no": False, "n": False, "否": False}
TRUTH_IF_DECLARED = TRUTH | {"1": True, "v": True, "0": False, "x": False}


def kind_named(text: str) -> str | None:
    return _by_word().get(_word(text)) if text else None


def names_a_kind(text: str) -> bool:
    return _word(text) in _by_word() or _word(text) in _VAGUE


def kind_of_sheet(name: str) -> str | None:
    """From a name such as `单选题` or `二、多选题库`, if it points to just one."""
    inside = {kind for word, kind in _by_word().items() if not word.isascii() and word in name}
    return kind_named(name) or (inside.pop() if len(inside) == 1 else None)


def truth(text: str, words: dict[str, bool] = TRUTH) -> bool | None:
    return words.get(folded(text).strip("().。 ").translate(SIMPLIFIED))


def _by_word() -> dict[str, str]:
    return {word: name for name, kind in kinds().items() for word in kind.bank_names.split()}


def _word(text: str) -> str:
    return re.sub(r"[\s_/.-]|题$|questions?$", "", folded(text).translate(SIMPLIFIED))
