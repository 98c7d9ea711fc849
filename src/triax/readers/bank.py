"""A user's bank -> a dataset, with a report of how it was read."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from triax.core.batches import ahead
from triax.core.compact import CompactList
from triax.core.dataset import Dataset, ReadReport, Unread
from triax.core.digest import digest_of_list
from triax.core.errors import TriaxError, did_you_mean
from triax.core.messages import clauses, joined, listed, msg, sentences, warn
from triax.core.options import Reading
from triax.core.questions import Question
from triax.core.text import folded
from triax.readers import plain, refusals
from triax.readers.choice_keys import KeyForm, KeyStyle
from triax.readers.columns import Columns, parse_chosen, places_of, true_digit
from triax.readers.contents import layouts
from triax.readers.digit_keys import DigitKey, verdicts
from triax.readers.draft import Draft
from triax.readers.evidence import reviewed, with_evidence
from triax.readers.kinds import kind_of_sheet
from triax.readers.sources import other_files, tables_in
from triax.readers.stems import without_keys_in_stems
from triax.readers.tables import Row, Table
from triax.store.files import home_expanded

_SKIP = msg("Correct them, or go on without them by adding --skip-bad-rows.")
_EXPORT = msg("`triax preview` with --export clean.xlsx lists them all in a workbook to mend.")


class _Drafted:
    """A table's rows as drafts, with a count of all that only the whole table can settle."""

    def __init__(self, table: Table, found: Mapping[tuple[str, ...], Columns]) -> None:
        self.table, self.found = table, found
        self.drafts = CompactList[Draft | str]()
        """For each row: its draft, or what is wrong with it."""
        self.ids, self.serials, self.sections = list[str](), list[str](), list[str]()
        self.sound = 0
        self.keys, self.digits = Counter[KeyForm](), Counter[DigitKey]()
        self.has_several_keys = Counter[bool]()
        """Of those that may be multi-selects."""
        sheet_kind = kind_of_sheet(table.sheet)
        for row in table.rows:
            try:
                draft = Draft.of(row, found[row.names], sheet_kind)
            except ValueError as error:
                self._add(row, _reason(error), {})
            else:
                self._add(row, draft, draft.texts)
                self._count(draft)

    def _add(self, row: Row, draft: Draft | str, texts: Mapping[str, str]) -> None:
        self.drafts.append(draft)
        self.ids.append(texts.get("id", ""))
        self.serials.append(texts.get("serial", ""))
        self.sections.append(row.section)

    def _count(self, draft: Draft) -> None:
        self.sound += 1
        if key := draft.key:
            self.keys[key.form] += 1
            if draft.may_be_multi:
                self.has_several_keys[len(key.letters or key.by_text or key.numbers) > 1] += 1
        elif digit := DigitKey.of(draft):
            self.digits[digit] += 1


def read_bank(name: str, settings: Reading) -> Dataset:
    """Bad rows are left out and listed in the report: see `refuse_bad_rows`."""
    try:
        return _read_bank(name, settings)
    except MemoryError:
        pass  # Leaving the handler frees what was read.
    raise TriaxError("{} does not fit in memory. Split it.", name)


def _read_bank(name: str, settings: Reading) -> Dataset:
    report = ReadReport()
    if (folder := home_expanded(name)).is_dir():
        said = (msg("Passed over {}: triax reads no such format.", f) for f in other_files(folder))
        report.notes += said
    everything = [reviewed(table, report) for table in tables_in(name, settings)]
    _check_sheets(name, everything, settings.sheet)
    drafted: list[_Drafted] = []
    sources, unread = [], []
    for whole in everything:
        table = refusals.mended(whole, report)
        found = layouts(table.rows, parse_chosen(settings.columns))
        if any(columns.hold_questions for columns in found.values()) or found.keys() == {()}:
            _describe(table, found, settings, report)
            drafted.append(_Drafted(table, found))
            sources += [table] if table is whole else []
        elif table.unread or table.rows:
            unread.append(table)
    _check_columns(name, everything, settings)
    if unread and not drafted:
        raise TriaxError("In {}, {}.", name, refusals.no_header(max(unread, key=refusals.size)))
    if not drafted:
        empty = msg("{} holds no questions.", name)
        raise TriaxError(joined([empty, *refusals.grouped(report.notes)], "\n  "))
    for table in unread:
        refusals.pass_over(table, report)

    ids, taken = iter(_ids(drafted)), dict[str, int]()
    varied = [k for k in ("file", "sheet") if len({getattr(t, k) for t in sources}) > 1]

    def read(some: _Drafted) -> Iterator[Question]:
        tags = {k: value for k in varied if (value := getattr(some.table, k))}
        return _questions(some, ids, taken, tags, settings, report)

    whole_stems = ahead(chain.from_iterable(map(read, drafted)))
    questions = CompactList(map(with_evidence, without_keys_in_stems(whole_stems, report)))
    checksum = digest_of_list(ahead(question.model_dump() for question in questions))
    return Dataset(name=name, questions=questions, checksum=checksum, read_report=report)


