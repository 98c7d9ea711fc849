"""What a kind of question declares. One in any module of this package is found."""

from collections.abc import Sequence

from triax.core.errors import TriaxError, did_you_mean
from triax.core.model import Model
from triax.core.questions import Answer, Case, Question
from triax.extraction.excerpt import Excerpt
from triax.extraction.reading import Reader, Reading
from triax.extraction.reply import final_answer
from triax.extraction.short_text import TextReader
from triax.plugins import found


class Kind:
    """By default the answer is a few written words, which must equal the key."""

    name: str
    bank_names = ""
    """What a bank's column of kinds may call it, with spaces between."""
    answer_form = ("", "")
    """What a prompt asks the model to write, in English and in Chinese."""
    picks_one = False
    """Whether the answer is one of its options, so that likelihoods can choose it."""
    has_key = True
    """Whether an answer is right or wrong, which a rewording must not change."""
    is_judged = False
    """Whether it takes long answers, and perhaps several turns, which judges or people grade."""
    is_prose = False
    """Whether the answer is in the model's own words."""
    is_document = False
    """Whether nothing is asked, and its whole text is scored by its likelihood."""

    # How it is asked.

    def is_scored_as_text(self, question: Question, model: Model) -> bool:
        """For one that does not pick an option: whether likelihoods can stand in for writing."""
        return False

    def answers(self, case: Case) -> tuple[Answer, ...]:
        """The answer that each option stands for."""
        return case.labels

    def options(self, case: Case, true_false: Sequence[str]) -> tuple[str, ...]:
        return case.question.choices

    def relabelled(self, question: Question, alphabet: Sequence[str]) -> Case:
        """As a demonstration before a question whose labels are from `alphabet`."""
        return Case.original(question)

    # How it is read.

    def key_from(self, cell: str) -> Answer:
        """From a bank's answer, where there are no options. Raises ValueError."""
        return cell

    def reader(self, case: Case) -> Reader:
        return TextReader(case.question)

    def read(
        self, case: Case, reply: Excerpt, *, cut_off: bool, pattern: str | None = None
    ) -> Reading:
        return final_answer(self.reader, case, reply, cut_off=cut_off, pattern=pattern)

    # How it is compared.

    def is_right(self, question: Question, answer: Answer) -> bool:
        return answer == question.gold

    def are_alike(self, question: Question, one: Answer, other: Answer) -> bool:
        """Whether two answers say the same, right or not."""
        if one == other:
            return True
        right = self.is_right(question, one), self.is_right(question, other)
        return all(right) if any(right) else self.are_equal(question, one, other)

    def are_equal(self, question: Question, one: Answer, other: Answer) -> bool:
        """For two wrong answers that are written differently."""
        return False

    def credit(self, question: Question, answer: Answer | None) -> float | None:
        """Where an answer can be partly right."""
        return None

    def chance(self, case: Case) -> float:
        """The accuracy of guessing. A written answer cannot be guessed."""
        return 1 / len(case.labels) if case.labels else 0

    def in_parent(self, case: Case, answer: Answer) -> Answer:
        """A variant's answer, as the case that it is compared with would put it."""
        return dict(case.answer_map)[answer] if case.answer_map else answer

    # How it is shown.

    def details(self, question: Question) -> dict[str, object]:
        """Its own fields, for `triax preview --json`."""
        return {}


def kinds() -> dict[str, Kind]:
    return found("kinds", Kind)


def kind_named(name: str) -> Kind:
    if (kind := kinds().get(name)) is None:
        raise TriaxError("There is no kind of question {}.{}", name, did_you_mean(name, kinds()))
    return kind


def kind_of(asked: Question | Case) -> Kind:
    name = asked.question.kind if isinstance(asked, Case) else asked.kind
    return found("kinds", Kind).get(name) or kind_named(name)  # Each case needs it twenty times.
