"""The benchmark's declaration, once for each language."""

from dataclasses import dataclass
from pathlib import Path

from triax.benchmarks.benchmark import Benchmark
from triax.core.dataset import Dataset
from triax.core.digest import digest

# In the signature. Raise it when a question, a key or a draw changes.
VERSION = "1"
SECTORS = (
    "electronic_equipment",
    "equipment_manufacturing",
    "iron_and_steel",
    "mining",
    "power",
    "petrochemicals",
    "building_materials",
    "textiles",
)


@dataclass(frozen=True)
class Industry(Benchmark):
    language: str

    def parts(self) -> list[str]:
        return list(SECTORS)

    def load(
        self, part: str | None, data_dir: Path | None, *, demonstrations: bool, seed: int = 0
    ) -> Dataset:
        from triax.benchmarks.industry.sector import read_sector  # pint is slow to import.

        asked = (part,) if part else SECTORS
        needed = SECTORS if demonstrations else asked
        sectors = {name: read_sector(name, self.language, seed) for name in needed}
        questions = [question for name in asked for question in sectors[name].questions]
        # A sector has one demonstration of each kind, so the others' follow its own.
        solved = [question for sector in sectors.values() for question in sector.demonstrations]
        return Dataset(
            name=f"{self.name}/{part}" if part else self.name,
            questions=questions,
            checksum=digest([question.model_dump(exclude_defaults=True) for question in questions]),
            version=VERSION,
            demonstrations={n: sorted(solved, key=lambda q: q.subject != n) for n in asked},
            default_shots=self.default_shots,
            average=self.average,
            published=True,
            departure=f"--seed {seed} drew other numbers for the calculations" if seed else "",
        )


def _in(language: str, name: str, language_name: str) -> Industry:
    return Industry(
        name=name,
        description=f"1,200 model-written {language_name} questions from eight sectors",
        source="ships with triax",
        licence="Apache-2.0",
        citation=f"triax industry, version {VERSION}",
        default_shots=0,
        average="micro",
        language=language,
    )


CHINESE = _in("zh", "industry", "Chinese")
ENGLISH = _in("en", "industry-en", "English")
