"""Records in and out of the run database. Every write is one transaction."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from importlib.resources import files
from itertools import groupby
from typing import Annotated, Any, TypeAlias

from pydantic import Field, TypeAdapter
from pydantic_core import from_json

from triax.core.batches import ahead, batches
from triax.core.budget import Budget, Ledger
from triax.core.digest import digest
from triax.core.model import ModelInfo
from triax.core.questions import Case
from triax.core.ratings import Rating
from triax.core.requests import JUDGE, Ask, Failure, Reply, Request
from triax.core.results import SCORING_VERSION, Task

PlannedCases: TypeAlias = Iterable[tuple[Case, Sequence[Ask]]]
Outcomes: TypeAlias = Sequence[tuple[Case, Ask, Reply | None]]
LEDGER = "spent"
"""The name of what a round has spent."""

_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="kind")])
_REPLY: TypeAdapter[Reply] = TypeAdapter(Annotated[Reply, Field(discriminator="kind")])
_PREFIXES_KEPT = 256
_KEYS_AT_ONCE = 100
# A question's cases have fixed positions, so questions can join the plan in any order.
_CASES_PER_QUESTION = 1 << 16
_DRAFTED = {"cases": "REPLACE", "asks": "ABORT", "requests": "IGNORE", "prefixes": "IGNORE"}
_OF_A_ROUND = ("settings", "tasks", "cases", "asks", "replies", "failures")


def _request(record: str, prefix: str) -> Request:
    return _REQUEST.validate_python({"prefix": prefix, **from_json(record)})


def _slot(ask: Ask) -> str:
    """The `role` column, which also tells apart a judge's requests for one answer."""
    return f"{ask.role}\n{ask.skill}\n{ask.attempt}" if ask.role.startswith(JUDGE) else ask.role


def _role(slot: str) -> dict[str, Any]:
    if not slot.startswith(JUDGE):
        return {"role": slot}
    role, skill, attempt = slot.rsplit("\n", 2)
    return {"role": role, "skill": skill, "attempt": int(attempt)}


