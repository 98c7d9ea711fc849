"""What `--protocol` names: a paper's own way to ask questions and to measure uncertainty.

One in any module of `triax.protocols` is found.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence

from triax.analysis.observations import Groups, Metrics, Observations
from triax.core.dataset import Dataset, Layout, Method
from triax.core.metric import Metric
from triax.core.questions import Question
from triax.core.results import Task
from triax.plugins import found


class Protocol(ABC):
    name: str
    prompts: Sequence[str]
    """It takes no others. The first gives the accuracy."""
    metrics: Mapping[str, Metric]
    """Its own, beyond the table's."""
    headlines: Sequence[str]
    """The metrics that the paper reports."""

    @abstractmethod
    def prepared(self, dataset: Dataset) -> Dataset:
        """With the questions and demonstrations as the paper has them."""

    @abstractmethod
    def layout(self, prompt: str, question: Question, has_examples: bool) -> Layout: ...

    @abstractmethod
    def check(self, methods: Sequence[Method]) -> None:
        """Raises `TriaxError` unless the questions can be asked by these."""

    @abstractmethod
    def prediction_sets(
        self, rows: Observations, groups: Groups, asked: Mapping[str, int], alpha: float
    ) -> dict[Hashable, Metrics]:
        """By group. `asked` counts the questions of each pool, scored or not."""

    def notes(self, task: Task) -> Iterator[str]:
        return iter(())


def protocols() -> dict[str, Protocol]:
    return found("protocols", Protocol)
