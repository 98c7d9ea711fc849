"""What reading a reply can give, and what each kind of question must know how to do."""

from enum import Enum
from typing import Protocol, TypeAlias

from triax.core.questions import Answer
from triax.scoring.extract.prose import Prose


class Unreadable(Enum):
    NONE = "no answer was found"
    CUT_OFF = "cut off before the answer"
    REFUSED = "it declines to answer"
    FILTERED = "the provider withheld the answer"
    HEDGED = "it gives more than one answer"
    OTHER_UNIT = "its answer is in a unit of another kind"
    NOT_AN_OPTION = "its answer is not one of the options"


Reading: TypeAlias = Answer | Unreadable


class Reader(Protocol):
    def stated(self, text: str) -> Reading | None:
        """The answer with which `text` begins. It follows words such as "the answer is"."""

    def opening(self, prose: Prose) -> Reading | None:
        """The answer, if the reply opens with it."""

    def implied(self, prose: Prose) -> Reading | None:
        """The answer that a whole reply settles on without announcing it."""
