"""What is asked: questions, and the cases made from them."""

from collections.abc import Hashable, Mapping
from string import ascii_uppercase
from typing import Literal, NamedTuple, Self, TypeAlias

from pydantic import Field

from triax.core.evidence import Evidence
from triax.core.messages import msg
from triax.core.record import Record, StoredText, Text, is_empty, is_none
from triax.core.text import squeezed

LABELS = tuple(ascii_uppercase)
DIGIT_LABELS = tuple(str(number) for number in range(1, len(LABELS) + 1))
HAN_LABELS = tuple("甲乙丙丁戊己庚辛壬癸子丑寅卯辰巳午未申酉戌亥天地玄黄")
_OTHER_ALPHABETS = {each[:1]: each for each in (DIGIT_LABELS, HAN_LABELS)}
ORIGINAL = "original"
OPEN_BOOK = "book:open"
"""The original after the passage that it was drafted from."""
REPEAT = "repeat:1"
"""The original once more, which shows how much a sampling model differs from itself."""
UNANSWERABLE = "unanswerable"
"""A relation, and the answer to a calculation that lacks a quantity."""
UNRECORDED = msg("the recording has no reply under this relation")
UNWRITTEN = msg("the rewriter gave no reply")
"""The reason for a skip that is a variant's failed request."""

Match: TypeAlias = Literal["exact", "words", "squad"]
Answer: TypeAlias = bool | str


def subject_of(tags: Mapping[str, str]) -> str:
    return tags.get("subject") or tags.get("sector", "")


class Part(NamedTuple):
    """A question's place among those that are also scored as one whole."""

    whole: int
    place: int
    of: int


class FollowUp(NamedTuple):
    text: str
    reference: str = ""


class Question(Record):
    id: str
    kind: str = "single"
    """The name of one in `triax.kinds`."""
    text: str
    context: str = ""
    choices: tuple[str, ...] = ()
    gold: Answer
    """`B`, `ACD`, true, `1250` or `3/4`, or text, by kind. For `open`, any reference answer."""
    unit: str = ""
    tolerance: str = ""
    """For a number: how far off is still right, as `0.5` or `2%`."""
    is_exact: bool = Field(default=False, exclude_if=is_empty)
    """Whether a decimal key is the very value. In a user's bank it may have been rounded."""
    blanks: tuple[tuple[str, ...], ...] = ()
    """For text: the accepted answers for each blank."""
    any_order: bool = False
    true_first: bool = True
    """For true/false: whether A stands for true."""
    key_points: tuple[str, ...] = ()
    """For `open`: what a good answer says."""
    rationale: str = ""
    """The working. A demonstration shows it where the layout says so."""
    references: tuple[str, ...] = ()
    """For text and `open`: all the accepted answers, if there are several."""
    match: Match | None = None
    """For text: a benchmark's own rule. The whole reply must be an accepted answer exactly, word
    for word, or after SQuAD's normalising. Without it, the answer is read from the reply."""
    may_abstain: bool = False
    """For text: whether `unanswerable` is the empty answer."""
    continues: bool = False
    """For text: the answer is the next word. It is right if the model finds it the likeliest."""
    frame: str = ""
    """For text whose `choices` are candidates: the sentence that holds one, at `{}`."""
    grades: tuple[float, ...] = ()
    """What each choice earns, if that is not just 1 for the key."""
    follow_ups: tuple[FollowUp, ...] = Field(default=(), exclude_if=is_empty)
    """For `open`: the later turns of a conversation."""
    skills: tuple[str, ...] = Field(default=(), exclude_if=is_empty)
    """For `open`: what a judge grades one by one."""
    temperature: float | None = Field(default=None, exclude_if=is_none)
    """The publisher's."""
    language: str
    tags: dict[str, str] = Field(default_factory=dict)
    cluster: str | None = None
    """Shared by questions that are not independent, such as those on one passage."""
    part: Part | None = None
    pool: str | None = None
    """Which of the publisher's demonstrations it gets, if not its subject's."""
    evidence: Evidence | None = Field(default=None, exclude_if=is_none)
    skip_reason: Text = Field(default="", exclude_if=is_empty)
    """Why it is never asked, such as a picture that it needs. It is counted as `skipped`."""
    rewordings: dict[str, str] = Field(default_factory=dict, exclude=True)
    """Other stems for it, by relation. They are in no checksum, and are stored only as variants."""
    dropped: dict[str, Text] = Field(default_factory=dict, exclude=True)
    """Why a rewording that was written for it, or asked for, is not used; by relation."""
    needed: tuple[str, ...] | None = Field(default=None, exclude=True)
    """For a number: some in the stem without which it has no answer, if that is known."""

    @property
    def subject(self) -> str:
        return subject_of(self.tags)

    @property
    def labels(self) -> tuple[str, ...]:
        if self.kind == "text":
            return ()
        return LABELS[: 2 if self.kind == "boolean" else len(self.choices)]

    @property
    def accepted(self) -> tuple[str, ...]:
        return self.references or (self.blanks[0] if len(self.blanks) == 1 else (str(self.gold),))

    @property
    def turns(self) -> tuple[str, ...]:
        """All that is asked in each."""
        first = f"{self.context}\n{self.text}" if self.context else self.text
        return first, *(each.text for each in self.follow_ups)

    def reference_at(self, turn: int) -> str:
        return self.follow_ups[turn - 1].reference if turn else str(self.gold)

    @property
    def content(self) -> Hashable:
        """What two copies share, whatever their case, spacing and order of options."""
        return squeezed(self.context), squeezed(self.text), frozenset(map(squeezed, self.choices))


class Edit(NamedTuple):
    """`old`, at `start` in the original, became `new`."""

    start: int
    old: str
    new: str
    part: Literal["text", "context"] | int = "text"
    """A number is that of an option, from 0."""


class Case(Record):
    """A question as it is asked. A variant holds its own wording, kind and gold in `question`."""

    question: Question
    labels: tuple[str, ...]
    variant: str = ORIGINAL
    parent: str | None = None
    """The case of the same question that this one is compared with, if any is."""
    answer_map: tuple[tuple[Answer, Answer], ...] = ()
    """Pairs of an answer, or one label of it, and the same in `parent`. Empty if they are alike."""
    edits: tuple[Edit, ...] = ()
    lists_verdicts: bool = False
    """For true/false after demonstrations that have options: it shows two options as well."""
    way_out: str = Field(default="", exclude_if=is_empty)
    """The answer that says that the question has none, if it offers one. It may be the key."""
    skips: dict[str, StoredText] = Field(default_factory=dict)
    """For an original: why each relation that gave it no variant was skipped."""

    @classmethod
    def original(cls, question: Question) -> Self:
        return cls(question=question, labels=question.labels)

    @property
    def relation(self) -> str:
        return self.variant.partition(":")[0]

    @property
    def is_alternative(self) -> bool:
        """Whether it is the original, asked with another `--prompt` or `--method`, or a book."""
        return self.relation in ("prompt", "method", "book")

    @property
    def is_reworded(self) -> bool:
        """Whether it is the original or one of its wordings, and so counts for robustness."""
        return not (self.is_alternative or self.way_out)

    @property
    def alphabet(self) -> tuple[str, ...]:
        """All labels of the sort that this case has."""
        return _OTHER_ALPHABETS.get(self.labels[:1], LABELS)
