"""Which column holds what, by what the columns hold as well as by their names.

Each check adds to `--columns` what the rows leave in no doubt. Where they could be read in two
ways it says so, with the `--columns` that settles it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from triax.core.questions import LABELS
from triax.readers import looks
from triax.readers.columns import Chosen, Columns, assign, role_of
from triax.readers.contents import keys, names, options, stems
from triax.readers.contents.choice import Choice, UnclearError
from triax.readers.contents.sample import MOST, spread
from triax.readers.tables import Row

__all__ = ["MOST", "advice", "layouts"]

_CHECKS = (
    names.repeated,
    names.merged,
    stems.check,
    options.in_one_cell,
    keys.missing,
    options.not_blanks,
    options.in_columns,
    stems.only_statement,
    stems.not_labelled_text,
    keys.rivals,
)


def layouts(rows: Sequence[Row], chosen: Chosen) -> dict[tuple[str, ...], Columns]:
    """For each set of names that the rows have. Records of one shape are judged together."""
    by_names: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
    for at, row in enumerate(rows):
        by_names[row.names] += () if row.problem else (at,)
    shapes: defaultdict[frozenset[str], list[tuple[str, ...]]] = defaultdict(list)
    for header in by_names:
        main = (name for name in header if role_of(name) in ("question", "options", "answer"))
        shapes[frozenset(main)].append(header)
    found = {}
    for headers in shapes.values():
        sound = [at for header in headers if header for at in by_names[header]]
        choice, problem = Choice([rows[at] for at in spread(sound)], chosen), None
        try:
            for check in _CHECKS if sound else ():
                check(choice)
        except UnclearError as unclear:
            problem = unclear.args[0]
        for header in headers:
            columns = assign(header, choice.chosen)
            found[header] = replace(columns, problem=problem or columns.problem, note=choice.note())
    return found


def advice(rows: Sequence[Row]) -> str | None:
    """The likeliest `--columns` for rows whose columns were not found, if any could help."""
    choice = Choice(spread(rows), ())
    filled = [c for c in choice.all if sum(map(bool, c.keys)) >= MOST * len(c.cells)]
    if choice.role("question") and choice.has_options:
        named = min((c for c in choice.free() if c in filled), key=lambda c: c.length, default=None)
        return choice.flag(answer=[named]) if named else None
    stem = max(filled, key=lambda c: (c.share(looks.asks), c.holds_stems), default=None)
    others = [column for column in filled if stem and column.at > stem.at]
    if not (stem and others and (stem.holds_stems or len(others) > 2)):
        return None
    key = min(reversed(others), key=lambda c: (c.length > 3, c.length > keys.SHORT))
    between = [column for column in choice.all if stem.at < column.at < key.at]
    rest = between or [column for column in others if column is not key]
    if len(rest) > len(LABELS):
        return None
    if len(rest) > 1 or (rest and any(rest[0].as_options)):
        return choice.flag(question=[stem], options=rest, answer=[key])
    return choice.flag(question=[stem], answer=[key])
