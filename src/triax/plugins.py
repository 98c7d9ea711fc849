"""Benchmarks, relations and model providers are found by entry point, the built-in ones too."""

from importlib.metadata import EntryPoint, entry_points
from typing import Literal


def installed(kind: Literal["benchmarks", "models", "relations"]) -> dict[str, EntryPoint]:
    """By name, in order. Nothing is imported until an entry's `load` is called."""
    found = entry_points(group=f"triax.{kind}")
    return {name: found[name] for name in sorted(found.names)}
