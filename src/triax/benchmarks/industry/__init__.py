"""The industrial benchmark that ships with triax. docs/industry.md describes its files."""

from triax.benchmarks.industry.benchmark import CHINESE, ENGLISH

__all__ = ["CHINESE", "ENGLISH"]
