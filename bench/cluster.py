"""Whether the driver keeps up with 64 simulated replicas on a Ray of this machine.

The driver is all real: the plan, the executor, the pool and the store. A replica sleeps for as long
as its chunk would take at a set rate, and gives made-up likelihoods. The replicas share a few Ray
actors, so that they leave the driver a core. Only the asking is timed.
"""

import argparse
import asyncio
import gc
import json
import random
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import ray

import triax
from triax.core.model import Model, ModelInfo
from triax.core.requests import Likelihoods
from triax.models import providers
from triax.models.cluster import pool
from triax.models.cluster.address import LOCAL
from triax.models.cluster.connection import connected
from triax.models.cluster.replica import Answers
from triax.run import executor, job

OPTIONS = 4
PARTS = ("pump", "valve", "boiler", "breaker", "turbine", "bearing", "conveyor", "furnace")
INFO = ModelInfo(name="simulated", source="simulated", identity={"revision": "1"})


class Simulated(Model):
    """The driver's side of it."""

    info = INFO

    def answer(self, requests):
        raise NotImplementedError


@ray.remote(num_cpus=0)
class Replicas:
    def __init__(self):
        self._turns = defaultdict(asyncio.Lock)

    async def answer(self, replica, rate, requests):
        async with self._turns[replica]:  # One chunk at a time, as a real one.
            due = time.monotonic() + len(requests) / rate
            replies = {
                key: Likelihoods(
                    logprobs=[-3 * random.random() for _ in request.continuations],
                    greedy=[False] * len(request.continuations),
                    prompt_tokens=len(request.prompt) // 4,
                    seconds=1 / rate,
                )
                for key, request in requests
            }
            await asyncio.sleep(due - time.monotonic())
        return Answers(replies, INFO, len(requests) / rate)


class TimedError(Exception):
    """Ends the run before it is scored."""


def write_bank(path: Path, questions: int) -> Path:
    chance = random.Random(0)
    with path.open("w", encoding="utf-8") as bank:
        for number in range(questions):
            part = chance.choice(PARTS)
            question = {
                "question": f"Inspection 1-{number} found that a {part} ran hot under load and was "
                "noisy at rest, although it had been serviced. Which spare is needed?",
                "choices": [f"a new {each} of its size" for each in chance.sample(PARTS, OPTIONS)],
                "answer": chance.choice("ABCD"),
            }
            print(json.dumps(question), file=bank)
    return path


def asking(actors, replicas: int, rate: float, requests: int) -> tuple[int, float, float]:
    """The replies that were stored, the time that they took, and the driver's CPU time."""
    numbers, figures = count(), []

    def replica(*_):
        number = next(numbers)
        answer = actors[number % len(actors)].answer
        calls = SimpleNamespace(remote=lambda chunk: answer.remote(number, rate, chunk))
        return SimpleNamespace(answer=calls)

    def timed(stage, on_progress):
        asked = len(stage.pending())
        started, used = time.perf_counter(), time.process_time()
        executor.execute(stage, on_progress)
        figures.extend((asked, time.perf_counter() - started, time.process_time() - used))
        assert not stage.pending(), "some replies were not stored"
        raise TimedError

    with tempfile.TemporaryDirectory() as work, ExitStack() as patches, suppress(TimedError):
        for owner, name, stand_in in (
            (providers, "open_with", lambda *_: Simulated()),
            (pool, "shares", lambda *_: [(0, 1)] * replicas),  # Chunks as for a GPU each.
            (pool, "_actor", lambda *_: SimpleNamespace(remote=replica)),
            (pool.Pool, "close", lambda _: None),
            (job, "execute", timed),
        ):
            patches.enter_context(patch.object(owner, name, stand_in))
        bank = write_bank(Path(work, "bank.jsonl"), requests // OPTIONS)
        triax.evaluate(bank, "simulated:", shots=5, variants="order", ray=True, out=f"{work}/run")
    return tuple(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rates", type=float, nargs="+", default=[50, 100, 200, 400])
    parser.add_argument("--replicas", type=int, default=64)
    parser.add_argument("--actors", type=int, default=2)
    parser.add_argument("--requests", type=int, default=128_000)
    given = parser.parse_args()
    gc.set_threshold(200_000)  # As in the command.
    print("| Each replica | Offered | Stored | Share | Driver's CPU for a reply |")
    print("|---|---|---|---|---|")
    with connected(LOCAL):
        actors = [Replicas.remote() for _ in range(given.actors)]
        ray.get([actor.answer.remote(0, 1, []) for actor in actors])
        for rate in given.rates:
            replies, seconds, cpu = asking(actors, given.replicas, rate, given.requests)
            offered, stored = given.replicas * rate, replies / seconds
            print(
                f"| {rate:,.0f} | {offered:,.0f} | {stored:,.0f} | {stored / offered:.0%} "
                f"| {1000 * cpu / replies:.2f} ms |",
                flush=True,
            )


if __name__ == "__main__":
    main()
