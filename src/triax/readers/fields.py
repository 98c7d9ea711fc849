"""One row's fields -> a question. Whatever is wrong with the row is raised as ValueError."""

import json
import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from triax.core.digest import digest
from triax.core.questions import LABELS, Answer, Kind, Question
from triax.readers.answers import TRUTH, AnswerStyle
from triax.readers.rows import Row, folded

_NAMED = ("id", "question", "context", "choices", "answer", "kind", "language")
_OPTION_COLUMNS = tuple(label.lower() for label in LABELS)
_LANGUAGES = {"chinese": "zh", "中文": "zh", "cn": "zh", "english": "en", "英文": "en"}
_HAN = re.compile(r"[\u2e80-\u2fdf\u3400-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")


@dataclass(frozen=True)
class Fields:
    named: dict[str, str]
    choices: tuple[str, ...]
    tags: dict[str, str]

    @classmethod
    def of(cls, row: Row) -> Self:
        if row.problem:
            raise ValueError(row.problem)
        values = {folded(name): value for name, value in row.fields.items()}
        letters = list(takewhile(values.__contains__, _OPTION_COLUMNS))
        for beyond_a_gap in _OPTION_COLUMNS[len(letters) + 1 : 8]:
            if beyond_a_gap in values:
                raise ValueError(
                    f"it has an option {beyond_a_gap.upper()} but no {LABELS[len(letters)]}"
                )
        options = values.get("choices") or [values[letter] for letter in letters]
        tags = {name: _tag(v) for name, v in values.items() if name not in (*_NAMED, *letters)}
        return cls(
            named={name: _text(values.get(name), name) for name in _NAMED if name != "choices"},
            choices=_choices(options),
            tags={name: value for name, value in tags.items() if value},
        )

    def question(self, default_id: str, style: AnswerStyle) -> Question:
        for required in ("question", "answer"):
            if not self.named[required]:
                raise ValueError(f"it has no {required}")
        kind = self._kind()
        context = self.named["context"]
        return Question(
            id=self.named["id"] or default_id,
            kind=kind,
            text=self.named["question"],
            context=context,
            choices=self.choices if kind == "single" else (),
            gold=self._gold(kind, style),
            language=self._language(),
            tags=self.tags,
            cluster=digest(context) if context else None,
        )

    def _kind(self) -> Kind:
        match folded(self.named["kind"]):
            case "single":
                return "single"
            case "boolean":
                return "boolean"
            case "":
                is_truth = not self.choices and folded(self.named["answer"]) in TRUTH
                return "boolean" if is_truth else "single"
            case other:
                raise ValueError(f"its kind is {other[:40]!r}; triax scores `single` and `boolean`")

    def _gold(self, kind: Kind, style: AnswerStyle) -> Answer:
        answer = self.named["answer"]
        if kind == "single":
            if len(self.choices) < 2:
                raise ValueError("it needs two or more options, or true or false as its answer")
            return style.label(answer, self.choices)
        if self.choices and folded(answer) not in TRUTH:
            answer = self.choices[LABELS.index(style.label(answer, self.choices))]
        if folded(answer) not in TRUTH:
            raise ValueError(f"the answer is {answer[:40]!r}. Give true or false")
        return TRUTH[folded(answer)]

    def _language(self) -> str:
        if stated := folded(self.named["language"]):
            return _LANGUAGES.get(stated, re.split("[-_]", stated)[0])
        text = " ".join((self.named["context"], self.named["question"], *self.choices))
        return "zh" if len(_HAN.findall(text)) > len(_LATIN_WORD.findall(text)) else "en"


def _choices(options: object) -> tuple[str, ...]:
    if not isinstance(options, list):
        raise ValueError("`choices` must be a JSON list; in CSV, use the columns A, B, C...")
    texts = [_text(option, "an option") for option in options]
    while texts and not texts[-1]:
        texts.pop()
    if len(texts) > len(LABELS):
        raise ValueError(f"it has {len(texts)} options, and the limit is {len(LABELS)}")
    if "" in texts:
        raise ValueError(f"option {LABELS[texts.index('')]} is empty, but a later one is not")
    return tuple(texts)


def _text(value: object, name: str) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"{name} must be one text, not a list or an object")
    return _tag(value)


def _tag(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    return "" if value is None else json.dumps(value, ensure_ascii=False)
