"""The benchmarks are too slow to run here, and so would not notice that a name has moved."""

import ast
import pkgutil
from pathlib import Path

import pytest


@pytest.mark.slow
def test_what_the_benchmarks_import_from_triax_exists():
    scripts = list((Path(__file__).parents[2] / "bench").glob("*.py"))
    assert scripts
    for script in scripts:
        for node in ast.walk(ast.parse(script.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("triax"):
                for each in node.names:
                    pkgutil.resolve_name(f"{node.module}.{each.name}")
