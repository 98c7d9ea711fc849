"""A user's file -> a dataset, or one error that lists the bad rows."""

import logging
from pathlib import Path

from triax.core.dataset import Dataset
from triax.core.digest import digest
from triax.core.errors import TriaxError
from triax.core.questions import Question
from triax.readers.answers import AnswerStyle
from triax.readers.fields import Fields
from triax.readers.rows import Row, csv_rows, jsonl_rows
from triax.readers.text import read_text

_log = logging.getLogger(__name__)
_FORMS = {".csv": csv_rows, ".tsv": csv_rows, ".jsonl": jsonl_rows, ".ndjson": jsonl_rows}
_PROBLEMS_SHOWN = 50


def read_bank(name: str, path: Path, encoding: str | None = None) -> Dataset:
    form = _FORMS.get(path.suffix.lower())
    if form is None or path.is_dir():
        raise TriaxError(
            f"Cannot read {path}: triax reads files that end in {', '.join(_FORMS)}. "
            "Save the questions as CSV with the columns question,A,B,C,D,answer."
        )
    text, read_as = read_text(path, encoding)
    if not encoding and not read_as.startswith("utf") and not text.isascii():
        # A short file can be valid in several encodings, and then this is a guess.
        _log.warning("Read %s as %s. If `triax preview` garbles it, use --encoding.", path, read_as)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    rows = list(form(path, text)) if text.strip() else []
    if not rows:
        raise TriaxError(f"{path} holds no questions.")
    questions, problems = _questions(rows)
    if problems:
        lines = [f"{rows[index].place}: {problems[index]}." for index in sorted(problems)]
        if len(lines) > _PROBLEMS_SHOWN:
            lines[_PROBLEMS_SHOWN:] = [f"... and {len(lines) - _PROBLEMS_SHOWN:,} more."]
        heading = f"{path}: {len(problems):,} of {len(rows):,} rows cannot be used."
        raise TriaxError("\n  ".join([heading, *lines]))
    checksum = digest([question.model_dump() for question in questions])
    return Dataset(name=name, questions=questions, checksum=checksum, encoding=read_as)


def _questions(rows: list[Row]) -> tuple[list[Question], dict[int, str]]:
    """The good rows' questions, and what is wrong with each of the others, by index."""
    problems: dict[int, str] = {}
    fields: dict[int, Fields] = {}
    for index, row in enumerate(rows):
        try:
            fields[index] = Fields.of(row)
        except ValueError as error:
            problems[index] = str(error)

    style = AnswerStyle.of((f.named["answer"], f.choices) for f in fields.values() if f.choices)
    questions = []
    first_with_id: dict[str, int] = {}
    for index, found in fields.items():
        try:
            question = found.question(default_id=str(index + 1), style=style)
        except ValueError as error:
            problems[index] = str(error)
            continue
        first = first_with_id.setdefault(question.id, index)
        if first != index:
            problems[index] = f"its id {question.id[:40]!r} is also that of {rows[first].place}"
        questions.append(question)
    return questions, problems
