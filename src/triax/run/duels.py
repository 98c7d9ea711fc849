"""`triax compare --judge`: each pair of runs' open answers, put to a judge in both orders."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from triax.analysis.compare.duels import Matchup
from triax.analysis.efficiency import Usage
from triax.analysis.observations import cluster_name
from triax.benchmarks import mt_bench
from triax.benchmarks.catalogue import data_folder
from triax.core.budget import Budget
from triax.core.errors import TriaxError
from triax.core.metrics import Spending
from triax.core.options import CompareOptions
from triax.core.questions import ORIGINAL, Question
from triax.core.requests import MODEL, Ask, CaseName, Generation, Reply, Request
from triax.core.results import Estimate
from triax.core.rubric import Brief, Pairing, Rubric
from triax.extraction.reasoning import after_reasoning
from triax.kinds.kind import kind_of
from triax.prompts import judging
from triax.run.executor import Progress, execute
from triax.run.judging import Judge, rubric_named
from triax.scoring.grades import preference
from triax.store.folder import stored_run, writing
from triax.store.store import Store

_LEDGER = "spent on duels"


class _Answered(NamedTuple):
    data: str
    question: Question
    answers: list[str]
    """By turn."""


@dataclass
class _Trial:
    """One order of one matchup."""

    judge: Judge
    question: Question
    brief: Brief
    quoted: str
    runs: tuple[int, int]

    def ask(self, attempt: int) -> Ask:
        brief = judging.reminded(self.brief, self.question) if attempt else self.brief
        return self.judge.ask(brief, CaseName("", self.question.id, ORIGINAL), 0, attempt)

    def tries(self, stores: Sequence[Store]) -> list[tuple[Ask, Reply | None]]:
        """A second comes only after a verdict that could not be read."""
        tries = []
        for ask in map(self.ask, (0, 1)):
            reply = next(filter(None, (stores[run].reply(ask.key) for run in self.runs)), None)
            tries.append((ask, reply))
            if not isinstance(reply, Generation) or self.share(reply) is not None:
                break
        return tries

    def share(self, reply: Reply | None) -> float | None:
        """That of the answer which was shown first."""
        return preference(reply, self.quoted) if isinstance(reply, Generation) else None


class _DuelStage:
    """One judge's trials. A verdict is kept in the first run's folder, and looked for in both."""

    def __init__(
        self, judge: Judge, trials: Sequence[_Trial], stores: Sequence[Store], budget: Budget
    ) -> None:
        self.model, self._stores, self._budget = judge.model, stores, budget
        self._trials = [trial for trial in trials if trial.judge is judge]
        self._requests: dict[str, Request] = {}
        self._homes: defaultdict[str, set[int]] = defaultdict(set)

    def pending(self) -> list[str]:
        self._requests.clear()
        for trial in self._trials:
            ask, reply = trial.tries(self._stores)[-1]
            if reply is None:
                self._requests[ask.key] = ask.request
                self._homes[ask.key].add(trial.runs[0])
        return list(self._requests)

    def requests(self, keys: Sequence[str]) -> Iterator[tuple[str, Request]]:
        return ((key, self._requests[key]) for key in keys)

    def save(self, replies: Mapping[str, Reply]) -> None:
        for run, store in enumerate(self._stores):
            own = {key: reply for key, reply in replies.items() if run in self._homes[key]}
            if own and (model := store.model()):
                store.save_replies(own, model)
        self._stores[0].save_spending(_LEDGER, self._budget)


def duel(
    folders: Sequence[Path],
    judges: Sequence[Judge],
    options: CompareOptions,
    budget: Budget,
    progress: Progress,
) -> tuple[list[Matchup], dict[str, dict[str, Estimate]]]:
    """The outcomes, and what each judge has spent on them."""
    for judge in (judge for judge in judges if judge.model.answers_by_case):
        raise TriaxError("{} cannot choose between answers. Name a live model.", judge.name)
    planned = list(_planned(list(map(_open_answers, folders)), judges, _pairing(options)))
    if not planned:
        raise TriaxError(
            "--judge chooses between answers to open questions, and these runs share none. "
            "Leave it out, or run them on the same open questions."
        )
    matchups, usage = [], {judge.name: Usage(judge.role) for judge in judges}
    with ExitStack() as stack:
        stores = [stack.enter_context(writing(folder)) for folder in folders]
        budget.recall(store.ledger(_LEDGER) for store in stores)
        trials = [trial for _, *both in planned for trial in both]
        for judge in judges:
            execute(_DuelStage(judge, trials, stores, budget), progress)
            judge.model.unload()
        for matchup, *both in planned:
            tries = [trial.tries(stores) for trial in both]
            for ask, reply in tries[0] + tries[1]:
                usage[both[0].judge.name].add(ask, reply)
            ends = [each[-1][1] for each in tries]
            first, second = (trial.share(end) for trial, end in zip(both, ends, strict=True))
            shares = first, None if second is None else 1 - second
            words = tuple(end.text for end in ends if isinstance(end, Generation))
            matchups.append(matchup._replace(shares=shares, failed=None in ends, judgments=words))
    names = Spending(*Spending._fields)
    return matchups, {j.name: usage[j.name].spent(j.model.info.prices, names) for j in judges}


def _planned(
    runs: Sequence[Mapping[object, _Answered]], judges: Sequence[Judge], write: Pairing
) -> Iterator[tuple[Matchup, _Trial, _Trial]]:
    for (a, ours), (b, theirs) in combinations(enumerate(runs), 2):
        for key in (key for key in ours if key in theirs):
            (data, question, one), other = ours[key], theirs[key].answers
            cluster = cluster_name(question.id, question.cluster)
            for turns, judge in product(range(1, min(len(one), len(other)) + 1), judges):
                sides = (one[:turns], other[:turns])
                quoted, lead = "\n".join(sides[0] + sides[1]), len(sides[0][-1]) - len(sides[1][-1])
                first, second = (
                    _Trial(judge, question, write(question, *order), quoted, (a, b))
                    for order in (sides, sides[::-1])
                )
                place = (question.id, turns - 1, judge.name)
                yield Matchup(a, b, data, cluster, (None, None), lead, *place), first, second


def _open_answers(folder: Path) -> dict[object, _Answered]:
    """By all that is asked, so that only answers to the very same question meet."""
    found: dict[object, _Answered] = {}
    ids = defaultdict[object, dict[object, int]](dict)
    with stored_run(folder) as (store, _):
        for number, task in enumerate(store.tasks()):
            for case, ask, reply in store.outcomes(number):
                question, is_own = case.question, (ask.role, case.variant) == (MODEL, ORIGINAL)
                if is_own and kind_of(question).is_judged and isinstance(reply, Generation):
                    copies = ids[question.turns]  # A bank may hold a question twice.
                    key = (question.turns, copies.setdefault((task.name, question.id), len(copies)))
                    new = _Answered(task.name, question, [])
                    answers = found.setdefault(key, new).answers
                    if len(answers) == ask.turn:
                        answers.append((after_reasoning(reply.text) or "").strip())
    return found


def _pairing(options: CompareOptions) -> Pairing:
    named = rubric_named(options.rubric) if options.rubric else Rubric()
    if isinstance(named, Rubric):
        return judging.disarming(judging.pairing(named.criteria))
    return judging.disarming(mt_bench.official_pairing(data_folder(options.data_dir), named))
