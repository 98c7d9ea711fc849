"""Rows whose options carry the key: each is flagged, or the wrong ones are listed apart."""

import re
from functools import lru_cache

from triax.core.digest import digest
from triax.core.questions import LABELS
from triax.core.text import folded
from triax.readers.columns import key_of, role_of
from triax.readers.options import options_of
from triax.readers.tables import Row

_FLAG = re.compile("(?:is|是否)?(?:correct|right|true|answer|正确)(?:answer|option|答案)?|fraction")
_SET = ("true", "1", "yes", "y", "100", "是")
_UNSET = ("false", "0", "no", "n", "否")
_WRONG = re.compile(
    r"(?:(?:incorrect|wrong|false)(?:answer|option|choice)?s?|distractors?|干扰项|错误(?:答案|选项))\d?"
)


def with_plain_options(row: Row) -> Row:
    """As a list of texts, beside a key of letters."""
    fields = _flagged(row) or _with_distractors(row)
    return row._replace(names=tuple(fields), cells=list(fields.values())) if fields else row


def _flagged(row: Row) -> dict[str, object] | None:
    for name, cell in zip(row.names, row.cells, strict=False):
        if isinstance(cell, str) or role_of(name) not in ("options", "answer", "alternatives"):
            continue
        options: object = cell
        items = list(cell.values()) if isinstance(cell, dict) else cell
        if not isinstance(items, list) or len(items) < 2:
            continue
        if all(isinstance(item, dict) for item in items):
            # Where `answer` holds an option's text, it is no flag.
            is_only_key = not any(role_of(n) == "answer" for n in row.names if n != name)
            named = (
                field
                for item in items
                for field in item
                if _FLAG.fullmatch(key_of(field)) or (is_only_key and field in ("label", "score"))
            )
            flag = next(
                (
                    f
                    for f in dict.fromkeys(named)
                    if all(folded(str(i.get(f) or "0")) in (*_SET, *_UNSET) for i in items)
                ),
                None,
            )
            if flag is None:
                continue
            flags = [str(item.get(flag) or "false") for item in items]
            options = [{k: v for k, v in item.items() if k != flag} for item in items]
        elif isinstance(cell, dict) and set(map(str, items)) == {"true", "false"}:
            if any(
                role_of(other) == "options" or key_of(other) == "answers"
                for other in row.names
                if other != name
            ):
                continue
            options, flags = list(cell), items
        else:
            continue
        letters = "".join(x for x, f in zip(LABELS, flags, strict=False) if folded(f) in _SET)
        others = {other: value for other, value in row.fields.items() if other != name}
        return {"choices": options, "correct letters": letters} | others
    return None


@lru_cache(maxsize=4096)
def _names_wrong_ones(name: str) -> bool:
    return bool(_WRONG.fullmatch(key_of(name)))


def _with_distractors(row: Row) -> dict[str, object] | None:
    wrong = list(filter(_names_wrong_ones, row.names))
    keys = [name for name in row.names if role_of(name) == "answer"] if wrong else []
    if len(keys) != 1 or any(role_of(name) == "options" or name == "A" for name in row.names):
        return None
    fields = row.fields

    def texts(*names: str) -> list[object]:
        cells = (fields.pop(name) for name in names)
        return [t for cell in cells for t in (cell if isinstance(cell, list) else [cell]) if t]

    if len(wrong) == 1 and isinstance(cell := fields[wrong[0]], str):
        try:
            fields[wrong[0]] = list(options_of(cell).values())
        except ValueError:
            if re.search("[,，、]", cell):  # It is left for `options_of` to refuse in its turn.
                return fields | {"choices": cell}
    right, others = texts(*keys), texts(*wrong)
    if not others:
        return fields | {"choices": None, "answer": right}
    # In an order of their own, or the key would always come first.
    options = sorted([*right, *others], key=lambda text: digest(str(text), str(right + others)))
    letters = "".join(x for x, text in zip(LABELS, options, strict=False) if text in right)
    return fields | {"choices": options, "answer": letters}
