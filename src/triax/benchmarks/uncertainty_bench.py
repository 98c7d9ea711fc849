"""LLM-Uncertainty-Bench: five tasks of 10,000 questions, each with six options."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from triax.benchmarks.benchmark import Benchmark
from triax.benchmarks.download import Remote, locate_file
from triax.core.dataset import Dataset
from triax.core.digest import digest
from triax.core.errors import TriaxError
from triax.core.questions import Question
from triax.readers.text import read_text

# Each part's file, and git's hash of it in the authors' repository.
_FILES = {
    "qa": ("mmlu_10k", "be63b47338799209e95116b6916e3005e2df8ad7"),
    "rc": ("cosmosqa_10k", "6a47ef1d29eeeb30174b6f8478de1d04b30097d1"),
    "ci": ("hellaswag_10k", "3fb03f1ce2be6beed0eb35f06429d6b975f63070"),
    "drs": ("halu_dialogue", "e56e27bec0a6ac354744c543324d4cefd5c150b4"),
    "ds": ("halu_summarization", "95780d27e709e51a9d8221b5103f24a05e802292"),
}


class _Row(BaseModel):
    id: int
    source: str
    context: str = ""
    question: str
    choices: dict[str, str | int | float | bool | None]
    answer: Literal["A", "B", "C", "D", "E", "F"]


@dataclass(frozen=True)
class UncertaintyBench(Benchmark):
    def parts(self) -> list[str]:
        return list(_FILES)

    def load(
        self, part: str | None, data_dir: Path | None, *, demonstrations: bool, seed: int = 0
    ) -> Dataset:
        questions, checksums, altered = list[Question](), [], []
        for each in [part] if part else _FILES:
            stem, published = _FILES[each]
            remote = Remote(
                repository="smartyfh/LLM-Uncertainty-Bench",
                revision="5d189dcc54dbde7f6a327e7139142aa41ff7c42c",
                file=f"data/{stem}.json",
                on_github=True,
            )
            path = locate_file("uncertainty_bench", remote, remote.file, data_dir)
            questions += (_question(each, row) for row in _rows(path))
            content = path.read_bytes()
            checksums.append(hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest())
            if checksums[-1] != published:
                altered.append(remote.file)
        return Dataset(
            name=f"{self.name}/{part}" if part else self.name,
            questions=questions,
            checksum=digest(checksums),
            published=True,
            altered_files=altered,
            protocol="uncertainty-bench",
        )


def _rows(path: Path) -> list[_Row]:
    problem = (
        f"{path} is not a list of questions, each with an `id` of its own, a `source`, a "
        "`question`, `choices` A to F and an `answer`. Mend it, or remove it to use the authors'."
    )
    try:
        rows = TypeAdapter(list[_Row]).validate_json(read_text(path)[0])
    except ValidationError as error:
        raise TriaxError(problem) from error
    if not rows or len({row.id for row in rows if "".join(row.choices) == "ABCDEF"}) < len(rows):
        raise TriaxError(problem)
    return rows


def _question(part: str, row: _Row) -> Question:
    return Question(
        id=f"{part}/{row.id}",
        text=row.question,
        context=row.context,
        choices=tuple(map(str, row.choices.values())),
        gold=row.answer,
        language="en",
        tags={"source": row.source},
    )


UNCERTAINTY_BENCH = UncertaintyBench(
    name="uncertainty-bench",
    description="50,000 English questions of six options, for prediction sets",
    source="https://github.com/smartyfh/LLM-Uncertainty-Bench",
    licence="MIT",
    citation="Ye et al., 2024, arXiv 2401.12794",
    default_shots=5,
    average="micro",
)
