"""GLUE's development sets."""

import csv
from dataclasses import dataclass
from pathlib import Path

from triax.benchmarks.benchmark import Benchmark
from triax.benchmarks.download import Archive, locate
from triax.benchmarks.rows import Published
from triax.core.dataset import Cloze, Dataset, Layout
from triax.core.digest import digest
from triax.core.errors import TriaxError
from triax.core.questions import LABELS, Question
from triax.readers.text import read_text

_CHOICES = ("negative", "positive")
_ASKS = "Question: Is this sentence positive or negative?"
_PLAIN = Layout(instruction="", stem_label="", cue="\nAnswer:", gap=" ", true_false=("yes", "no"))


@dataclass(frozen=True)
class Glue(Benchmark):
    def parts(self) -> list[str]:
        return ["sst2"]

    def load(
        self, part: str | None, data_dir: Path | None, *, demonstrations: bool, seed: int = 0
    ) -> Dataset:
        archive = Archive(site="https://dl.fbaipublicfiles.com/glue/data", file="SST-2.zip")
        path = locate(self.name, archive, ["SST-2/dev.tsv"], data_dir)["SST-2/dev.tsv"]
        lines = read_text(path)[0].splitlines()
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
        if not rows or any(row.get("label") not in ("0", "1") for row in rows):
            raise TriaxError(
                f"{path} is not SST-2's. Mend it, or remove it to use the publisher's."
            )
        layout = Layout(**{**vars(_PLAIN), "template": f"{{question}}\n{_ASKS}\n{{choices}}"})
        bare = Layout(**{**vars(_PLAIN), "template": f"{{question}}\n{_ASKS}"})
        questions = [
            Question(
                id=str(number),
                text=row["sentence"],
                choices=_CHOICES,
                gold=LABELS[int(row["label"])],
                language="en",
            )
            for number, row in enumerate(rows)
        ]
        return Dataset(
            name="glue/sst2",
            questions=questions,
            departure=Published(872).departure(questions),
            checksum=digest(rows),
            layouts={
                (prompt, method): bare if method == "text" else layout
                for prompt in ("official", "lm-eval")
                for method in ("text", "letter", "generate")
            },
            published=True,
            method="text",
            cloze=Cloze("{question} It was {mask}.", {"negative": "terrible", "positive": "great"}),
            relations=("order", "typos", "script"),
        )


GLUE = Glue(
    name="glue",
    description="English sentences and pairs to classify",
    source="https://gluebenchmark.com",
    licence="each task's own",
    citation="Wang et al., 2018, arXiv 1804.07461",
    default_shots=0,
    average="micro",
)
