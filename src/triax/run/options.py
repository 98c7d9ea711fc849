"""The options of a run, checked before any work."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from triax.core.errors import TriaxError, did_you_mean
from triax.prompts.layouts import PROMPTS

METHODS = {
    "auto": "the benchmark's published method, or else letter",
    "letter": "the likelihood of each option's label",
    "text": "the likelihood of each option's text",
}


@dataclass(frozen=True)
class Options:
    shots: int | None = None
    limit: int | None = None
    variants: str = "none"
    method: str = "auto"
    prompt: str = "official"
    seed: int = 0
    data_dir: Path | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        _check_at_least("--shots", self.shots, 0)
        _check_at_least("--limit", self.limit, 1)
        _check_among("--variants", self.variants, ("none",))
        _check_among("--method", self.method, METHODS)
        _check_among("--prompt", self.prompt, PROMPTS)


def _check_at_least(option: str, value: int | None, least: int) -> None:
    if value is not None and not (isinstance(value, int) and value >= least):
        raise TriaxError(f"{option} takes a whole number, {least} or more, not {value!r}.")


def _check_among(option: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise TriaxError(
            f"{option} takes {' or '.join(known)}, not {value!r}.{did_you_mean(value, known)}"
        )
