"""Which column holds what: from the usual names, or from `--columns`."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

from triax.core.errors import TriaxError, did_you_mean
from triax.core.messages import joined, listed, msg
from triax.core.questions import LABELS
from triax.core.text import folded, narrow
from triax.readers.kinds import SIMPLIFIED

# Where a file has two names for one role, the earlier one has it and the other is a tag.
SYNONYMS = {
    "question": "question 题干 题目 题目内容 试题 试题内容 试题题干"
    " 试题题目 试题正文 题干内容 题目描述 题目名称 问题 题面 问题内容 问题描述 试题名称 考题"
    " questiontext questions questionstem questioncontent questionbody questiontitle stem problem"
    " prompt query input statement text title 标题 内容 content ques q",
    "answer": "answer 正确答案 标准答案 答案 参考答案 题目答案 试题答案 正确选项 正确项"
    " correctanswer answers answerkey"
    " correctanswers correctoption correct ans gold key target label reference referenceanswer"
    " expected expectedanswer groundtruth answerindex answeridx solution output cop",
    "options": "choices options 选项 题目选项 试题选项 备选项 备选答案 可选项"
    " 选项内容 候选项 答案选项 opts"
    " answerchoices answeroptions endings candidates optionlist choicelist 选项列表",
    "kind": "kind 题型 试题类型 题目类型 题类 questiontype qtype 类型 type category 类别",
    "id": "id questionid qid 题目id 试题id",
    "serial": "题号 题目编号 试题编号 编号 序号 no # index idx",
    "context": "context passage 材料 阅读材料 背景 背景材料 案例 上下文 paragraph article premise",
    "language": "language lang 语言",
    "unit": "unit units 单位",
    "tolerance": "tolerance tol 容差 允许误差 误差 误差范围",
    "alternatives": "alternatives accepted acceptedanswers alsoaccept aliases"
    " 其他答案 可接受答案 同义答案",
    "order": "填空顺序 blankorder",
}
_RANKED = {
    name: (role, rank)
    for role, names in SYNONYMS.items()
    for rank, name in enumerate(names.split())
}
# The many other names of a key, such as `correct_letter` and `rightAnswerIndex`.
_KEY_NAME = re.compile(
    r"(?:(?:correct|right|true|gold|final|revised|official|正确|标准|参考|原始?|新|修[订正]|最终|官方)"
    r"(?:answer|ans|option|opt|choice|答案|选项)s?|correct|right|answers?|ans|答案|正确)"
    r"(?:key|letter|index|indexe|indice|idx|id|text|label|value|no|num|number|position|序号|索引|字母)?s?"
)
_REMARK = re.compile(r"(?<=.)[(\[【].{0,60}[)\]】]", re.DOTALL)
_OPTION = re.compile(
    r"(?:选项|备选项?|备选答案|option|choice|alternative|opt|op)?\(?([a-z])\)?(?:选?项)?"
    r"|(?:选项|option|choice|opt|op|alt|alternative|ans)(\d{1,2})"
)
_HAN_NUMBERS = {ord(han): str(n) for n, han in enumerate("一二三四五六七八九", start=1)}
_BRIEF = {"a": "answer", "o": "options"}
_TRUE = "true"
_BLANK = re.compile(r"(?:答案|answer|blank|空|填空|第)([a-z]|\d{1,2})(?:空)?")

TAG = "tag:"
"""Before a column's name, it makes the column a tag whatever it is called or holds."""

Chosen: TypeAlias = tuple[tuple[str, str], ...]
"""`--columns`, as pairs of a role and a column's name or number."""


