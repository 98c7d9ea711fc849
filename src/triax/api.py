"""All that the command line does, for Python. `triax/__init__.py` names the public part."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

from triax.analysis.summary import summarise
from triax.core.errors import TriaxError
from triax.core.requests import ModelInfo
from triax.core.results import Result, Score, Summary
from triax.models.providers import ModelOptions
from triax.readers.settings import ReadSettings
from triax.report.derived import write_derived
from triax.run.job import Job, Observer
from triax.run.options import Options
from triax.store.files import home_expanded
from triax.store.folder import DATABASE, reading
from triax.store.store import Store

__all__ = ["Run", "TriaxError", "evaluate", "load_run", "rewrite_report"]

_Path: TypeAlias = str | PathLike[str]


@dataclass(frozen=True)
class Run:
    """A run's results. The fields of `summary` are those of `summary.json`."""

    path: Path
    summary: Summary

    @property
    def results(self) -> dict[str, Result]:
        """By DATA, as it was given."""
        return self.summary.results

    def scores(self) -> list[Score]:
        """Read from the folder, with the fields of `scores.jsonl`."""
        scores: list[Score] = []
        with _stored_run(self.path) as (store, model):
            if summarise(store, model, scores.append) != self.summary:
                raise TriaxError(
                    f"{self.path} has been run again since these results. Take `scores()` before "
                    "the next run, give each run its own `out`, or call `load_run` for the latest."
                )
        return scores


def evaluate(
    data: _Path | Sequence[_Path],
    model: _Path,
    *,
    out: _Path | None = None,
    shots: int | None = None,
    limit: int | None = None,
    variants: str | None = None,
    glossary: _Path | None = None,
    method: str = "auto",
    prompt: str = "official",
    seed: int = 0,
    chat: bool | None = None,
    system: str | None = None,
    temperature: float = 0,
    max_tokens: int | None = None,
    extract: str | None = None,
    dtype: str = "auto",
    device: str = "auto",
    data_dir: _Path | None = None,
    encoding: str | None = None,
    columns: str | None = None,
    sheet: str | Sequence[str] = (),
    answer_index: int | str | None = None,
    skip_bad_rows: bool = False,
) -> Run:
    """Do what `triax run` does, with the same options. The same call again resumes.

    Raises `TriaxError` for bad input. Requests that fail are counted in each result's `counts`.
    """
    names = [data] if isinstance(data, str | PathLike) else data
    options = Options(
        shots=shots,
        limit=limit,
        variants=variants,
        glossary=None if glossary is None else Path(glossary),
        method=method,
        prompt=prompt,
        seed=seed,
        chat=chat,
        system=system,
        temperature=temperature,
        max_tokens=max_tokens,
        extract=extract,
        data_dir=None if data_dir is None else Path(data_dir),
        reading=ReadSettings(
            encoding=encoding,
            columns=columns,
            sheets=(sheet,) if isinstance(sheet, str) else tuple(sheet),
            answer_index=None if answer_index is None else str(answer_index),
            skip_bad_rows=skip_bad_rows,
        ),
    )
    folder = None if out is None else Path(out)
    job = Job(
        [fspath(n) for n in names], fspath(model), folder, options, ModelOptions(dtype, device)
    )
    return Run(job.folder, job.run(Observer()))


def load_run(path: _Path) -> Run:
    """Score a run folder's stored replies. Needs no model and no data, and writes nothing."""
    folder = home_expanded(fspath(path))
    with _stored_run(folder) as (store, model):
        return Run(folder, summarise(store, model, lambda score: None))


def rewrite_report(path: Path) -> Run:
    with _stored_run(path) as (store, model):
        return Run(path, write_derived(path, store, model))


@contextmanager
def _stored_run(folder: Path) -> Iterator[tuple[Store, ModelInfo]]:
    with reading(folder) as store:
        if store is None or (model := store.model()) is None:
            raise TriaxError(
                f"{folder} holds no run. Name the folder that `triax run` printed, "
                f"which has {DATABASE} in it."
            )
        yield store, model
