"""`replay:FILE`: replies that were made elsewhere, looked up by question id."""

import marshal
import math
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

from triax.core.batches import ahead
from triax.core.compact import packed, unpacked
from triax.core.dataset import Dataset
from triax.core.digest import digest
from triax.core.errors import TriaxError
from triax.core.messages import msg
from triax.core.model import Model, ModelInfo
from triax.core.questions import ORIGINAL
from triax.core.requests import (
    CaseName,
    Failure,
    Generation,
    GenerationRequest,
    Likelihoods,
    Reply,
    Request,
    RequestKind,
)
from triax.core.text import folded, well_formed
from triax.models.options import ModelOptions
from triax.readers.tables import header_where, text_table
from triax.store.files import home_expanded

_FORM = msg("Each needs an `id`, and a `response` or `logprobs`.")
_HEADER = header_where(lambda cells: {"id"} < set(map(folded, cells)))
_REPLIES_AT_ONCE = 20_000
# JSON has no minus infinity, which is what an option with no probability has.
_IMPOSSIBLE = -9999.0

_Slot: TypeAlias = tuple[int, int, str]
"""A sample, a turn, and the skill that a judge grades."""
_FIRST: _Slot = (0, 0, "")


class _Line(NamedTuple):
    logprobs: tuple[float, ...] | None
    greedy: tuple[bool] | None
    text: str | None
    cut_off: bool


class _Lines:
    """Each is marshalled, since there may be millions."""

    def __init__(self) -> None:
        self.first = defaultdict[tuple[str, str], dict[str, bytes]](dict)
        """By DATA and variant, and then by id."""
        self.others = defaultdict[tuple[str, ...], dict[_Slot, bytes]](dict)
        self.claimed: dict[str, str | None] = {}
        """For each id that is given without its DATA: the one that has asked for it."""


