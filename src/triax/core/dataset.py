"""A set of questions with all that is needed to ask them, whether a benchmark or a user's file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from triax.core.questions import Question

Method: TypeAlias = Literal["letter", "text"]
Average: TypeAlias = Literal["micro", "macro"]


@dataclass(frozen=True)
class Layout:
    """How a question becomes a prompt."""

    instruction: str
    """Opens the prompt. `{topic}` stands for the subject's name."""
    stem_label: str
    cue: str
    """Closes a question."""
    gap: str
    """Stands between the cue and an answer."""
    true_false: tuple[str, str]
    strip_stem: bool = False


LayoutKey: TypeAlias = tuple[str, Method]
"""The values of `--prompt` and `--method`."""


@dataclass(frozen=True)
class Dataset:
    name: str
    questions: Sequence[Question]
    checksum: str
    demonstrations: Mapping[str, Sequence[Question]] | None = None
    """The publisher's, by subject and in order. If None, they are drawn from `questions`."""
    default_shots: int = 0
    average: Average = "micro"
    """`micro` weighs every question alike, `macro` every subject."""
    layouts: Mapping[LayoutKey, Layout] = field(default_factory=dict)
    """The publisher's own, which take the place of the general ones."""
    topics: Mapping[str, str] = field(default_factory=dict)
    """Each subject's name in prompts."""
    published: bool = False
    """Whether there are published scores to compare with."""
    altered_files: Sequence[str] = ()
    """Those that differ from the publisher's."""
    encoding: str | None = None
