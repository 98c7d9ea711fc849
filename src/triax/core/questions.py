"""What is asked: questions, and the cases made from them."""

from collections.abc import Hashable
from string import ascii_uppercase
from typing import Literal, Self, TypeAlias

from pydantic import Field

from triax.core.record import Record
from triax.core.text import squeezed

LABELS = tuple(ascii_uppercase)
ORIGINAL = "original"

Kind: TypeAlias = Literal["single", "multi", "boolean", "number", "text", "open"]
Answer: TypeAlias = bool | str


class Question(Record):
    id: str
    kind: Kind = "single"
    text: str
    context: str = ""
    choices: tuple[str, ...] = ()
    gold: Answer
    """`B`, `ACD`, true, `1250` or `3/4`, or text, by kind. For `open`, any reference answer."""
    unit: str = ""
    tolerance: str = ""
    """For a number: how far off is still right, as `0.5` or `2%`."""
    blanks: tuple[tuple[str, ...], ...] = ()
    """For text: the accepted answers for each blank."""
    any_order: bool = False
    true_first: bool = True
    """For true/false: whether A stands for true."""
    language: str
    tags: dict[str, str] = Field(default_factory=dict)
    cluster: str | None = None
    """Shared by questions that are not independent, such as those on one passage."""

    @property
    def subject(self) -> str:
        return self.tags.get("subject", "")

    @property
    def content(self) -> Hashable:
        """What two copies share, whatever their case, spacing and order of options."""
        return squeezed(self.context), squeezed(self.text), frozenset(map(squeezed, self.choices))


class Case(Record):
    """A question as it is asked. A variant holds its own wording, kind and gold in `question`."""

    question: Question
    labels: tuple[str, ...]
    variant: str = ORIGINAL
    parent: str | None = None
    """The variant of the same question that this one is compared with."""
    answer_map: tuple[tuple[Answer, Answer], ...] = ()
    """Pairs of an answer here and the same answer in `parent`."""

    @classmethod
    def original(cls, question: Question) -> Self:
        options = 2 if question.kind == "boolean" else len(question.choices)
        return cls(question=question, labels=LABELS[:options])

    @property
    def answers(self) -> tuple[Answer, ...]:
        """The answer that each option stands for."""
        first = self.question.true_first
        return (first, not first) if self.question.kind == "boolean" else self.labels
