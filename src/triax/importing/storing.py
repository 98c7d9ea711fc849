"""One model's logs -> its run folder."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from triax.core.digest import digest
from triax.core.errors import TriaxError
from triax.core.messages import listed, msg
from triax.core.model import ModelInfo
from triax.core.questions import Case
from triax.core.requests import Ask, Reply
from triax.core.results import Task
from triax.importing.logs import Log, accuracy
from triax.store.folder import reading, writing


def model_of(logs: Sequence[Log], command: str, lang: str | None) -> ModelInfo:
    source = f"imported:{logs[0].model}"
    return ModelInfo(
        name=logs[0].model,
        source=source,
        identity={"revision": source},
        parameters=logs[0].parameters,
        command=command,
        lang=lang,
    )


def check_free(folder: Path, model: ModelInfo) -> None:
    """An earlier import of the same model may be replaced. Its ratings stay."""
    with reading(folder) as store:
        if store and (earlier := store.model()) and earlier.source != model.source:
            raise TriaxError("{} holds a run of {}. Choose another --out.", folder, earlier.source)


def save(folder: Path, model: ModelInfo, logs: Sequence[Log]) -> None:
    replies: dict[str, Reply] = {}
    with writing(folder) as store:
        for number, log in enumerate(logs):
            for place, (question, request, given, _, shots) in enumerate(log.answers):
                asks = []
                for sample, reply in enumerate(given):
                    # Another log may have another reply to the same request.
                    said = (request.model_dump_json(), reply.model_dump_json())
                    key = digest(log.task, question.id, sample, said)
                    asks.append(Ask(key=key, request=request, shots=shots, sample=sample))
                    replies |= {} if store.reply(key) else {key: reply}
                store.draft(number, [(place, [(Case.original(question), asks)])])
        store.publish(model, list(map(_task, logs)))
        store.save_replies(replies, model)


def _task(log: Log) -> Task:
    questions = [each.question for each in log.answers]
    return Task(
        name=log.task,
        method=log.method,
        metrics=log.official,
        scorers=("answer_perplexity",) if "perplexity" in log.official else (),
        shots=min(each.shots for each in log.answers),
        average=log.average,
        questions=log.questions,
        subjects=len({question.subject for question in questions}),
        published=False,
        altered_files=(),
        notes=tuple(_notes(log)),
        samples=len(log.answers[0].replies),
        signature={
            "imported": log.tool,
            "prompt": log.tool,
            "metric": log.metric,
            "method": log.method,
            "methods": {question.kind: log.method for question in questions},
            "average": log.average,
            **log.settings,
        },
    )


def _notes(log: Log) -> Iterator[str]:
    if not log.is_whole:
        yield msg("The run of {} did not finish, so these may not be all of its answers.", log.tool)
    strata = defaultdict(list)
    for each in log.answers:
        strata[each.question.subject if log.average == "macro" else ""].append(each)
    own = fmean(map(accuracy, strata.values()))
    if log.reported is not None and not math.isclose(own, log.reported, abs_tol=1e-9):
        yield msg(
            "{} reported {:.1%} for {}. Here it is {:.1%}, the plain mean over the questions that "
            "have every score.",
            *(log.tool, log.reported, log.metric, own),
        )
    if log.others:
        yield msg(
            "The scores are {}'s {}. Not imported: {}.", log.tool, log.metric, listed(log.others)
        )
