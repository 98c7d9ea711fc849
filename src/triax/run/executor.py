"""The one loop that asks a model and stores its replies."""

import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Protocol, TypeAlias

from triax.core.model import Model
from triax.core.requests import Answered, Reply, Request, TooLong

Progress: TypeAlias = Callable[[int, int], object]
"""Told how many of how many requests are answered."""


class Stage(Protocol):
    """One model's share of the work: that of the model under test, a classifier or a judge."""

    @property
    def model(self) -> Model: ...

    def pending(self) -> Sequence[str]:
        """The keys of the requests that the replies so far call for, and that have none."""

    def requests(self, keys: Sequence[str]) -> Iterable[tuple[str, Request]]: ...

    def save(self, replies: Mapping[str, Reply]) -> None: ...


def execute(stage: Stage, on_progress: Progress) -> None:
    """A reply may call for another request, such as a next turn, so this asks until none is new."""
    asked: set[str] = set()  # So that a failed request waits for the next run.
    done = total = skipped = 0
    while keys := [key for key in stage.pending() if key not in asked]:
        asked.update(keys)
        total = max(total, done + len(keys))
        on_progress(done, total)
        with closing(_timed(stage.model, stage.requests(keys))) as batches:
            for replies in batches:
                stage.save(replies)
                too_long = sum(isinstance(reply, TooLong) for reply in replies.values())
                done, skipped = done + len(replies) - too_long, skipped + too_long
                on_progress(done, total)
    if done < total <= done + skipped:
        on_progress(total, total)


def _timed(model: Model, requests: Iterable[tuple[str, Request]]) -> Generator[Mapping[str, Reply]]:
    """All the time since the last replies is shared among the next, waits and failures too."""
    last = time.perf_counter()
    for replies in model.answer(requests):
        answered = {key: r for key, r in replies.items() if isinstance(r, Answered)}
        if not answered or model.answers_by_case:
            yield replies
            continue
        now = time.perf_counter()
        share, last = {"time_share": (now - last) / len(answered)}, now
        yield {**replies, **{key: r.model_copy(update=share) for key, r in answered.items()}}
