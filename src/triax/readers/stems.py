"""Keys that were left in stems. A model must not be shown them."""

import re
from collections.abc import Iterable, Iterator

from triax.core.compact import CompactList
from triax.core.dataset import ReadReport
from triax.core.messages import msg
from triax.core.questions import Question
from triax.core.text import narrow
from triax.readers.kinds import VERDICTS, truth
from triax.readers.looks import is_letters

_BRACKETS = re.compile(r"(?<![A-Za-z])[(【]\s{0,20}([^()【】]{0,16}?)\s{0,20}[)】]")
_STATED = re.compile(
    r"[(\[【]?(?:(?:正确|标准|参考)?答案[\]】]?:?|(?i:(?:correct )?answer):)"
    r" ?(\S[^\n()]{0,15}?)[)\]】.。]?$"
)
_BY_CHANCE = 0.7


def without_keys_in_stems(questions: Iterable[Question], report: ReadReport) -> Iterator[Question]:
    kept, marked, leaks = CompactList[Question](), 0, {}
    for question in questions:
        kept.append(question)
        if found := _marked(question):
            marked += 1
            if _is_key(found[1], question):
                leaks[question.id] = found.span()
    # Brackets that hold the key no more often than chance belong to the questions.
    if len(leaks) <= _BY_CHANCE * marked:
        leaks = {}
    for question in kept:
        if (stem := _stem(question, leaks.get(question.id))) == question.text:
            yield question
        else:
            report.blanked.append(question.id)
            yield question.model_copy(update={"text": stem})
    if report.blanked:
        report.notes.append(
            msg("Stems that showed their key, and are asked without it: {:,}.", len(report.blanked))
        )


def _marked(question: Question) -> re.Match[str] | None:
    """The one pair of brackets that holds what could be a key."""
    text = narrow(question.text)
    found = list(_BRACKETS.finditer(text))
    if question.kind == "boolean":
        at_an_end = (
            f for f in found if not (f.start() and text[f.end() : f.end() + 3].strip(".。 "))
        )
        # A formula may open with (True).
        found = [
            f
            for f in at_an_end
            if truth(f[1], VERDICTS) is not None and (f.start() or len(f[1]) < 4)
        ]
    elif question.kind in ("single", "multi"):
        # Beside an empty pair, (A) is a unit. Beside (B) and (C), it is one of a list.
        found = [f for f in found if not f[1] or (f[1].isupper() and is_letters(f[1]))]
    else:
        return None
    return found[0] if len(found) == 1 and found[0][1] else None


def _stem(question: Question, leak: tuple[int, int] | None) -> str:
    text = question.text
    if leak:
        text = f"{text[: leak[0] + 1]} {text[leak[1] - 1 :]}"
    stated = _STATED.search(narrow(text), max(len(text) - 40, 0))
    if stated and question.labels and _is_key(stated[1], question):
        return text[: stated.start()].rstrip() or text
    return text


def _is_key(text: str, question: Question) -> bool:
    if question.kind == "boolean":
        return text not in ("t", "f") and truth(text, VERDICTS) == question.gold
    return "".join(sorted(re.sub(r"[ ,、.。]", "", text))) == question.gold
