"""One row -> a question. Whatever is wrong with the row is raised as ValueError."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Self

from triax.core.digest import digest
from triax.core.messages import Message, listed, msg
from triax.core.questions import LABELS, Question
from triax.core.text import folded
from triax.kinds.kind import kind_named
from triax.readers import kinds
from triax.readers.choice_keys import Key, KeyStyle
from triax.readers.columns import Columns, role_of, shown
from triax.readers.looks import is_letters
from triax.readers.options import Options, dated, options_in_stem, options_of, texts_listed_in
from triax.readers.pictures import NEEDS_A_PICTURE, needs_a_picture
from triax.readers.tables import Dated, Row
from triax.readers.written_keys import blanks_of, listed_blanks, looks_like_a_number, number_of

# An answer longer than this will not be matched word for word, so it needs a judge.
_SHORT_TEXT = 60
_LANGUAGES = {"chinese": "zh", "中文": "zh", "cn": "zh", "english": "en", "英文": "en"}
_HAN = re.compile(r"[\u2e80-\u2fdf\u3400-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")
_FORMULA = re.compile(r"\$[^$一-鿿]{1,500}\$|\\[A-Za-z]+")
_LETTERS = re.compile(r"[a-e](?:[ ,、;/]{0,2}[a-h]){0,7}")
_EMPTY_BRACKETS = re.compile(r"[(（]\s{0,20}[)）]")
_ABOUT_CODE = re.compile(r"(?i)\[|[a-z]\(\S|list|array|output|python|json|列表|数组|输出")
_WORDS_OF_A_SENTENCE = 3
_LISTS = ("answer", "alternatives", "options")


@dataclass(frozen=True)
class Draft:
    """A row's parts. Its answer waits until the whole table has shown how answers are given."""

    texts: dict[str, str]
    """By role."""
    declared: str | None
    options: Options
    answer: list[str]
    in_blank_columns: bool
    also_accepted: list[str]
    key: Key | None
    tags: dict[str, str]

    @classmethod
    def of(cls, row: Row, columns: Columns, sheet_kind: str | None) -> Self:
        if problem := row.problem or columns.problem:
            raise ValueError(problem)
        cells = {role: row.cells[at] for role, at in columns.roles.items()}
        texts = {role: _one(cell, role) for role, cell in cells.items() if role not in _LISTS}
        if not texts.get("question"):
            raise ValueError(msg("it has no question"))
        tags = {name: _tag(row.cells[at]) for name, at in columns.tags.items()}

        # A column such as `type` or `单位` has its role only where its values fit it.
        stated = texts.get("kind", "")
        if stated and not kinds.names_a_kind(stated):
            name = shown(row.names[columns.roles["kind"]]).casefold()
            if name in ("kind", ""):
                raise ValueError(
                    msg(
                        "its kind is {}. Give single, multi, boolean, number, text or open",
                        stated[:40],
                    )
                )
            tags[name] = stated
        declared = kinds.kind_named(stated) or sheet_kind

        in_columns = [row.cells[at] for at in columns.blanks]
        keys = [in_columns or cells.get("answer"), *(row.cells[at] for at in columns.other_keys)]
        answer = next(filter(None, map(parts_of, keys)), [])
        # A list that was saved in a cell, unless the question is about lists.
        if len(answer) == 1 and not _ABOUT_CODE.search(texts["question"]):
            answer = texts_listed_in(answer[0]) or answer
        by_column = {key: row.cells[at] for key, at in columns.options.items()}
        options = options_of(by_column) or options_of(cells.get("options"))
        if (
            len(answer) > 1
            and in_columns
            and not declared
            and set(tags.values()) & set(LABELS[: len(answer)])
        ):
            raise ValueError(
                msg(
                    "its 答案 columns may be options or blanks. Give its kind, or "
                    "--columns answer=..."
                )
            )
        names_letters = bool(_LETTERS.fullmatch(folded(",".join(answer))))
        if not options and names_letters and declared in (None, "single", "multi"):
            texts["question"], options = options_in_stem(texts["question"])
            if not options and (by_column or "options" in cells):
                raise ValueError(
                    msg("its options are empty. If they are pictures, triax cannot read them")
                )
            if not options and (
                ",".join(answer).isupper()
                or (is_letters(",".join(answer)) and _EMPTY_BRACKETS.search(texts["question"]))
            ):
                raise ValueError(
                    msg(
                        "the answer is {}, but it has no options. Add them, or give its kind as "
                        "text",
                        listed(answer),
                    )
                )
        elif not options and answer and declared in (None, "single", "multi"):
            stem, found = options_in_stem(texts["question"])
            named = Key.of(answer, found) if found else None
            if named and (
                named.by_text or (named.letters and is_letters(named.typed.strip("()（）")))
            ):
                texts["question"], options = stem, found
        return cls(
            texts=texts,
            declared=declared,
            options=options,
            answer=answer,
            in_blank_columns=bool(in_columns),
            also_accepted=parts_of(cells.get("alternatives")),
            key=Key.of(answer, options) if options and answer else None,
            tags={name: value for name, value in tags.items() if value},
        )

    @property
    def may_be_multi(self) -> bool:
        """Whether its kind is one such as `multiple`, which is multi-select only in some banks."""
        return bool(self.key) and not self.declared and "mult" in folded(self.texts.get("kind", ""))

    def question(self, id: str, style: KeyStyle, tags: dict[str, str]) -> Question:
        if not self.answer and self.declared != "open":
            raise ValueError(msg("it has no answer"))
        fields = self._with_options(self.key, style) if self.key else self._without_options()
        if fields["kind"] != "number" and (unit := self.texts.get("unit")):
            tags = {"unit": unit, **tags}
        context = self.texts.get("context", "")
        shown = (context, self.texts["question"], *self.options.values())
        return Question(
            id=id,
            text=self.texts["question"],
            context=context,
            language=self._language(),
            tags=self.tags | tags,
            cluster=digest(context) if context else None,
            skip_reason=NEEDS_A_PICTURE if needs_a_picture(shown, self.tags) else "",
            **fields,
        )

    def _with_options(self, key: Key, style: KeyStyle) -> dict[str, Any]:
        choices = tuple(self.options.values())
        if self.declared not in (None, "single", "multi", "boolean"):
            # Options and a key of letters outweigh a kind that a converter gave every row.
            if key.letters and not key.by_text and not key.numbers and is_letters(key.typed):
                return replace(self, declared=None)._with_options(key, style)
            raise ValueError(
                msg("its kind is {}, but it has options. Correct the kind", Message(self.declared))
            )
        if len(choices) < 2:
            raise ValueError(msg("it has only one option"))
        words = kinds.TRUTH if self.declared == "boolean" else kinds.VERDICTS
        verdicts = [kinds.truth(choice, words) for choice in choices] if len(choices) == 2 else []
        if self.declared in (None, "boolean") and verdicts in ([True, False], [False, True]):
            gold = kinds.truth(key.typed)
            if gold is None:
                gold = verdicts[LABELS.index(self._one_label(key, style))]
            return {"kind": "boolean", "gold": gold, "true_first": verdicts[0]}
        if self.declared in ("single", "boolean"):
            return {"kind": "single", "choices": choices, "gold": self._one_label(key, style)}
        labels = sorted(set(style.labels(key, several=self.declared == "multi")))
        kind = self.declared or ("multi" if len(labels) > 1 else "single")
        return {"kind": kind, "choices": choices, "gold": "".join(labels)}

    def _one_label(self, key: Key, style: KeyStyle) -> str:
        label, *more = style.labels(key, several=False)
        if more:
            raise ValueError(
                msg("the answer is {}, but its kind allows only one option", key.typed[:40])
            )
        return label

    def _without_options(self) -> dict[str, Any]:
        answer = "\n".join(self.answer)
        match self.declared or self._likely_kind(answer):
            case "boolean":
                gold = kinds.truth(answer, kinds.TRUTH_IF_DECLARED)
                if gold is None:
                    raise ValueError(
                        msg("the answer is {}, but true or false is needed", answer[:40])
                    )
                return {"kind": "boolean", "gold": gold}
            case "number":
                number = number_of(
                    answer, self.texts.get("unit", ""), self.texts.get("tolerance", "")
                )
                return {"kind": "number", **number._asdict()}
            case "text":
                blanks = blanks_of(
                    self.texts["question"],
                    self.answer,
                    self.also_accepted,
                    in_columns=self.in_blank_columns,
                )
                any_order = folded(self.texts.get("order", "")) in ("无序", "any", "unordered")
                gold_text = "; ".join(accepted[0] for accepted in blanks)
                return {"kind": "text", "gold": gold_text, "blanks": blanks, "any_order": any_order}
            case "single" | "multi" as kind:
                raise ValueError(msg("its kind is {}, but it has no options", Message(kind)))
            case kind:
                return {"kind": kind, "gold": kind_named(kind).key_from(answer)}

    def _likely_kind(self, answer: str) -> str:
        if self.in_blank_columns or self.also_accepted or listed_blanks(answer):
            return "text"
        if kinds.truth(answer) is not None:
            return "boolean"
        if self.texts.get("tolerance") or looks_like_a_number(answer):
            return "number"
        longest = max(
            len(part.encode()) for text in self.answer for part in re.split(r"&&|\|", text)
        )
        return "text" if longest <= _SHORT_TEXT else "open"

    def _language(self) -> str:
        if stated := folded(self.texts.get("language", "")):
            return _LANGUAGES.get(stated, re.split("[-_]", stated)[0])
        stem = self.texts["question"]
        whole = " ".join((self.texts.get("context", ""), stem, *self.options.values()))
        han, words = _scripts(stem)
        # A stem of formulas, or of a word or two, leaves it to the rest.
        if han <= words and (han >= _WORDS_OF_A_SENTENCE or words < _WORDS_OF_A_SENTENCE):
            han, words = _scripts(whole)
        return "zh" if han > words else "en"


