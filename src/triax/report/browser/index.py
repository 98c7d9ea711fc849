"""The questions of one run or several, gathered on disk so that memory does not grow with them."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from pydantic_core import from_json, to_json

from triax.analysis.accuracy.ratings import Ratings
from triax.analysis.summary import Outcomes
from triax.core.batches import AHEAD, batches
from triax.core.results import Task
from triax.report.browser import entries
from triax.report.browser.entries import CONFIDENT, Heading, Mark
from triax.report.browser.shortlist import Shortlist, rank
from triax.scoring.score import Scored, score_question
from triax.store.store import Store

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE prefixes (number INTEGER PRIMARY KEY, text TEXT UNIQUE);
CREATE TABLE answers (place, model, mark, heading, prefixes, original, variants);
CREATE UNIQUE INDEX by_place ON answers (place, model);
"""


class Page(NamedTuple):
    """One model's answers to a question. The last two are JSON."""

    model: int
    mark: Mark
    prefixes: list[int]
    original: bytes
    variants: bytes


class QuestionIndex:
    def __init__(self, unshared: Collection[str] = ()) -> None:
        """A DATA that is `unshared` may go by another name in other runs: its file has moved."""
        self._unshared = unshared
        self._database = sqlite3.connect("")  # A file of SQLite's own, gone once it is closed.
        self._database.executescript(_SCHEMA)
        self._number_of = lru_cache(maxsize=256)(self._numbered)
        self._count, self._shortlist = 0, Shortlist()
        self._places: dict[Hashable, int] = {}
        """Of the questions that runs share."""
        self.left_out = Counter[tuple[str, int, tuple[str, ...]]]()
        """Those that no page has room for: by DATA, flags, and the sources that were too sure."""
        self.reasons: set[str] = set()
        """Those that the page shows, which are translated once its language is known."""
        self.variants: set[str] = set()
        """With the relations that gave none."""
        self.skills: set[str] = set()
        self.thresholds: set[float] = set()
        """From where an answer counts as confident."""

    def close(self) -> None:
        self._database.close()

    def add(self, task: Task, scored: Sequence[Scored], outcomes: Outcomes) -> None:
        """One question of a run that is shown alone."""
        self._count += 1
        place, mark = self._count, entries.mark(task, scored)
        self._note(task, scored)
        # Which source of confidence counts is known only at the end, so this allows for any.
        misplaced = tuple(source for source, (_, is_so) in mark.predictions.items() if is_so)
        if self._shortlist.would_take(rank(place, mark.flags | CONFIDENT * any(misplaced), [mark])):
            self._shortlist.add(rank(place, mark.flags, [mark]))
            self._put((place, 0, mark), task, scored, outcomes)
        else:
            self.left_out[task.name, mark.flags, misplaced] += 1

    def add_run(self, store: Store, model: int) -> None:
        """One of several runs. Models are side by side only on the very same question."""
        given, copies = store.ratings(), Counter[Hashable]()
        for number, task in enumerate(store.tasks()):
            ratings = Ratings(rating for rating in given if rating.data == task.name)
            data = None if task.name in self._unshared else task.name
            for some in batches(store.questions(number), AHEAD):
                scores = [ratings.add(score_question(task, each), "", ()) for each in some]
                marks = [entries.mark(task, scored) for scored in scores]
                for outcomes, scored, mark in zip(some, scores, marks, strict=True):
                    content = (data, scored[0].samples[0].checksum)
                    copies[content] += 1  # A bank may hold a question twice.
                    key = (*content, copies[content])
                    place = self._places.setdefault(key, len(self._places) + 1)
                    self._note(task, scored)
                    self._put((place, model, mark), task, scored, outcomes)

    def marks(self) -> Iterator[tuple[int, dict[int, Mark]]]:
        """For each question, its place, and its marks by model."""
        rows = self._database.execute(
            "SELECT place, model, mark FROM answers ORDER BY place, model"
        )
        for place, some in groupby(rows, lambda row: row[0]):
            yield place, {model: Mark(*from_json(mark)) for _, model, mark in some}

    def question(self, place: int) -> tuple[Heading, list[Page]]:
        query = "SELECT * FROM answers WHERE place = ? ORDER BY model"
        rows = self._database.execute(query, (place,)).fetchall()
        return Heading(*from_json(rows[0][3])), [
            Page(model, Mark(*from_json(mark)), from_json(prefixes), original, variants)
            for _, model, mark, _, prefixes, original, variants in rows
        ]

    def prefix(self, number: int) -> str:
        query = "SELECT text FROM prefixes WHERE number = ?"
        return str(self._database.execute(query, (number,)).fetchone()[0])

    def _note(self, task: Task, scored: Sequence[Scored]) -> None:
        case = scored[0].case
        self.thresholds.add(task.criteria.confident)
        self.reasons.update([s.reason for each in scored for s in each.samples if s.reason])
        self.reasons.update(case.skips.values())
        self.variants.update(case.skips, [each.case.variant for each in scored[1:]])
        self.skills.update(case.question.skills if task.published else ())

    def _put(
        self,
        marked: tuple[int, int, Mark],
        task: Task,
        scored: Sequence[Scored],
        outcomes: Outcomes,
    ) -> None:
        (place, model, mark), heading = marked, entries.heading(task, scored[0].case)
        original, *variants = cases = entries.details(scored, outcomes, self._number_of)
        used = {a["prompt"]["prefix"] for each in cases for a in each["attempts"] if "prompt" in a}
        row = (place, model, *map(to_json, (mark, heading, sorted(used), original, variants)))
        self._database.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _numbered(self, prefix: str) -> int:
        execute = self._database.execute
        execute("INSERT OR IGNORE INTO prefixes VALUES (NULL, ?)", (prefix,))
        return int(execute("SELECT number FROM prefixes WHERE text = ?", (prefix,)).fetchone()[0])
