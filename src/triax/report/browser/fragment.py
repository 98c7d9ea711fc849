"""An index of questions -> a section of HTML that needs nothing outside itself.

All that users and models wrote is in it as gzip and base64, and so can never be taken for markup.
"""

import zlib
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from pydantic_core import to_json

from triax.core.batches import ahead
from triax.core.messages import translated
from triax.report.browser.entries import (
    CONFIDENT,
    DISAGREE,
    FLAGS,
    RIGHT,
    WRONG,
    Heading,
    Mark,
)
from triax.report.browser.index import QuestionIndex
from triax.report.browser.labels import LABELS
from triax.report.browser.shortlist import Shortlist, rank
from triax.report.view.names import shown, variant_name

MOST_BYTES = 12_500_000
"""As base64, which keeps the whole page under 15 MB."""
_MOST_UNPACKED = 300_000_000
_LARGEST_QUESTION = 2_000_000
_CHUNK = 500_000
_GZIP = 31
_APART = 0.25
"""Grades disagree if they are further apart than this share of the scale."""


class Contender(NamedTuple):
    name: str
    sources: Mapping[str, str | None]
    """By DATA, the source of the confidence that its uncertainty is measured from."""


class _Packed:
    """A JSON array, compressed as it grows."""

    def __init__(self) -> None:
        self._gzip = zlib.compressobj(wbits=_GZIP)
        self.data = bytearray(self._gzip.compress(b"["))
        self.count = self.unpacked = 0

    def add(self, item: bytes) -> None:
        self.data += self._gzip.compress(b"," + item if self.count else item)
        self.count += 1
        self.unpacked += len(item)

    def element(self, name: str) -> str:
        text = b64encode(self.data + self._gzip.compress(b"]") + self._gzip.flush()).decode()
        return f'<script type="application/octet-stream" data-part="{name}">{text}</script>\n'


def fragment(index: QuestionIndex, models: Sequence[Contender], lang: str) -> str:
    order, totals = _by_usefulness(index, models)
    parts = list(_parts(index, models, order, lang))
    said = {name: translated(text, lang) for name, text in LABELS.items()}
    said |= {f"reason.{text}": translated(text, lang) for text in index.reasons if lang != "en"}
    names = {name: variant_name(name) for name in index.variants}
    names |= {name: shown(name.lower().replace(" ", "_"), is_own=True) for name in index.skills}
    said |= {f"name.{name}": translated(text, lang) for name, text in names.items()}
    about = _Packed()
    about.add(
        to_json(
            {
                "models": [model.name for model in models],
                "flags": FLAGS,
                "total": totals.total(),
                "totals": [
                    sum(count for flags, count in totals.items() if flags >> place & 1)
                    for place in range(len(FLAGS))
                ],
                "apart": _APART,
                "thresholds": sorted(index.thresholds),
                "sources": sorted({each for m in models for each in m.sources.values() if each}),
                "words": said,
            }
        )
    )
    style, *scripts = (
        (files(__package__) / name).read_text(encoding="utf-8")
        for name in ("browser.css", "markup.js", "browser.js")
    )
    return (
        f'<section id="questions" class="qb">\n<style>\n{style}</style>\n<h2>{said["title"]}</h2>\n'
        f'<p class="qb-waiting">{said["needs"]}</p>\n'
        f"{about.element('about')}{''.join(parts)}"
        f"<script>\n{''.join(scripts)}</script>\n</section>\n"
    )


def _by_usefulness(
    index: QuestionIndex, models: Sequence[Contender]
) -> tuple[list[int], Counter[int]]:
    """The places of the questions that may be kept, and how many of all have which flags."""
    totals, shortlist = Counter[int](), Shortlist()
    for place, marks in index.marks():
        flags = DISAGREE * _disagree(list(marks.values()))
        for model, mark in marks.items():
            flags |= _flags(mark, models[model])
        totals[flags] += 1
        shortlist.add(rank(place, flags, marks.values()))
    for (data, flags, misplaced), count in index.left_out.items():
        totals[flags | CONFIDENT * (models[0].sources.get(data) in misplaced)] += count
    return shortlist.places(), totals


def _parts(
    index: QuestionIndex, models: Sequence[Contender], order: Sequence[int], lang: str
) -> Iterator[str]:
    """Details come in chunks, so that the page unpacks only those that are looked at."""
    rows, prefixes, originals, variants = _Packed(), _Packed(), _Packed(), _Packed()
    known: set[int] = set()
    chunk = written = unpacked = 0
    for place, (heading, pages) in ahead((at, index.question(at)) for at in order):
        growing = sum(len(each.data) for each in (rows, prefixes, originals, variants))
        if written + growing * 4 / 3 > MOST_BYTES or unpacked + prefixes.unpacked > _MOST_UNPACKED:
            break
        size = sum(len(page.original) + len(page.variants) for page in pages)
        if size > _LARGEST_QUESTION:
            continue
        if originals.unpacked + variants.unpacked > _CHUNK:
            full = originals.element(f"originals-{chunk}") + variants.element(f"variants-{chunk}")
            yield full
            originals, variants, chunk, written = (
                _Packed(),
                _Packed(),
                chunk + 1,
                written + len(full),
            )
        cells = [[page.model, *_cell(page.mark, models[page.model])] for page in pages]
        disagree = _disagree([page.mark for page in pages])
        shared = (heading.data, heading.id, heading.stem, heading.gold, _tags(heading, lang))
        rows.add(to_json([place, chunk, originals.count, *shared, disagree, cells]))
        originals.add(b"[%b]" % b",".join(page.original for page in pages))
        variants.add(b"[%b]" % b",".join(page.variants for page in pages))
        unpacked += size
        for number in sorted({number for page in pages for number in page.prefixes} - known):
            known.add(number)
            prefixes.add(to_json([number, index.prefix(number)]))
    yield originals.element(f"originals-{chunk}") + variants.element(f"variants-{chunk}")
    yield rows.element("rows") + prefixes.element("prefixes")


def _tags(heading: Heading, lang: str) -> list[list[str]]:
    """The kind of question, and then its tags."""
    tags = [(("kind", heading.kind), True), *((tag, heading.is_published) for tag in heading.tags)]
    return [[translated(shown(word, is_own=is_own), lang) for word in tag] for tag, is_own in tags]


def _prediction(mark: Mark, model: Contender) -> tuple[float | None, bool]:
    return mark.predictions.get(model.sources.get(mark.data) or "", (None, False))


def _flags(mark: Mark, model: Contender) -> int:
    return mark.flags | CONFIDENT * _prediction(mark, model)[1]


def _cell(mark: Mark, model: Contender) -> list[Any]:
    flags, (confidence, _) = _flags(mark, model), _prediction(mark, model)
    sure = confidence and round(confidence, 4)
    return [flags, mark.answer, sure, mark.replies, mark.grade, mark.scale[1], _stance(mark)]


def _stance(mark: Mark) -> tuple[str | None, float | None]:
    """Its answer and its grade, as they are compared. Right answers agree, however written."""
    low, high = mark.scale
    answer = f"={mark.answer}" if mark.flags & WRONG else "" if mark.flags & RIGHT else None
    return answer, None if mark.grade is None else (mark.grade - low) / (high - low)


def _disagree(marks: Sequence[Mark]) -> bool:
    if len(marks) == 1:
        return False
    stances = list(map(_stance, marks))
    shares = [share for _, share in stances if share is not None] or [0]
    return len({answer for answer, _ in stances} - {None}) > 1 or max(shares) - min(shares) > _APART
