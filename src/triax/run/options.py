"""The options of a run, checked before any work."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from triax.core.dataset import Method
from triax.core.errors import TriaxError, did_you_mean
from triax.prompts.layouts import PROMPTS
from triax.readers.settings import ReadSettings
from triax.variants.making import Selection

METHODS = {
    "auto": "letter for single choice and true/false, if the model can; otherwise generate",
    "letter": "the likelihood of each option's label",
    "text": "the likelihood of each option's text",
    "generate": "the model writes its answer",
    "cot": "the model reasons step by step, and then writes its answer",
}


@dataclass(frozen=True, kw_only=True)
class Options:
    shots: int | None = None
    limit: int | None = None
    variants: str | None = None
    glossary: Path | None = None
    method: str = "auto"
    prompt: str = "official"
    seed: int = 0
    chat: bool | None = None
    system: str | None = None
    temperature: float = 0
    max_tokens: int | None = None
    extract: str | None = None
    data_dir: Path | None = None
    reading: ReadSettings = field(default_factory=ReadSettings)

    def __post_init__(self) -> None:
        _check_at_least("--shots", self.shots, 0)
        _check_at_least("--limit", self.limit, 1)
        _check_at_least("--max-tokens", self.max_tokens, 1)
        if self.variants is not None:
            Selection.parse(self.variants)
        _check_among("--method", self.method, METHODS)
        _check_among("--prompt", self.prompt, PROMPTS)
        if not 0 <= self.temperature <= 100:
            raise TriaxError(f"--temperature takes a number from 0 to 100, not {self.temperature}.")
        try:
            re.compile(self.extract or "")
        except (re.error, OverflowError, RecursionError) as error:
            raise TriaxError(f"--extract is not a regular expression: {error}.") from error

    @property
    def wanted_method(self) -> Method | None:
        return None if self.method == "auto" else cast(Method, self.method)


def _check_at_least(option: str, value: int | None, least: int) -> None:
    if value is not None and not (isinstance(value, int) and value >= least):
        raise TriaxError(f"{option} takes a whole number, {least} or more, not {value!r}.")


def _check_among(option: str, value: str, known: Collection[str]) -> None:
    if value not in known:
        raise TriaxError(
            f"{option} takes {', '.join(known)}; not {value!r}.{did_you_mean(value, known)}"
        )
