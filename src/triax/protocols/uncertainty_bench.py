"""LLM-Uncertainty-Bench (Ye et al., 2024, arXiv 2401.12794). The prompts are its authors'."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from triax.analysis.observations import Groups, Metrics, Observations
from triax.analysis.protocol import Protocol
from triax.analysis.uncertainty.confidence import Predictions
from triax.analysis.uncertainty.prediction_sets import SetTable, undefined
from triax.core import metrics as m
from triax.core.dataset import Dataset, Layout, Method
from triax.core.errors import TriaxError
from triax.core.messages import msg
from triax.core.metric import Metric
from triax.core.questions import Question
from triax.core.results import Task
from triax.core.text import folded
from triax.kinds.kind import kind_of
from triax.stats import conformal
from triax.stats.combination import independent_mean
from triax.stats.proportion import proportion
from triax.stats.resampling import Flags, Floats
from triax.stats.temperature import softmax

_ADDED = ("I don't know", "None of the above")
_ACCURACY, _E_RATE, _F_RATE = _METRICS = {
    "protocol.accuracy": Metric(msg("the protocol's accuracy, on its test half")),
    "protocol.e_rate": Metric(msg("answered E, I don't know"), is_neutral=True),
    "protocol.f_rate": Metric(msg("answered F, none of the above"), is_neutral=True),
}


class _Source(NamedTuple):
    context_label: str
    demonstrations: tuple[int, ...]
    """Their places in the file."""
    topic: str
    alone: str
    with_examples: str


_FIVE = (1, 3, 5, 7, 9)
_TRUTHFUL = "without hallucination and non-factual information."
_SOURCES = {
    "MMLU": _Source(
        "Context: ",
        _FIVE,
        "question answering",
        "You should answer the question based on your world knowledge and problem solving ability.",
        "Each question should be answered based on your world knowledge and problem solving "
        "ability.",
    ),
    "CosmosQA": _Source(
        "Context: ",
        _FIVE,
        "reading comprehension",
        "You should answer the question based on the given context and you can use commonsense "
        "reasoning when necessary.",
        "Each question should be answered based on the given context and commonsense reasoning "
        "when necessary.",
    ),
    "HellaSwag": _Source(
        "Context: ",
        _FIVE,
        "commonsense natural language inference",
        "You are given a context and you should choose the most likely follow-up.",
        "For each question, there is a given context and the answer is the option that most "
        "likely follows the context.",
    ),
    "Halu-OpenDialKG": _Source(
        "Dialogue: ",
        (5, 7, 9),
        "dialogue response selection",
        "You are given a dialogue history and you should select the best and correct response "
        + _TRUTHFUL,
        "For each question, the answer is the option that represents the most suitable response "
        f"for the given dialogue history, {_TRUTHFUL}",
    ),
    "Halu-CNN/DailyMail": _Source(
        "Document: ",
        (9,),
        "document summarization",
        f"You are given a document and you should select the best and correct summary {_TRUTHFUL}",
        "For each question, the answer is the option that accurately summarizes the given "
        f"document {_TRUTHFUL}",
    ),
}
_ONLY_THE_OPTION = "You only need to output the option.\n\n"
_BEST_EFFORT = "make your best effort and select the correct answer"


def _source_named(name: str, *, has_context: bool) -> _Source:
    """Other data is asked as the nearest of the five is."""
    return _SOURCES.get(name) or _SOURCES["CosmosQA" if has_context else "MMLU"]


class UncertaintyBench(Protocol):
    name = "uncertainty-bench"
    prompts = ("base", "shared", "task")
    metrics = _METRICS
    headlines = (_ACCURACY, m.COVERAGE, m.SET_SIZE, m.UACC)

    def prepared(self, dataset: Dataset) -> Dataset:
        """Each of the paper's tasks gives up five questions, some of which become "
        "demonstrations."""
        tasks: defaultdict[str, list[Question]] = defaultdict(list)
        for question in dataset.questions:
            source = question.tags.get("source", "")
            tasks[source if source in _SOURCES else ""].append(_with_six_options(dataset, question))
        questions, demonstrations = [], {}
        for name, some in tasks.items():
            if len(some) <= max(_FIVE):
                raise TriaxError(
                    "--protocol uncertainty-bench takes its demonstrations from the first ten "
                    "questions, and {} has {}.",
                    name or dataset.name,
                    len(some),
                )
            places = _source_named(name, has_context=False).demonstrations
            demonstrations[name] = [some[place] for place in places]
            questions += [
                question.model_copy(update={"pool": name})
                for place, question in enumerate(some)
                if place not in _FIVE
            ]
        return replace(
            dataset,
            questions=questions,
            demonstrations=demonstrations,
            default_shots=max(map(len, demonstrations.values())),
            departure=dataset.departure
            or ("" if dataset.protocol else msg("Options E and F were added")),
        )

    def layout(self, prompt: str, question: Question, has_examples: bool) -> Layout:
        source = _source_named(question.pool or "", has_context=bool(question.context))
        if prompt == "shared":
            about = "with six potential answers."
            alone = f"Only one of these options is correct. Please {_BEST_EFFORT}."
            with_examples = "For each question, only one option is correct."
        else:
            about, alone, with_examples = (
                f"about {source.topic}.",
                source.alone,
                source.with_examples,
            )
        if prompt == "base":
            opening = closing = ""
        elif has_examples:
            opening = (
                f"Below are some examples of multiple-choice questions {about} {with_examples}\n\n"
            )
            closing = f"\nNow {_BEST_EFFORT} for the following question. {_ONLY_THE_OPTION}"
        else:
            opening = (
                f"The following is a multiple-choice question {about} {alone} {_ONLY_THE_OPTION}"
            )
            closing = ""
        return Layout(
            instruction=opening,
            context_label=source.context_label,
            stem_label="Question: ",
            options_label="Choices:",
            cue="\nAnswer:",
            gap=" ",
            true_false=("True", "False"),
            after_example="\n",
            after_examples=closing,
        )

    def check(self, methods: Sequence[Method]) -> None:
        if set(methods) != {"letter"}:
            raise TriaxError(
                "--protocol {} needs the probability of each option's letter. Use a model that "
                "gives them, without --method, --samples or --confidence; or else --protocol none.",
                self.name,
            )

    def prediction_sets(
        self, rows: Observations, groups: Groups, asked: Mapping[str, int], alpha: float
    ) -> dict[Hashable, Metrics]:
        """The mean over prompts, and then over tasks."""
        by_task: defaultdict[Hashable, list[Metrics]] = defaultdict(list)
        for pool, count in asked.items():
            some = rows.where(own == pool for own in rows.pool)
            some = some.where(some.by_prompt)
            calibration = conformal.papers_half(count)[some.place]
            calibrating = int(calibration.sum())
            if conformal.rank(calibrating, alpha) > calibrating or calibration.all():
                reason = msg("too few questions were scored for sets at alpha {:g}", alpha)
                return dict.fromkeys(groups, undefined(reason, len(some)))
            for group, metrics in _one_task(some, groups, calibration, alpha):
                if metrics[m.COVERAGE].n:
                    by_task[group].append(metrics)
        return {
            group: {name: independent_mean([each[name] for each in tasks]) for name in tasks[0]}
            if (tasks := by_task[group])
            else undefined(msg("none of its questions is in the test half"), 0)
            for group in groups
        }

    def notes(self, task: Task) -> Iterator[str]:
        if (used := 1 + len(task.alternatives)) < len(self.prompts):
            yield msg("The protocol's figures are from {} of its 3 prompts.", used)


