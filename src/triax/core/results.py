"""What comes out: a score for each case, and the summary of a run. These are the JSON formats."""

from typing import Literal, TypeAlias

from pydantic import Field, JsonValue

from triax.core.dataset import Average, Method
from triax.core.questions import Answer
from triax.core.record import Record, is_none

FORMAT_VERSION = 1

Status: TypeAlias = Literal["ok", "unreadable", "failed", "skipped", "ungraded"]


class Task(Record):
    """One DATA argument as it was run: all that scoring needs besides cases and replies."""

    name: str
    method: Method
    """For the questions that can be asked by any."""
    extract: str | None = None
    shots: int
    average: Average
    questions: int
    """In the whole data, before `--limit`."""
    subjects: int
    published: bool
    altered_files: tuple[str, ...]
    departure: str = ""
    bad_rows: int = 0
    notes: tuple[str, ...] = ()
    relations: dict[str, str] = Field(default_factory=dict)
    """Those that `--variants` asked for, each with its category."""
    signature: dict[str, JsonValue]


class Score(Record):
    data: str
    id: str
    variant: str
    status: Status
    reason: str | None = None
    answer: Answer | None = None
    gold: Answer
    unit: str | None = Field(default=None, exclude_if=is_none)
    correct: bool | None = None
    credit: float | None = Field(default=None, exclude_if=is_none)
    correct_norm: bool | None = Field(default=None, exclude_if=is_none)
    parent: str | None = Field(default=None, exclude_if=is_none)
    consistent: bool | None = Field(default=None, exclude_if=is_none)
    """Whether a variant's answer, mapped back, is that of its `parent`."""
    response: str | None = None
    logprobs: tuple[float, ...] | None = Field(default=None, exclude_if=is_none)
    tied: bool = False
    shots: int


class Estimate(Record):
    """A number with its 95% interval. Where either is undefined it is None, with a reason."""

    value: float | None
    low: float | None = None
    high: float | None = None
    n: int
    method: str
    reason: str | None = Field(default=None, exclude_if=is_none)


class Group(Record):
    metrics: dict[str, Estimate]


class Reach(Record):
    """How far a relation applied."""

    category: str
    questions: int
    variants: int
    """Those that were scored."""
    skipped: dict[str, int]
    """Questions, by the reason."""


class Result(Record):
    signature: dict[str, JsonValue]
    counts: dict[Status, int]
    variant_counts: dict[Status, int]
    metrics: dict[str, Estimate]
    groups: dict[str, dict[str, Group]]
    relations: dict[str, Reach]
    flips: dict[str, list[str]]
    """By question, the variants under which its answer changed."""
    shots_used: dict[str, int]
    """How many scored questions had each number of demonstrations."""
    ties: int
    bad_rows: int
    """Left out by `--skip-bad-rows`."""
    comparable: bool | None
    """Whether the publisher's questions were all scored, unchanged. None for a user's file."""
    notes: list[str]


class Summary(Record):
    format_version: int = FORMAT_VERSION
    model: str
    device: str | None
    results: dict[str, Result]

    @property
    def has_failures(self) -> bool:
        return any(r.counts["failed"] or r.variant_counts["failed"] for r in self.results.values())
