"""A DATA argument -> a dataset."""

import os
from pathlib import Path

from triax.benchmarks.benchmark import Benchmark
from triax.core.dataset import Dataset
from triax.core.errors import TriaxError, did_you_mean
from triax.plugins import installed
from triax.readers.bank import read_bank
from triax.readers.settings import ReadSettings
from triax.readers.sources import HUB
from triax.store.files import home_expanded


def benchmarks() -> list[Benchmark]:
    return [entry.load() for entry in installed("benchmarks").values()]


def benchmark_named(name: str) -> Benchmark:
    entries = installed("benchmarks")
    if name not in entries:
        raise TriaxError(
            f"{name} is not the name of a whole benchmark.{did_you_mean(name, entries)}"
        )
    benchmark: Benchmark = entries[name].load()
    return benchmark


def open_data(
    name: str, data_dir: Path | None, reading: ReadSettings, *, demonstrations: bool, seed: int = 0
) -> Dataset:
    # A folder that happens to share a benchmark's name does not hide the benchmark.
    if name.startswith(HUB) or os.path.isfile(home_expanded(name)):
        return read_bank(name, reading)
    family, _, part = name.rstrip("/").partition("/")
    if family in installed("benchmarks"):
        benchmark = benchmark_named(family)
        if part and part not in benchmark.parts():
            nearest = did_you_mean(part, benchmark.parts(), prefix=f"{family}/")
            raise TriaxError(
                f"There is no benchmark {name}.{nearest} `triax list {family}` shows its parts."
            )
        folder = _data_dir(data_dir)
        return benchmark.load(part or None, folder, demonstrations=demonstrations, seed=seed)
    if name and os.path.isdir(home_expanded(name)):
        return read_bank(name, reading)
    raise TriaxError(
        f"There is no file or benchmark {name}.{_nearest(name)} `triax list` shows the benchmarks."
    )


def _data_dir(given: Path | None) -> Path | None:
    folder = given or os.environ.get("TRIAX_DATA")
    if not folder:
        return None
    path = home_expanded(folder)
    if not os.path.isdir(path):
        origin = "--data-dir" if given else "TRIAX_DATA"
        raise TriaxError(f"{origin} names {folder}, which is not a folder. Correct or omit it.")
    return path


def _nearest(name: str) -> str:
    known = [b.name for b in benchmarks()]
    known += [f"{b.name}/{part}" for b in benchmarks() for part in b.parts()]
    if Path(name).suffix and os.path.isdir(Path(name).parent):
        known = [str(path) for path in Path(name).parent.glob("*.*")]
    return did_you_mean(name, known)