@dataclass(frozen=True)
class Columns:
    """Places in a row, from 0."""

    roles: Mapping[str, int]
    options: Mapping[str, int]
    """By the option's own letter or number, in order."""
    blanks: Sequence[int]
    tags: Mapping[str, int]
    problem: str | None
    """A fault of the header, and so of every row under it."""
    other_keys: Sequence[int] = ()
    """Those with another name for the key, which a row may fill in place of the first."""
    note: str | None = None
    """Which were chosen by what they hold."""

    @property
    def hold_questions(self) -> bool:
        says_what_is_asked = self.blanks or "answer" in self.roles or "kind" in self.roles
        return "question" in self.roles and bool(says_what_is_asked)

    def describe(self, names: Sequence[str]) -> str:
        groups = {role: [self.roles[role]] for role in SYNONYMS if role in self.roles}
        if self.options:
            groups["options"] = list(self.options.values())
        groups |= {"blanks": list(self.blanks), "tags": list(self.tags.values())}
        columns = [shown(name) or msg("column {}", at) for at, name in enumerate(names, start=1)]
        said = (msg("{} = {}", k, listed(columns[at] for at in v)) for k, v in groups.items() if v)
        return joined(said, msg("{}; {}", "", ""))


@cache
def parse_chosen(text: str | None) -> Chosen:
    return tuple(pair for pair in _pairs(text) if pair[0] != _TRUE)


def true_digit(text: str | None) -> str | None:
    """From `--columns true=0`. It is `none` where such keys are numbers."""
    return dict(_pairs(text)).get(_TRUE)


def _pairs(text: str | None) -> Iterator[tuple[str, str]]:
    for part in filter(str.strip, re.split("[,，]", text or "")):
        role, equals, column = (side.strip() for side in part.replace("＝", "=").partition("="))
        if folded(role) == _TRUE and column in ("0", "1", "2", "none"):
            yield _TRUE, column
            continue
        role = _RANKED[key_of(role)][0] if key_of(role) in _RANKED else role.upper()
        if not (equals and column and (role in SYNONYMS or role in LABELS)):
            raise TriaxError(
                "--columns cannot use {!r}.{} Write it as question=题干,options=3-6,answer=7, with "
                "names or with numbers from 1.",
                part.strip(),
                did_you_mean(role, SYNONYMS),
            )
        yield role, column


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    ranked = _ranked(key_of(name))
    return ranked[0] if ranked else None


def rank_of(name: str) -> int:
    return (_ranked(key_of(name)) or ("", len(_RANKED)))[1]


def is_surely_a_key(name: str) -> bool:
    """Unlike `label`, `reference` or `solution`, which may be something else."""
    key = key_of(name)
    return role_of(name) == "answer" and (not key.isascii() or bool(_KEY_NAME.fullmatch(key)))


def is_known_name(name: str) -> bool:
    key = key_of(name)
    return len(key) > 1 and bool(_ranked(key) or _OPTION.fullmatch(key))


def is_plain_tag(name: str) -> bool:
    """Whether the name gives a column no role."""
    key = key_of(name)
    return not (_ranked(key) or _OPTION.fullmatch(key) or _BLANK.fullmatch(key))


def _ranked(key: str) -> tuple[str, int] | None:
    return _RANKED.get(key) or (("answer", len(_RANKED)) if _KEY_NAME.fullmatch(key) else None)


def places_of(column: str, names: Sequence[str]) -> list[int]:
    """For a name, a number from 1, a range such as `3-6`, or several of these with `+` between."""
    named = [at for at, name in enumerate(names) if name and key_of(name) == key_of(column)]
    if named:
        return named[:1]
    if numbers := re.fullmatch(r"(\d{1,4})(?:[-:](\d{1,4}))?", column):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        return list(range(first - 1, last)) if 0 < first <= last <= len(names) else []
    parts = [places_of(part, names) for part in column.split("+")] if "+" in column else [[]]
    return [at for part in parts for at in part] if all(parts) else []


