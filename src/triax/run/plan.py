"""The plan of a run: the questions taken so far, each with the requests that it needs now."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from triax.core.batches import AHEAD, batches
from triax.core.budget import Budget
from triax.core.model import Model
from triax.core.requests import Reply, Request, TooLong
from triax.run.planning import Family, Planner
from triax.store.store import LEDGER, Store


class Plan:
    """A question is planned once, and again only when a reply that it waited for has come."""

    def __init__(
        self, store: Store, planners: Sequence[Planner], model: Model, budget: Budget
    ) -> None:
        self.store, self._planners, self._model, self._budget = store, planners, model, budget
        self._is_new = True
        self._waiting: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self._outdated: set[tuple[int, int]] = set()
        self._too_long: set[str] = set()

    def add(self, task: int, places: Iterable[int]) -> Iterator[Family]:
        """They are not stored until `save`, so a run that goes no further leaves the last plan."""
        for some in batches(places, AHEAD):
            families = [self._family(task, place) for place in some]
            self.store.draft(task, zip(some, families, strict=True))
            yield from families

    def _family(self, task: int, place: int) -> Family:
        def awaited(key: str) -> Reply | None:
            if (reply := self.store.reply(key)) is None:
                self._waiting[key].add((task, place))
            return reply

        return self._planners[task].family(place, self.store.reply, awaited)

    def save(self) -> None:
        """With all that the latest replies have changed."""
        for task, place in sorted(self._outdated | self.store.questions_asking(self._too_long)):
            self.store.draft(task, [(place, self._family(task, place))])
        self._outdated, self._too_long = set(), set()
        tasks = [planner.task for planner in self._planners] if self._is_new else []
        self.store.publish(self._model.info, tasks)
        self.store.save_spending(LEDGER, self._budget)
        self._is_new = False

    def take(self, replies: Mapping[str, Reply]) -> None:
        self.store.save_replies(replies, self._model.info)
        self.store.save_spending(LEDGER, self._budget)
        for key, reply in replies.items():
            self._outdated.update(self._waiting.pop(key, ()))
            if isinstance(reply, TooLong):
                self._too_long.add(key)


@dataclass(frozen=True)
class PlannedStage:
    """The requests of one role in a plan."""

    plan: Plan
    role: str
    model: Model

    def pending(self) -> list[str]:
        self.plan.save()
        return self.plan.store.unanswered(self.role)

    def requests(self, keys: Sequence[str]) -> Iterator[tuple[str, Request]]:
        return self.plan.store.requests(keys)

    def save(self, replies: Mapping[str, Reply]) -> None:
        self.plan.take(replies)