class Store:
    def __init__(self, database: sqlite3.Connection, past: int | None = None) -> None:
        """With `past`, it reads that earlier round."""
        self._database, self._past = database, past
        self._is_fresh = False
        self._doubted: set[str] = set()
        self._is_drafting = False
        self._prefix_id = lru_cache(maxsize=_PREFIXES_KEPT)(self._drafted_prefix)

    def start_round(self) -> None:
        """No reply counts as stored. The next `publish` sets the present round aside."""
        self._is_fresh = True

    def doubt(self, key: str) -> None:
        """Its reply no longer counts as stored. The next `publish` sets it aside."""
        self._doubted.add(key)

    def past_rounds(self) -> list["Store"]:
        """The first first."""
        if self._past or not self._has("past_settings"):
            return []
        rounds = self._database.execute("SELECT DISTINCT round FROM past_settings ORDER BY round")
        return [Store(self._database, number) for (number,) in rounds.fetchall()]

    def draft(self, task: int, questions: Iterable[tuple[int, PlannedCases]]) -> None:
        """Sets questions aside for `publish`, by place. Raters and readers are not held up."""
        if not self._is_drafting:
            for table in _DRAFTED:
                empty = f"SELECT * FROM {table} WHERE 0"
                self._database.execute(f"CREATE TEMP TABLE draft_{table} AS {empty}")
            self._is_drafting = True
        cases = [
            (position, case, asks)
            for place, family in questions
            for position, (case, asks) in enumerate(family, place * _CASES_PER_QUESTION)
        ]
        asked = [(position, ask) for position, _, asks in cases for ask in asks]
        insert = self._database.executemany
        insert(
            "INSERT INTO draft_cases VALUES (?, ?, ?)",
            [(task, position, case.model_dump_json()) for position, case, _ in cases],
        )
        insert(
            "INSERT INTO draft_asks VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(task, at, _slot(ask), ask.turn, ask.sample, ask.shots, ask.key) for at, ask in asked],
        )
        insert(
            "INSERT INTO draft_requests VALUES (?, ?, ?)",
            [
                (key, self._prefix_id(request.prefix), request.model_dump_json(exclude={"prefix"}))
                for _, (key, request, *_) in asked
            ],
        )

    def publish(self, model: ModelInfo, tasks: Sequence[Task] = ()) -> None:
        """Adds the draft to the plan. With `tasks`, it replaces the previous command's plan."""
        execute = self._database.execute
        self._database.commit()  # SQLite refuses a reader that goes on to write.
        with self._database:
            execute("BEGIN IMMEDIATE")
            self._set_aside()
            for table in ("tasks", "cases", "asks") if tasks else ():
                execute(f"DELETE FROM {table}")
            self._save_model(model)
            for number, task in enumerate(tasks):
                execute("INSERT INTO tasks VALUES (?, ?)", (number, task.model_dump_json()))
            if self._is_drafting and not tasks:
                drafted = "SELECT task, position FROM draft_cases"
                execute(f"DELETE FROM asks WHERE (task, position) IN ({drafted})")
            if self._is_drafting:
                for table, on_conflict in _DRAFTED.items():
                    execute(f"INSERT OR {on_conflict} INTO {table} SELECT * FROM draft_{table}")
                    execute(f"DROP TABLE draft_{table}")
        self._is_drafting = self._is_fresh = False
        self._doubted.clear()
        self._prefix_id.cache_clear()

    def questions_asking(self, keys: Collection[str]) -> set[tuple[int, int]]:
        """The task and the place of each question that has one of these requests."""
        rows = self._database.execute("SELECT task, position, key FROM asks") if keys else ()
        return {(task, at // _CASES_PER_QUESTION) for task, at, key in rows if key in keys}

    def save_replies(self, replies: Mapping[str, Reply], model: ModelInfo) -> None:
        """With the model, since asking it teaches us more of it."""
        now = {"received": datetime.now(UTC).replace(microsecond=0)}
        rows: dict[str, list[tuple[str, str]]] = {"replies": [], "failures": []}
        for key, reply in replies.items():
            table = "failures" if isinstance(reply, Failure) else "replies"
            rows[table].append((key, reply.model_copy(update=now).model_dump_json()))
        with self._database:
            self._save_model(model)
            self._database.executemany("DELETE FROM failures WHERE key = ?", zip(replies))
            for table, some in rows.items():
                self._database.executemany(f"INSERT INTO {table} VALUES (?, ?)", some)

    def save_writings(self, replies: Mapping[str, Reply]) -> None:
        """Those of a model that prepares the questions. They outlast a round."""
        rows = ((key, reply.model_dump_json()) for key, reply in replies.items())
        with self._database:
            self._make("writings")
            self._database.executemany("INSERT OR IGNORE INTO writings VALUES (?, ?)", rows)

    def writing(self, key: str) -> Reply | None:
        query = "SELECT record FROM writings WHERE key = ?"
        row = self._has("writings") and self._read(query, key).fetchone()
        return _REPLY.validate_json(row[0]) if row else None

    def ledger(self, name: str) -> Ledger:
        row = self._read("SELECT value FROM settings WHERE name = ?", name).fetchone()
        return Ledger.model_validate_json(row[0]) if row and not self._is_fresh else Ledger()

    def save_spending(self, name: str, budget: Budget) -> None:
        if (ledger := budget.entered_in(before := self.ledger(name))) != before:
            with self._database:
                row = (name, ledger.model_dump_json())
                self._database.execute("REPLACE INTO settings VALUES (?, ?)", row)

    def save_ratings(self, ratings: Iterable[Rating]) -> None:
        """Each replaces its rater's earlier one for the same answer, form and criterion."""
        execute = self._database.execute
        with self._database:
            self._make("ratings")
            for rating in ratings:
                execute(
                    "REPLACE INTO ratings VALUES (?, ?)", (rating.key, rating.model_dump_json())
                )

    def ratings(self) -> list[Rating]:
        """All of them, also those of answers that the saved plan no longer has."""
        return [Rating.model_validate_json(record) for record in self._rating_records()]

    def model(self) -> ModelInfo | None:
        """The model of the saved plan, if there is a plan."""
        row = self._read("SELECT value FROM settings WHERE name = 'model'").fetchone()
        return ModelInfo.model_validate_json(row[0]) if row else None

    def tasks(self) -> list[Task]:
        rows = self._read("SELECT record FROM tasks ORDER BY task")
        return [Task.model_validate_json(record) for (record,) in rows]

    def state(self) -> str:
        """It changes with the plan, the replies to it, the ratings, and the rules of scoring."""
        tasks = self._read("SELECT record FROM tasks ORDER BY task").fetchall()
        counts = "SELECT count(*), count(replies.key), max(replies.rowid) FROM asks"
        answered = (
            () if self._past else self._read(f"{counts} LEFT JOIN replies USING (key)").fetchone()
        )
        rounds = len(self.past_rounds())
        return digest(tasks, answered, rounds, SCORING_VERSION, *self._rating_records())[:12]

    def unanswered(self, role: str) -> list[str]:
        """The keys of the plan's requests that have no reply, each once.

        Those with the same prefix come together, so that it is computed or cached once.
        """
        rows = self._database.execute(
            "SELECT key, prefix FROM asks JOIN requests USING (key) "
            "WHERE (role = ?1 OR instr(role, ?1 || char(10)) = 1) "
            "AND key NOT IN (SELECT key FROM replies) ORDER BY task, position",
            (role,),
        )
        by_prefix: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for key, prefix in rows:
            by_prefix[prefix][key] = None
        return [key for keys in by_prefix.values() for key in keys]

    def undated(self) -> Iterator[tuple[str, Request, Reply]]:
        """The replies that the first release stored, by key."""
        rows = self._database.execute(
            "SELECT key, requests.record, text, replies.record FROM replies "
            "JOIN requests USING (key) JOIN prefixes ON prefix = id "
            """WHERE NOT instr(replies.record, '"received":')"""
        )
        for key, request, prefix, reply in rows:
            yield key, _request(request, prefix), _REPLY.validate_json(reply)

    def requests(self, keys: Iterable[str]) -> Iterator[tuple[str, Request]]:
        for some in batches(keys, _KEYS_AT_ONCE):
            rows = self._database.execute(
                "SELECT key, record, text FROM requests JOIN prefixes ON prefix = id "
                f"WHERE key IN ({', '.join('?' * len(some))})",
                some,
            )
            found = {key: _request(record, prefix) for key, record, prefix in rows.fetchall()}
            yield from ((key, found[key]) for key in some)

    def reply(self, key: str) -> Reply | None:
        if self._is_fresh or key in self._doubted:
            return None
        row = self._database.execute("SELECT record FROM replies WHERE key = ?", (key,)).fetchone()
        return _REPLY.validate_json(row[0]) if row else None

    def outcomes(self, task: int) -> Iterator[tuple[Case, Ask, Reply | None]]:
        """Each ask of `tasks()[task]`, in the data's order, with its reply or latest failure."""
        prefix_named = lru_cache(maxsize=_PREFIXES_KEPT)(self._prefix)
        rows = self._read(
            """
            SELECT cases.record, key, shots, role, turn, sample, prefix, requests.record,
                   coalesce(replies.record, failures.record)
            FROM asks JOIN cases USING (task, position) JOIN requests USING (key)
                LEFT JOIN replies USING (key) LEFT JOIN failures USING (key)
            WHERE task = ? ORDER BY position, role, turn, sample
            """,
            task,
        )
        for case, key, shots, role, turn, sample, prefix, record, reply in ahead(rows):
            request = _request(record, prefix_named(prefix))
            yield (
                Case.model_validate_json(case),
                Ask(key, request, shots, turn=turn, sample=sample, **_role(role)),
                _REPLY.validate_json(reply) if reply else None,
            )

    def questions(self, task: int) -> Iterator[Outcomes]:
        """The same, question by question."""
        groups = groupby(self.outcomes(task), lambda outcome: outcome[0].question.id)
        return ahead(list(group) for _, group in groups)

    def _rating_records(self) -> list[str]:
        query = "SELECT record FROM ratings ORDER BY key"
        return [record for (record,) in self._read(query)] if self._has("ratings") else []

    def _read(self, query: str, *values: object) -> sqlite3.Cursor:
        """In an earlier round, each table's name stands for that round's rows."""
        if self._past:
            rows = "{0} AS NOT MATERIALIZED (SELECT * FROM past_{0} WHERE round = {1})"
            query = f"WITH {', '.join(rows.format(t, self._past) for t in _OF_A_ROUND)} {query}"
        return self._database.execute(query, values)

    def _has(self, table: str) -> bool:
        return bool(self._read("SELECT 1 FROM sqlite_master WHERE name = ?", table).fetchall())

    def _make(self, table: str) -> None:
        statements = files(__package__).joinpath("additions.sql").read_text("utf-8").split(";")
        self._database.execute(next(each for each in statements if f"EXISTS {table} (" in each))

    def _set_aside(self) -> None:
        execute = self._database.execute
        if self._doubted:
            self._make("doubted")
        for key in self._doubted:
            execute("REPLACE INTO doubted SELECT * FROM replies WHERE key = ?", (key,))
            execute("DELETE FROM replies WHERE key = ?", (key,))
        if self._is_fresh and execute("SELECT 1 FROM replies LIMIT 1").fetchall():
            number = len(self.past_rounds()) + 1
            for table in _OF_A_ROUND:
                self._make(f"past_{table}")
                execute(f"INSERT INTO past_{table} SELECT ?, * FROM {table}", (number,))
        for table in _OF_A_ROUND if self._is_fresh else ():
            execute(f"DELETE FROM {table}")

    def _save_model(self, model: ModelInfo) -> None:
        self._database.execute(
            "REPLACE INTO settings VALUES ('model', ?)", (model.model_dump_json(),)
        )

    def _prefix(self, id: str) -> str:
        query = "SELECT text FROM prefixes WHERE id = ?"
        return str(self._database.execute(query, (id,)).fetchone()[0])

    def _drafted_prefix(self, prefix: str) -> str:
        # A prefix is most of a few-shot prompt, so it is stored once.
        self._database.execute("INSERT INTO draft_prefixes VALUES (?, ?)", (digest(prefix), prefix))
        return digest(prefix)
