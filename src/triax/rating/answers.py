"""The answers that runs hold, and ratings on their way into those runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from triax.core.questions import Case, Question
from triax.core.ratings import Rating, answer_digest
from triax.core.results import Score, Task
from triax.kinds.kind import kind_of
from triax.scoring.score import score_question
from triax.store.folder import amending, stored_run


class Place(NamedTuple):
    data: str
    id: str
    variant: str
    sample: int | None
    turn: int | None


@dataclass(frozen=True)
class Answer:
    folder: Path
    model: str
    task: Task
    case: Case
    original: Question
    scores: Sequence[Score]
    """Its own comes last, after those of a conversation's earlier turns."""
    digest: str

    @property
    def place(self) -> Place:
        score = self.scores[-1]
        return Place(score.data, score.id, score.variant, score.sample, score.turn)

    @property
    def is_open(self) -> bool:
        return kind_of(self.case).is_judged

    @property
    def has_scale(self) -> bool:
        """Whether its judges, or the rubric of its skills, settle what a grade means."""
        return self.is_open and bool(self.task.judges or self.case.question.skills)


class RunRating(NamedTuple):
    folder: Path
    rating: Rating


def read_answers(folders: Iterable[Path]) -> list[Answer]:
    return [answer for folder in folders for answer in _answers_in(folder)]


def stored_ratings(folder: Path) -> list[Rating]:
    with stored_run(folder) as (store, _):
        return store.ratings()


def save(entries: Iterable[RunRating]) -> None:
    """No run is written to until all of them can be."""
    by_folder: defaultdict[Path, list[Rating]] = defaultdict(list)
    for folder, rating in entries:
        by_folder[folder].append(rating)
    with ExitStack() as stack:
        # Always in one order, so that two commands never wait for each other.
        folders = sorted(by_folder, key=Path.resolve)
        stores = [stack.enter_context(amending(folder)) for folder in folders]
        for folder, store in zip(folders, stores, strict=True):
            store.save_ratings(by_folder[folder])


def _answers_in(folder: Path) -> Iterator[Answer]:
    with stored_run(folder) as (store, model):
        for number, task in enumerate(store.tasks()):
            for outcomes in store.questions(number):
                scored = score_question(task, outcomes)
                original = scored[0].case.question
                for case, scores in scored:
                    for at, score in enumerate(scores):
                        if score.response is not None or score.answer is not None:
                            so_far = scores[at - (score.turn or 0) : at + 1]
                            digest = answer_digest(case, score)
                            yield Answer(folder, model.name, task, case, original, so_far, digest)
