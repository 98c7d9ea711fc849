"""A model that writes or checks for triax, and is not under test: a judge, or a rewriter."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from triax.core.budget import Budget
from triax.core.digest import digest
from triax.core.errors import TriaxError
from triax.core.model import Model
from triax.core.options import Arguments
from triax.core.requests import Failure, Fields, GenerationRequest, Reply, Request
from triax.core.rubric import Brief
from triax.models.options import ModelOptions
from triax.models.providers import as_model
from triax.run.executor import Progress, execute
from triax.store.files import cache_folder
from triax.store.folder import reading, writing
from triax.store.store import LEDGER, Store

_LOCAL_TOKENS, _HOSTED_TOKENS = 1024, 4096


@dataclass(frozen=True)
class Writer:
    name: str
    model: Model
    max_tokens: int

    @classmethod
    def open(
        cls,
        given: object,
        arguments: Arguments,
        budget: Budget,
        flag: str,
        local_tokens: int = _LOCAL_TOKENS,
    ) -> Self:
        """The candidate's options, and so its address and key, never reach it."""
        options = ModelOptions.given(arguments, budget)
        body = dict(options.entry.extra_body)
        tokens = body.pop("max_tokens", None)
        if tokens is not None:
            if not isinstance(tokens, int) or tokens < 1:
                raise TriaxError("{}-arg max_tokens takes a whole number, 1 or more.", flag)
            options = replace(options, entry=options.entry.model_copy(update={"extra_body": body}))
        model = as_model(given, None, options)
        if not model.reads_prompts:
            raise TriaxError("{} writes no text, so it cannot be a {}.", model.info.name, flag)
        usual = _HOSTED_TOKENS if model.may_reason() else local_tokens
        return cls(model.info.name, model, tokens or usual)

    def request(self, brief: Brief) -> GenerationRequest:
        chat = self.model.has_chat_template()
        fields = Fields(kind="open", text=brief.text, language="")
        return GenerationRequest(
            prefix="" if chat or not brief.system else f"{brief.system.strip()}\n\n",
            body=brief.text if chat else f"{brief.text}\n\n",
            chat=chat,
            system=brief.system if chat else None,
            fields=fields if self.model.reads_fields else None,
            max_tokens=self.max_tokens,
        )

    def key(self, brief: Brief) -> str:
        return self.request(brief).key(self.model.keyed_by)


class Writings:
    """What writers have replied before any question is asked. Each reply is paid for once.

    A reply is looked for in all the stores, and kept in them all, so that each can resume alone.
    """

    def __init__(self, stores: Sequence[Store], budget: Budget, progress: Progress | None) -> None:
        self._stores, self._budget, self._progress = stores, budget, progress
        self._failures: dict[str, Reply] = {}

    def stored(self, writer: Writer, briefs: Iterable[Brief]) -> list[Reply | None]:
        return [self._stored(writer.key(brief)) for brief in briefs]

    def unanswered(self, writer: Writer, briefs: Iterable[Brief]) -> dict[str, Request]:
        """The requests that `replies` would make, by key."""
        keyed = {r.key(writer.model.keyed_by): r for r in map(writer.request, briefs)}
        return {key: request for key, request in keyed.items() if self._stored(key) is None}

    def replies(self, writer: Writer, briefs: Sequence[Brief]) -> list[Reply | None]:
        """In the order of the briefs. To have them checked, call it again with briefs for that."""
        if writer.model.answers_by_case:
            raise TriaxError("{} only replays answers. Name a live model.", writer.name)
        keys = list(map(writer.key, briefs))
        if self._progress:
            execute(_Stage(self, writer.model, self.unanswered(writer, briefs)), self._progress)
        found = {key: reply for key in keys if (reply := self._stored(key))}
        for store in self._stores if self._progress and self._stores[1:] else ():
            store.save_writings(found)
        return [found.get(key) or self._failures.get(key) for key in keys]

    def take(self, replies: Mapping[str, Reply]) -> None:
        self._failures |= {key: r for key, r in replies.items() if isinstance(r, Failure)}
        self._stores[0].save_writings(
            {key: r for key, r in replies.items() if not isinstance(r, Failure)}
        )
        self._stores[0].save_spending(LEDGER, self._budget)

    def _stored(self, key: str) -> Reply | None:
        return next(filter(None, (store.writing(key) for store in self._stores)), None)


@dataclass(frozen=True)
class _Stage:
    writings: Writings
    model: Model
    wanted: Mapping[str, Request]

    def pending(self) -> list[str]:
        return list(self.wanted)

    def requests(self, keys: Sequence[str]) -> Iterator[tuple[str, Request]]:
        return ((key, self.wanted[key]) for key in keys)

    def save(self, replies: Mapping[str, Reply]) -> None:
        self.writings.take(replies)


@contextmanager
def writings_in(
    folders: Sequence[Path], budget: Budget, progress: Progress | None
) -> Iterator[Writings]:
    """With no `progress`, as in a dry run, nothing is asked and nothing is written."""
    with ExitStack() as stack:
        stores = (stack.enter_context((writing if progress else reading)(f)) for f in folders)
        yield Writings([store for store in stores if store], budget, progress)


@contextmanager
def cached_writings(work: object, budget: Budget, progress: Progress) -> Iterator[Writings]:
    """For a command that has no run folder. `work` is a JSON value that tells its jobs apart."""
    with writing(cache_folder("writings") / digest(work)[:16]) as store:
        budget.recall([store.ledger(LEDGER)])
        yield Writings([store], budget, progress)