@lru_cache(maxsize=256)
def assign(names: tuple[str, ...], chosen: Chosen) -> Columns:
    roles, options = _as_chosen(names, chosen)
    free = {at: key_of(name) for at, name in enumerate(names) if name.strip()}
    for at in (*roles.values(), *options.values()):
        free.pop(at, None)
    has_options, has_key = bool(options) or "options" in roles, "answer" in roles
    repeated = [
        key
        for key, count in Counter(free.values()).items()
        if count > 1 and not is_plain_tag(key)
        if not (role_of(key) in roles if role_of(key) else has_options)
    ]
    problem = msg("two columns are named {!r}. Rename one", repeated[0]) if repeated else None

    # A lone `q` is an option where the letters run that far.
    ranked = sorted(
        (*rank, at)
        for at, key in free.items()
        if (rank := _ranked(key)) and not (key == "q" and "p" in free.values())
    )
    for role, _, at in ranked:
        if role not in roles:
            roles[role] = at
            del free[at]
    # Records as brief as can be: {"q": ..., "o": [...], "a": ...}.
    if "question" in roles and key_of(names[roles["question"]]) == "q" and "b" not in free.values():
        for at, key in list(free.items()):
            if key in _BRIEF and roles.setdefault(_BRIEF[key], at) == at:
                del free[at]
    other_keys = [at for _, _, at in ranked if at in free and is_surely_a_key(names[at])]
    numbered = _numbered(free, _BLANK)
    if not options:
        # 答案A, 答案B are the options where there is also an answer, and otherwise the blanks.
        options = _numbered(free, _OPTION) or (numbered if "answer" in roles else {})
    if not options and not any(names) and {"question", "answer"} <= roles.keys():
        between = [
            at for at in range(roles["question"] + 1, roles["answer"]) if at not in roles.values()
        ]
        if len(between) > 1 and "options" not in roles:
            options = dict(zip(LABELS, between, strict=False))
    blanks = [] if "answer" in roles else list(numbered.values())

    tags: dict[str, int] = {}
    for at in sorted(free.keys() - {*options.values(), *blanks, *other_keys}):
        name = shown(names[at]).casefold()
        if name in list("bcdefgh") and not (has_options or problem):
            problem = msg("there is an option {}, but not every option before it", name.upper())
        name = name.removeprefix(TAG)
        tags[f"{name} {at + 1}" if name in tags else name] = at
    return Columns(roles, options, blanks, tags, problem, [] if has_key else other_keys)


def shown(name: str) -> str:
    """Without the marks of a form, as in `难度（必填）：`."""
    return " ".join(
        re.sub(r"[(（](?:必填|选填|required|optional)[)）]", "", name).strip(" *:：\n").split()
    )


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """A name without its case, spacing and remarks. Traditional characters are as simplified."""
    key = re.sub(r"[\s_*:.-]", "", _REMARK.sub("", folded(narrow(name)))).translate(SIMPLIFIED)
    return key.translate(_HAN_NUMBERS) if key.startswith("选项") else key


def _as_chosen(names: Sequence[str], chosen: Chosen) -> tuple[dict[str, int], dict[str, int]]:
    roles: dict[str, int] = {}
    options: dict[str, int] = {}
    for role, column in sorted(chosen):
        places = places_of(column, names)
        if role == "options" and len(places) > 1:
            options = dict(zip(LABELS, places, strict=False))
        elif places:
            (options if role in LABELS else roles)[role] = places[0]
    return roles, options


def _numbered(free: Mapping[int, str], pattern: re.Pattern[str]) -> dict[str, int]:
    """The columns that run A, B, C..., or 1, 2, 3..., as far as they go without a gap."""
    matches = ((pattern.fullmatch(key), at) for at, key in free.items())
    found = {match[match.lastindex or 0].upper(): at for match, at in matches if match}
    for keys in (LABELS, map(str, range(len(LABELS))), map(str, range(1, len(LABELS) + 1))):
        run: dict[str, int] = {}
        for key in keys:
            if key not in found:
                break
            run[key] = found[key]
        if run:
            return run
    return {}
