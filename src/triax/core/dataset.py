"""A set of questions with all that is needed to ask them, whether a benchmark or a user's file."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeAlias

from triax.core.compact import CompactList
from triax.core.questions import Question
from triax.core.rubric import Rubric

Method: TypeAlias = Literal["letter", "text", "generate", "cot"]
WRITTEN = ("generate", "cot")
LIST_SEPARATOR = "; "
Average: TypeAlias = Literal["micro", "macro"]


@dataclass(frozen=True)
class Layout:
    """How a question becomes a prompt."""

    instruction: str = ""
    """Opens the prompt. `{topic}` stands for the subject's name."""
    stem_label: str = ""
    cue: str = ""
    """Closes a question."""
    gap: str = " "
    """Stands between the cue and an answer."""
    true_false: tuple[str, str] = ("True", "False")
    strip_stem: bool = False
    last_cue: str | None = None
    """Closes the question that is asked, where that differs from the demonstrations."""
    unit_note: str = ""
    """Follows the stem of a question that has a `{unit}`."""
    context_label: str = ""
    options_label: str = ""
    """A line above the options."""
    option_form: str = "{label}. {text}"
    option_words: tuple[tuple[str, str], ...] = ()
    """Pairs of a choice, and the word that is shown and scored in its place."""
    scored_form: str = "{option}"
    """What `--method text` scores for an option. It may have `{question}` too."""
    full_stop: str = ""
    """Closes a stem that does not end with it."""
    lists_options: bool = False
    """Even under `--method text`."""
    answer_form: str = "{answer}"
    """In a demonstration of a written answer. It may have `{rationale}` too."""
    stops: tuple[str, ...] | None = None
    """Where a reply ends without a chat template, if the benchmark says."""
    after_example: str = "\n\n"
    after_examples: str = ""
    template: str | None = None
    """With `{question}`, and perhaps `{context}` and `{choices}`. It takes the labels' place."""


@dataclass(frozen=True)
class Cloze:
    """How a masked model is asked."""

    template: str
    """With `{question}`, `{mask}` and perhaps `{context}`."""
    words: Mapping[str, str]
    """For each option's text."""


LayoutKey: TypeAlias = tuple[str, Method]
"""The values of `--prompt` and `--method`."""


@dataclass(frozen=True)
class Unread:
    """A row of a user's bank that did not become a question."""

    place: str
    reason: str
    cells: Mapping[str, str]
    """What it holds, by the columns of the plain form where those are known."""


@dataclass
class ReadReport:
    """How a user's bank was understood."""

    tables: list[str] = field(default_factory=list)
    """For each sheet or file, which column was taken for what."""
    places: CompactList[tuple[str, str]] = field(default_factory=CompactList)
    """Each question's id, and where it is."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One for each bad row, or for a whole sheet or file where the fault is of all its rows."""
    unread: list[Unread] = field(default_factory=list)
    blanked: list[str] = field(default_factory=list)
    """The ids of those whose key was taken out of their stem."""

    @property
    def bad_rows(self) -> int:
        return len(self.unread)


class Census:
    """What there is among some questions. One pass finds it all, since there may be a million."""

    def __init__(self, questions: Iterable[Question]) -> None:
        self.kinds, self.subjects, self.reworded_by = set[str](), set[str](), set[str]()
        self.languages, self.authors = Counter[str](), Counter[str]()
        for question in questions:
            self.kinds.add(question.kind)
            self.subjects.add(question.subject)
            self.reworded_by.update(question.rewordings, question.dropped)
            self.languages[question.language] += 1
            if question.evidence and question.evidence.author:
                self.authors[question.evidence.author] += 1


@dataclass(frozen=True)
class Dataset:
    name: str
    questions: Sequence[Question]
    checksum: str
    version: str | None = None
    demonstrations: Mapping[str, Sequence[Question]] | None = None
    """The publisher's, by subject and in order. If None, they are drawn from `questions`."""
    default_shots: int = 0
    average: Average = "micro"
    """`micro` weighs every question alike, `macro` every subject."""
    layouts: Mapping[LayoutKey, Layout] = field(default_factory=dict)
    """The publisher's own, which take the place of the general ones."""
    subject_layouts: Mapping[str, Mapping[LayoutKey, Layout]] = field(default_factory=dict)
    """Those of a subject that has its own."""
    keeps_instruction: bool = False
    """Whether only its layouts' instruction says what the task is, so that all others need it."""
    topics: Mapping[str, str] = field(default_factory=dict)
    """Each subject's name in prompts."""
    published: bool = False
    """Whether it is a benchmark, whose scores others may compare with theirs."""
    altered_files: Sequence[str] = ()
    """Those that differ from the publisher's."""
    departure: str = ""
    """Any other reason that these are not the published questions."""
    method: Method | None = None
    """The publisher's, which `--method auto` takes if the model can."""
    metrics: Sequence[str] = ("accuracy",)
    """The official ones, the headline first."""
    scorers: Sequence[str] = ()
    """Those that give them, by name, and any others."""
    extract: str | None = None
    """The default of `--extract`."""
    max_tokens: int | None = None
    cloze: Cloze | None = None
    relations: Collection[str] | None = None
    """If not all are sound for such questions, those that are."""
    protocol: str | None = None
    """The default of `--protocol`."""
    pass_marks: Mapping[str, float] = field(default_factory=dict)
    """By subject, for exams that have their own."""
    suites: Sequence[str] = ()
    """Those that it is run as a member of."""
    variants: str | None = None
    """The default of `--variants`, if it is not `standard`."""
    listed_tags: Sequence[str] = ()
    """Those whose value is a list. A question is in the group of each."""
    rubric: Rubric = field(default_factory=Rubric)
    official_rubric: Callable[[Path | None], Rubric] | None = None
    """The publisher's prompts for judges, or those in a file of the same form."""
    read_report: ReadReport | None = None
    is_part: bool = False
    """Whether it is only some of a benchmark's or a file's questions."""
    notes: Sequence[str] = ()
    """On where its rewordings came from."""

    @cached_property
    def census(self) -> Census:
        return Census(self.questions)
