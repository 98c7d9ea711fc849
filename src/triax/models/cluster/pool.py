"""The replicas of one model: where they run, and what each is asked next."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from triax.core.errors import StoppedError, TriaxError
from triax.core.messages import inform, msg, sentences, warn
from triax.core.model import ModelInfo
from triax.core.requests import Reply, Request
from triax.models.cluster.chunks import Chunk, Chunks, next_size
from triax.models.cluster.model_files import FileServer
from triax.models.cluster.replica import Answers, ModelSpec, Replica
from triax.readers.config import ModelEntry

_RETRIES = {"max_restarts": 3, "max_task_retries": 3}
_LEAST_ON_CPU, _LEAST_ON_GPU = 16, 128
_SECONDS_BETWEEN_LOOKS = 5
_T = TypeVar("_T")


@dataclass(eq=False)
class _Worker:
    actor: Any
    host: str
    least: int
    size: int
    is_loaded: bool = False
    chunks: int = 0
    """How many it has been handed and has not answered."""


class Pool:
    """Ray restarts a replica that dies, and asks it again. If it cannot, the others take over."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self.infos: dict[_Worker, ModelInfo] = {}
        """What each replica last said of itself."""
        self._workers: list[_Worker] = []
        self._at_work: dict[Any, tuple[_Worker, Chunk]] = {}
        self._nodes: set[str] = set()
        self._file_server: Any = None
        self._next_look = 0.0
        self._on_gpus = _is_on_gpus(spec.entry)

    def load(self) -> None:
        """Until one is ready. The others join in as they can."""
        self._enlist()
        if not self._workers:
            raise TriaxError("No machine of the Ray cluster offers a CPU. Start a worker.")
        inform("Replicas on Ray: {}. Waiting for one to be free and load.", len(self._workers))
        while not self.infos:
            self._collect(Chunks(()))

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        chunks = Chunks(requests)
        self._hand_out(chunks)
        while chunks or any(chunk for _, chunk in self._at_work.values()):
            replies = self._collect(chunks)
            self._hand_out(chunks)  # First, so that they work while the driver stores.
            if replies:
                yield replies

    def close(self) -> None:
        if ray.is_initialized():
            for actor in filter(None, (self._file_server, *(m.actor for m in self._workers))):
                ray.kill(actor)

    def _enlist(self) -> None:
        """Also the machines that have joined since the last look."""
        self._next_look = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        nodes = _nodes()
        if self._spec.files and len(nodes) > 1 and self._file_server is None:
            here = ray.get_runtime_context().get_node_id()
            self._file_server = _actor(FileServer, here, 0, 0).remote(self._spec.files.folder)
        is_spread = bool(self._spec.entry.device_map)
        for node in (node for node in nodes if node["NodeID"] not in self._nodes):
            self._nodes.add(node["NodeID"])
            for cpus, gpus in shares(node["Resources"], self._on_gpus, is_spread):
                actor = _actor(Replica, node["NodeID"], cpus, gpus)
                least = _LEAST_ON_GPU if gpus else _LEAST_ON_CPU
                worker = _Worker(
                    actor.remote(self._spec, self._file_server), node["NodeName"], least, least
                )
                self._workers.append(worker)
                self._ask(worker, [])

    def _hand_out(self, chunks: Chunks) -> None:
        """Each gets a chunk to spare, so that it need not wait while the driver reads or stores.

        Not near the end, where that chunk might wait behind another while a replica is idle.
        """
        replicas = len(self._workers)
        for held in (0, 1):
            for worker in self._workers:
                due = worker.is_loaded and worker.chunks == held
                if due and chunks.has_more_than(held * worker.least * replicas):
                    self._ask(worker, chunks.take(worker.size, worker.least, replicas))

    def _ask(self, worker: _Worker, chunk: Chunk) -> None:
        worker.chunks += 1
        self._at_work[worker.actor.answer.remote(chunk)] = worker, chunk

    def _collect(self, chunks: Chunks) -> Mapping[str, Reply]:
        if time.monotonic() >= self._next_look:
            self._enlist()
        done, _ = ray.wait(list(self._at_work), timeout=1)
        if not done:
            return {}
        worker, chunk = self._at_work[done[0]]
        try:
            answered: Answers = ray.get(done[0])
        except RayError as error:
            cause = error.cause if isinstance(error, RayTaskError) else error
            if worker.is_loaded and isinstance(cause, TriaxError):
                raise cause from None  # As it would be in one process.
            for call, (owner, lost) in reversed(list(self._at_work.items())):
                if owner is worker:
                    del self._at_work[call]
                    chunks.put_back(lost)
            self._drop(worker, cause)
            return {}
        del self._at_work[done[0]]
        worker.chunks -= 1
        replies, self.infos[worker], seconds = answered
        if chunk:
            worker.size = next_size(len(chunk), seconds, worker.least)
        worker.is_loaded = True
        return replies

    def _drop(self, worker: _Worker, cause: BaseException) -> None:
        self._workers.remove(worker)
        ray.kill(worker.actor)
        reason: object = cause
        if not isinstance(cause, TriaxError):
            *_, last_line = ["", *str(cause).strip().splitlines()]
            reason = f"{type(cause).__name__}: {last_line[:300].rstrip('.')}."
            if not worker.is_loaded:
                advice = msg("Every machine needs the same triax, with the same extras.")
                reason = sentences([reason, advice])
        if self._workers:
            warn("Going on without a replica on {}. {}", worker.host, reason)
        elif self.infos:
            raise StoppedError("The last replica, on {}, is lost. {}", worker.host, reason)
        else:
            raise TriaxError("No replica could load the model. On {}: {}", worker.host, reason)


def on_each_machine(entry: ModelEntry, ask: Callable[[], _T]) -> list[_T]:
    """What those that would get a replica say. It takes no CPU or GPU, and so waits for none.

    One that cannot say is passed over: its replica will fail too, and give the reason.
    """
    task: Any = ray.remote(num_cpus=0, max_calls=1)(lambda: ask())  # noqa: PLW0108
    calls = [
        task.options(scheduling_strategy=_tied_to(node["NodeID"])).remote()
        for node in _nodes()
        if shares(node["Resources"], _is_on_gpus(entry), is_spread=False)
    ]
    answers = []
    for call in calls:
        with suppress(RayError):
            answers.append(ray.get(call))
    return answers


def shares(offered: Mapping[str, float], on_gpus: bool, is_spread: bool) -> list[tuple[int, int]]:
    """The CPUs and GPUs of each replica on a machine. Ray gives it a thread for each CPU."""
    cpus, gpus = int(offered.get("CPU", 0)), int(offered.get("GPU", 0))
    if not on_gpus:
        return [(cpus, 0)] if cpus else []
    if is_spread:
        return [(cpus, gpus)] if gpus else []
    return [(cpus // gpus, 1) for _ in range(gpus)]


def _is_on_gpus(entry: ModelEntry) -> bool:
    return entry.device != "cpu" and "GPU" in ray.cluster_resources()


def _nodes() -> list[Any]:
    return [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]


def _tied_to(node: str) -> NodeAffinitySchedulingStrategy:
    return NodeAffinitySchedulingStrategy(node, soft=False)


def _actor(kind: type, node: str, cpus: int, gpus: int) -> Any:
    # Tied to its machine: elsewhere it would wait for ever for what our other replicas hold.
    there = _tied_to(node)
    remote: Any = ray.remote(kind)
    return remote.options(num_cpus=cpus, num_gpus=gpus, scheduling_strategy=there, **_RETRIES)
