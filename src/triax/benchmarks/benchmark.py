"""What every benchmark declares."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from triax.core.dataset import Average, Dataset


@dataclass(frozen=True)
class Benchmark(ABC):
    name: str
    description: str
    source: str
    licence: str
    citation: str
    default_shots: int
    average: Average

    @abstractmethod
    def parts(self) -> list[str]:
        """The names that may follow `name/`."""

    @abstractmethod
    def load(
        self, part: str | None, data_dir: Path | None, *, demonstrations: bool, seed: int = 0
    ) -> Dataset:
        """All of it or one part. The demonstrations' files are needed only if asked for."""
