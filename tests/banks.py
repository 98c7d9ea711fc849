"""Reading a bank as a run does."""

import json
from pathlib import Path

from triax.readers.bank import read_bank, refuse_bad_rows
from triax.readers.settings import ReadSettings


def read_path(path, **settings):
    dataset = read_bank(str(path), ReadSettings(**settings))
    refuse_bad_rows(dataset, ReadSettings(**settings))
    return dataset


def read(content, suffix=".csv", saved_as="utf-8", **settings):
    path = Path(f"bank{suffix}")
    path.write_bytes(content.encode(saved_as) if isinstance(content, str) else content)
    return read_path(path, **settings).questions


def read_json(*rows):
    return read("\n".join(map(json.dumps, rows)), ".jsonl")
