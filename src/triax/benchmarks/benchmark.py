"""What every benchmark declares. One in any module of this package is found."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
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
    scoring: str = field(default="letter; accuracy", kw_only=True)
    """Its default method and its metrics, in words."""
    is_suite: bool = field(default=False, kw_only=True)
    """If so, its name stands for all its parts, each with a result, and their mean score."""

    def parts(self) -> list[str]:
        """The names that may follow `name/`."""
        return []

    def has_part(self, part: str) -> bool:
        return part in self.parts()

    @abstractmethod
    def load(
        self, part: str | None, data_dir: Path | None, *, demonstrations: bool, seed: int = 0
    ) -> Dataset:
        """All of it or one part. The demonstrations' files are needed only if asked for."""


@dataclass(frozen=True)
class Suite:
    """A name for several DATA."""

    name: str
    members: Sequence[str]
    description: str = ""
    variants: str | None = None
    """The default of `--variants`."""
    metrics: Sequence[str] = ()
    """Measured on each member that they suit."""