def refuse_bad_rows(dataset: Dataset, settings: Reading) -> None:
    """Or, if they are to be skipped, say which they are."""
    report = dataset.read_report or ReadReport()
    for note in refusals.grouped(report.notes):
        warn("{}", note)
    if not report.problems:
        return
    total, lines = report.bad_rows + len(dataset.questions), list(refusals.grouped(report.problems))
    heading = msg("{}: {:,} of {:,} rows cannot be used.", dataset.name, report.bad_rows, total)
    rows = joined([heading, *lines], "\n  ")
    if settings.skip_bad_rows and dataset.questions:
        warn("{}", rows)
        return
    is_cut = len(report.problems) > refusals.LINES
    advice = [_SKIP, _EXPORT] if dataset.questions else [_EXPORT] * is_cut
    raise TriaxError(joined([rows, sentences(advice)], "\n") if advice else rows)


def _check_sheets(name: str, tables: Sequence[Table], wanted: Sequence[str]) -> None:
    sheets = [table.sheet for table in tables if table.sheet]
    for sheet in wanted:
        if folded(sheet) not in map(folded, sheets):
            has = msg("It has {}.", listed(sheets)) if sheets else msg("It is not a workbook.")
            raise TriaxError(
                "{} has no sheet {}.{} {}", name, sheet, did_you_mean(sheet, sheets), has
            )


def _check_columns(name: str, tables: Sequence[Table], settings: Reading) -> None:
    if not (chosen := parse_chosen(settings.columns)):
        return
    headers = list(dict.fromkeys(row.names for table in tables for row in table.rows if row.names))
    for role, column in chosen:
        if headers and not any(places_of(column, names) for names in headers):
            has = listed(headers[0]) if any(headers[0]) else msg("{} columns", len(headers[0]))
            raise TriaxError(
                "{} has no column {} for --columns {}=. It has {}.", name, column, role, has
            )


def _describe(
    table: Table, found: Mapping[tuple[str, ...], Columns], settings: Reading, report: ReadReport
) -> None:
    names = next((row.names for row in table.rows if row.names), ())
    heading = filter(None, (table.place(), msg("{:,} rows", len(table.rows)), table.encoding))
    report.tables.append(msg("{}: {}", clauses(heading), found[names].describe(names)))
    if table.hidden and not settings.sheet:
        report.notes.append(
            msg("The hidden {} is included. --sheet chooses others.", table.place())
        )
    for note in dict.fromkeys(c.note for c in found.values() if c.note and not c.problem):
        report.notes.append(msg("{}: {}", table.place(), note) if table.place() else note)
    refusals.above_the_header(table, report)


def _ids(drafted: Sequence[_Drafted]) -> list[str]:
    """Bad rows are counted too, so that mending one renames no other."""
    given = [id for some in drafted for id in some.ids]
    serials = [serial for some in drafted for serial in some.serials]
    numbered = [serial for serial in serials if serial]
    # A running number such as 序号 often starts again, and then names nothing.
    if not any(given) and len(set(numbered)) == len(numbered) == sum(d.sound for d in drafted):
        given = serials
    ids = [id or str(number) for number, id in enumerate(given, start=1)]
    homes: list[tuple[str, ...]] = []
    for some in drafted:
        table = some.table
        own = {s: tuple(filter(None, (table.file, table.sheet, s))) for s in set(some.sections)}
        homes += map(own.__getitem__, some.sections)
    firsts: dict[str, tuple[str, ...]] = {}
    if any(firsts.setdefault(id, home) != home for id, home in zip(ids, homes, strict=True)):
        return ["/".join((*home, id)) for home, id in zip(homes, ids, strict=True)]
    return ids


def _questions(
    drafted: _Drafted,
    ids: Iterator[str],
    taken: dict[str, int],
    tags: dict[str, str],
    settings: Reading,
    report: ReadReport,
) -> Iterator[Question]:
    """`taken` has the ids so far, each with its number among the report's places."""
    table, style = drafted.table, KeyStyle.of(drafted.keys, settings.answer_index)
    if style.why:
        report.notes.append(style.why)
    are_multi = drafted.has_several_keys[True] > drafted.has_several_keys[False]
    with_verdict = verdicts(drafted.digits, true_digit(settings.columns), style)
    unread, shared = [], {columns.problem for columns in drafted.found.values()}
    for row, given in zip(table.rows, drafted.drafts, strict=True):
        id, place = next(ids), table.place(row)
        if isinstance(given, str):
            reason = given
        elif isinstance(draft := with_verdict(given), ValueError):
            shared.add(reason := _reason(draft))
        elif id in taken:
            reason = msg("its id {!r} is also that of {}", id[:40], report.places[taken[id]][1])
        else:
            if are_multi and draft.may_be_multi:
                draft = replace(draft, declared="multi")
            try:
                yield draft.question(id, style, tags)
                taken[id] = len(taken)
                report.places.append((id, place))
                continue
            except ValueError as error:
                reason = _reason(error)
        cells = plain.row_cells(row, drafted.found[row.names]) | {"id": "" if id in taken else id}
        unread.append(Unread(place, reason, cells))
    refusals.refuse(report, unread, shared)


def _reason(error: ValueError) -> str:
    return error.args[0] if error.args and isinstance(error.args[0], str) else str(error)
