"""What the pool hands to whom, with a stand-in for Ray whose calls end in the order they began."""

from types import SimpleNamespace

import pytest
from ray.exceptions import ActorDiedError

from triax.core.model import ModelInfo
from triax.core.requests import Generation, GenerationRequest
from triax.models.cluster import pool
from triax.models.cluster.replica import Answers, ModelSpec
from triax.readers.config import ModelEntry

INFO = ModelInfo(name="m", source="m", identity={})
REQUEST, REPLY = GenerationRequest(prefix="", body="", max_tokens=1), Generation(text="")
REPLICAS, LEAST = 4, 16


class Cluster:
    def __init__(self):
        self.calls, self.dead, self.read, self.read_by_call = [], set(), 0, []

    def actor(self, _, node, *__):
        def ask(chunk):
            self.calls.append(call := (node, tuple(key for key, _ in chunk)))
            self.read_by_call.append(self.read)
            return call

        actor = SimpleNamespace(answer=SimpleNamespace(remote=ask))
        return SimpleNamespace(remote=lambda *_: actor)

    def get(self, call):
        self.calls.remove(call)
        node, keys = call
        if node in self.dead:
            raise ActorDiedError
        return Answers(dict.fromkeys(keys, REPLY), INFO, seconds=0.01)

    def requests(self, count):
        for number in range(count):
            self.read += 1
            yield str(number), REQUEST

    def held(self):
        return [sum(node == each for node, _ in self.calls) for each in range(REPLICAS)]


@pytest.fixture
def cluster(monkeypatch):
    made = Cluster()
    nodes = [{"NodeID": n, "NodeName": "host", "Resources": {"CPU": 1}} for n in range(REPLICAS)]
    ray = SimpleNamespace(wait=lambda calls, **_: (calls[:1], []), get=made.get, kill=id)
    for name, stand_in in {"ray": ray, "_nodes": lambda: nodes, "_actor": made.actor}.items():
        monkeypatch.setattr(pool, name, stand_in)
    made.pool = pool.Pool(ModelSpec("", "", ModelEntry(device="cpu"), INFO))
    while len(made.pool.infos) < REPLICAS:
        made.pool._collect(pool.Chunks(()))
    return made


def test_each_replica_has_a_chunk_to_spare_while_the_driver_stores(cluster):
    count, stored = 20_000, 0
    for replies in cluster.pool.answer(cluster.requests(count)):
        stored += len(replies)
        assert cluster.read - stored <= 3 * REPLICAS * 512 + 1
        if cluster.read < count:
            assert cluster.held() == [2] * REPLICAS
    assert stored == count


def test_the_first_replica_begins_before_the_work_of_all_is_read(cluster):
    next(cluster.pool.answer(cluster.requests(1000)))
    assert cluster.read_by_call[REPLICAS] < REPLICAS * LEAST


def test_no_chunk_waits_behind_another_at_the_end(cluster):
    for _ in cluster.pool.answer(cluster.requests(2 * REPLICAS * LEAST)):
        assert max(cluster.held()) <= 1


def test_both_chunks_of_a_lost_replica_go_to_the_others(cluster, caplog):
    batches = cluster.pool.answer(cluster.requests(1000))
    answered = [*next(batches)]
    assert cluster.held()[1] == 2
    cluster.dead.add(1)
    answered += [key for replies in batches for key in replies]
    assert sorted(map(int, answered)) == list(range(1000))
    assert caplog.text.count("Going on without") == 1