def _scripts(text: str) -> tuple[int, int]:
    """How many Chinese characters it has, and how many English words outside its formulas."""
    han = len(_HAN.findall(text))
    return han, len(_LATIN_WORD.findall(_FORMULA.sub("", text) if han else text))


def parts_of(value: object) -> list[str]:
    """Of a key: one text, unless the file gives a list."""
    if isinstance(value, dict) and all(flag in ("true", "false") for flag in value.values()):
        flagged = [name for name, flag in value.items() if flag == "true"]
        value = flagged if set(value) <= set(LABELS) else list(value.values())
    if isinstance(value, dict) and "text" in value:  # As in SQuAD.
        value = value["text"]
    parts = value if isinstance(value, list) else [value]
    parts = [_inner(part) if isinstance(part, dict) else part for part in parts]
    if (lists := [part for part in parts if isinstance(part, list)]) and lists == parts:
        return [json.dumps([[_one(t, "answer") for t in p] for p in lists], ensure_ascii=False)]
    for part in parts:
        if isinstance(part, Dated):
            raise ValueError(dated(msg("the answer"), part))
    return [text for part in parts if (text := _one(part, "answer"))]


def _inner(record: dict[str, object]) -> object:
    """Its text, or the accepted answers for a blank."""
    accepted = (value for name, value in record.items() if role_of(name) == "alternatives")
    # With any other field, such as a mark of right or wrong, it may be an option.
    is_span = record.keys() <= {"text", "answer_start", "start", "end"}
    return record.get("text", record) if is_span else next(accepted, record)


def _one(value: object, role: str) -> str:
    if isinstance(value, (list, dict)):
        raise ValueError(msg("its {} must be text, not a list or an object", role))
    return _tag(value)


def _tag(value: object) -> str:
    if isinstance(value, str):
        return str(value.strip())
    return "" if value is None else json.dumps(value, ensure_ascii=False)