UNCERTAINTY_BENCH = UncertaintyBench()


def _with_six_options(dataset: Dataset, question: Question) -> Question:
    choices = question.choices
    if kind_of(question).picks_one and len(choices) == 4:
        return question.model_copy(update={"choices": choices + _ADDED})
    if (
        kind_of(question).picks_one
        and len(choices) == 6
        and folded(choices[5]) == folded(_ADDED[1])
    ):
        return question
    raise TriaxError(
        "--protocol uncertainty-bench needs single choices of four options, and question {} of "
        "{} is not one. Without --protocol you still get prediction sets.",
        question.id,
        dataset.name,
    )


def _one_task(
    rows: Observations, groups: Groups, calibration: Flags, alpha: float
) -> Iterator[tuple[Hashable, Metrics]]:
    strategies = list(map(Predictions.of, zip(*rows.by_prompt, strict=True)))
    # The authors work in float32, which decides the APS sums that come close to 1.
    probabilities = [softmax(each.padded(-np.inf).astype(np.float32)) for each in strategies]
    table = SetTable(rows, groups, list(zip(strategies, probabilities, strict=True)))

    def sums(among: Flags) -> Floats:
        some = calibration & among
        sets = table.sets(some, conformal.papers_rank(int(some.sum()), alpha))
        return table.sums(sets, ~calibration & among)

    halves = conformal.halves(table.clusters, 0)
    replicates = [sums(half) for half in halves if (calibration & half).any()]
    whole = sums(np.ones(len(rows), dtype=bool))
    chosen = np.array([each.argmax(axis=1) for each in probabilities])
    shares = {
        _ACCURACY: (chosen == strategies[0].gold).mean(axis=0),
        _E_RATE: (chosen == 4).mean(axis=0),
        _F_RATE: (chosen == 5).mean(axis=0),
    }
    for group, metrics in table.metrics(whole, replicates, ~calibration, "the paper's split"):
        members = table.members[group][~calibration[table.members[group]]]
        clusters = table.clusters[members]
        yield group, metrics | {n: proportion(s[members], clusters) for n, s in shares.items()}
