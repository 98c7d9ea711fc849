"""What runs on a worker: the driver's model, opened again and checked to be the same."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import ray

from triax.core.errors import TriaxError
from triax.core.messages import msg
from triax.core.model import Model, ModelInfo
from triax.core.requests import Reply, Request
from triax.models.cluster.model_files import ModelFiles
from triax.models.options import ModelOptions
from triax.models.registry import open_with
from triax.readers.config import ModelEntry


@dataclass(frozen=True)
class ModelSpec:
    provider: str
    name: str
    """With `files`, it is relative to their folder."""
    entry: ModelEntry
    info: ModelInfo
    files: ModelFiles | None = None
    triax_version: str = field(default_factory=lambda: version("triax"))


class Answers(NamedTuple):
    replies: dict[str, Reply]
    info: ModelInfo
    seconds: float
    """Without the time that they waited for the replica, or for the driver."""


class Replica:
    """The model is opened on first use, so one that Ray has restarted is checked again."""

    def __init__(self, spec: ModelSpec, file_server: Any) -> None:
        self._spec, self._file_server = spec, file_server

    def answer(self, requests: Sequence[tuple[str, Request]]) -> Answers:
        """With no requests, it only loads."""
        model, replies = self._model, dict[str, Reply]()
        started = time.monotonic()
        for some in model.answer(requests) if requests else ():
            replies.update(some)
        return Answers(replies, model.info, time.monotonic() - started)

    @cached_property
    def _model(self) -> Model:
        spec = self._spec
        _check(msg("triax version"), version("triax"), spec.triax_version)
        name = spec.name
        if spec.files:
            name = str(Path(spec.files.local_folder(self._read), name))
        model = open_with(spec.provider, name, ModelOptions(spec.entry))
        for key in {**spec.info.identity, **model.info.identity}:
            what = msg("model's {}", key)
            _check(what, model.info.identity.get(key), spec.info.identity.get(key))
        model.info = model.info.model_copy(update={"findings": spec.info.findings})
        model.load()
        return model

    def _read(self, name: str, offset: int) -> bytes:
        if self._file_server is None:
            raise TriaxError("The model's file {} has changed during the run.", name)
        piece: bytes = ray.get(self._file_server.read.remote(name, offset))
        return piece


def _check(what: str, here: object, drivers: object) -> None:
    if here != drivers:
        raise TriaxError(
            "Its {} is {}, and the driver's is {}. Give every machine the same triax and the "
            "same model.",
            what,
            here,
            drivers,
        )