class ReplayModel(Model):
    answers_by_case = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        path = home_expanded(name)
        table = text_table(path, _HEADER, verbatim=True)
        if table.unread is not None:
            raise TriaxError("{} is neither JSON Lines nor CSV with a header. {}", path, _FORM)
        revision = digest(table.text)
        self._set_aside = b""
        self._has_replies = False
        for row in ahead(table.stream):
            try:
                if row.problem:
                    raise ValueError(row.problem)
                self._add(dict(zip(_names(row.names), row.cells, strict=False)))
            except ValueError as error:
                raise TriaxError("{}, {}: {}.", path, table.place(row), error) from error
        if not self._has_replies:
            raise TriaxError("{} holds no replies. {}", path, _FORM)
        self.info = ModelInfo(
            name=f"replay:{name}", source=str(path.resolve()), identity={"revision": revision}
        )

    @cached_property
    def _lines(self) -> _Lines:
        return unpacked(self._set_aside) if self._set_aside else _Lines()

    def unload(self) -> None:
        """They are not read from the file again, since it may have changed."""
        self._set_aside = packed(self._lines)
        del self._lines

    def offers(self, case: CaseName) -> Collection[RequestKind]:
        kinds: set[RequestKind] = set()
        for logprobs, _, text, _ in map(marshal.loads, self._for(case).values()):
            if logprobs:
                kinds.add("likelihood")
            if text is not None:
                kinds.add("generation")
        return kinds

    def models_text(self) -> bool:
        return True

    def takes_variants(self) -> bool:
        same_question = (ORIGINAL, "prompt:", "method:")
        return not all(variant.startswith(same_question) for _, variant in self._lines.first)

    def takes_relation(self, name: str) -> bool:
        return not self.takes_variants() or any(
            variant.startswith(f"{name}:") for _, variant in self._lines.first
        )

    def expect(self, datasets: Sequence[Dataset]) -> None:
        """Ids that are off by one would each pair a reply with its neighbour's question."""
        ids = {d.name: {question.id for question in d.questions} for d in datasets}
        own = defaultdict[str, dict[str, bytes]](dict)
        for (data, _), lines in self._lines.first.items():
            if data in ("", *ids):
                own[data] |= lines
        known = set[str]().union(*ids.values())
        strays = [id for data in own for id in own[data] if id not in ids.get(data, known)]
        if len(strays) == sum(map(len, own.values())):
            raise TriaxError(
                "No id in {} is that of a question: its first is {!r}. `triax preview DATA "
                "--json` shows the questions' ids.",
                *(self.info.name, next(chain(*self._lines.first.values()))),
            )
        if any(dataset.is_part for dataset in datasets):
            parts, given = {id.rpartition("/")[0] for id in known}, set(chain(*own.values()))
            strays = (
                [] if known <= given else [id for id in strays if id.rpartition("/")[0] in parts]
            )
        if len(strays) > sum(d.read_report.bad_rows for d in datasets if d.read_report):
            raise TriaxError(
                "{:,} ids in {} match no question, such as {!r}, so its replies may belong to "
                "other questions. `triax preview DATA --json` shows the ids: a file without them "
                "counts from 1. Correct the ids, or remove those replies.",
                *(len(strays), self.info.name, strays[0]),
            )

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        stream = ahead(requests)
        while some := {key: self._reply(each) for key, each in islice(stream, _REPLIES_AT_ONCE)}:
            yield some

    def _reply(self, request: Request) -> Reply:
        slot = _FIRST
        if isinstance(request, GenerationRequest):
            slot = (request.sample, request.turn, request.skill)
        kept = self._for(request.case).get(slot) if request.case else None
        line = _Line(*marshal.loads(kept)) if kept else None
        if isinstance(request, GenerationRequest):
            if line and line.text is not None:
                return Generation(text=line.text, cut_off=line.cut_off)
        elif line and line.logprobs:
            given, needed = len(line.logprobs), len(request.continuations)
            if given == needed:
                return Likelihoods(logprobs=line.logprobs, greedy=line.greedy)
            message = msg("the replay file has {} logprobs for its {} options", given, needed)
            return Failure(cause="mismatch", message=message)
        return Failure(cause="missing", message=msg("the replay file has no reply for it"))

    def _for(self, case: CaseName) -> Mapping[_Slot, bytes]:
        for data in (case.data, ""):
            if (first := self._lines.first.get((data, case.variant), {}).get(case.id)) is not None:
                break
        else:
            return {}
        if not data and self._lines.claimed[case.id] is None:
            self._lines.claimed[case.id] = sys.intern(case.data)
        if not data and self._lines.claimed[case.id] != case.data:
            raise TriaxError(
                "Both {} and {} have a question {}. Replay one at a time, or give each reply a "
                "`data` field.",
                self._lines.claimed[case.id],
                case.data,
                case.id,
            )
        return ({_FIRST: first} if first else {}) | self._lines.others.get((data, *case[1:]), {})

    def _add(self, fields: Mapping[str, object]) -> None:
        if fields.get("id") in (None, ""):
            raise ValueError(
                msg("it has no id. Each needs an `id`, and a `response` or `logprobs`")
            )
        data, id, variant = [str(fields.get(n) or "").strip() for n in ("data", "id", "variant")]
        case = CaseName(data, id, variant or ORIGINAL)
        slot = (_count(fields, "sample"), _count(fields, "turn"), str(fields.get("skill") or ""))
        firsts = self._lines.first[data, case.variant]
        first = firsts.setdefault(id, b"")
        if not data:
            self._lines.claimed[id] = None
        if first if slot == _FIRST else slot in self._lines.others[case]:
            raise ValueError(
                msg(
                    "the id {!r} has a reply already. Keep one of them, or number them from 0 in a "
                    "`sample` or `turn` field",
                    id[:40],
                )
            )
        line = _line(fields)
        self._has_replies |= bool(line.logprobs) or line.text is not None
        if slot == _FIRST:
            firsts[id] = marshal.dumps(tuple(line))
        else:
            self._lines.others[case][slot] = marshal.dumps(tuple(line))


@lru_cache(maxsize=64)
def _names(given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(folded, given))


def _line(fields: Mapping[str, object]) -> _Line:
    given, response = fields.get("logprobs"), fields.get("response")
    logprobs = None if given in (None, "", []) else _logprobs(given)
    if isinstance(response, list | dict):
        raise ValueError(msg("its response must be text"))
    # An empty cell beside logprobs is no reply; on its own, it is an empty one.
    has_text = response is not None and (response != "" or not logprobs)
    return _Line(
        logprobs,
        {"true": (True,), "false": (False,)}.get(folded(str(fields.get("greedy")))),
        well_formed(str(response)) if has_text else None,
        fields.get("finish_reason") in ("length", "max_tokens"),
    )


def _count(fields: Mapping[str, object], name: str) -> int:
    if not (given := fields.get(name)):
        return 0
    typed = str(given).strip()
    if not re.fullmatch("[0-9]{1,6}", typed):
        raise ValueError(msg("its {} must be a whole number, from 0", name))
    return int(typed)


def _logprobs(value: object) -> tuple[float, ...]:
    parts = re.findall(r"[^\s,;\[\]]+", value) if isinstance(value, str) else value
    try:
        numbers = list(map(float, map(str, parts))) if isinstance(parts, list) else [math.nan]
    except ValueError:
        numbers = [math.nan]
    if (
        not all(number < math.inf for number in numbers)
        or max(numbers, default=-math.inf) == -math.inf
    ):
        raise ValueError(msg("its logprobs must be a list of numbers, one for each option"))
    return tuple(_IMPOSSIBLE if number == -math.inf else number for number in numbers)
