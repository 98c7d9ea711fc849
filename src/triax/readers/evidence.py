"""The columns of a drafted bank that hold each question's evidence, and a person's review."""

import re
from collections.abc import Mapping
from dataclasses import replace

from triax.core.compact import CompactList
from triax.core.dataset import ReadReport
from triax.core.evidence import Evidence
from triax.core.messages import listed, msg
from triax.core.questions import Question
from triax.core.text import folded
from triax.readers.tables import Row, Table

COLUMNS = {
    "document": "document",
    "section": "section",
    "page": "evidence page",
    "quotation": "evidence",
    "passage": "evidence passage",
    "author": "written by",
}
"""By the field of `Evidence`. The first two are tags as well."""
REVIEW, STATUS = "review", "evidence status"
GONE = "gone"
_VERDICT = re.compile(
    r"(?P<drop>(?:drop|delete|remove|strike|x|no)\b|[×✗✘删]|作废|不用|不要|不通过|否)"
    r"|(?:ok|keep|yes|mended|fixed|edited)\b|[√✓✔]|保留|通过|已改|已修改|同意"
)


def evidence_cells(evidence: Evidence | None) -> dict[str, str]:
    return {name: getattr(evidence, field) for field, name in COLUMNS.items()} if evidence else {}


def with_evidence(question: Question) -> Question:
    """Taken out of its tags, which group results and are shown where keys are not."""
    if not (COLUMNS["quotation"] in question.tags or COLUMNS["author"] in question.tags):
        return question
    evidence = Evidence(**{field: question.tags.get(name, "") for field, name in COLUMNS.items()})
    hidden = list(COLUMNS.values())[2:]
    tags = {name: value for name, value in question.tags.items() if name not in hidden}
    return question.model_copy(update={"evidence": evidence, "tags": tags})


def is_kept(cells: Mapping[str, object]) -> bool | None:
    """As the review says, if it does. Raises ValueError."""
    if not (review := folded(str(cells.get(REVIEW) or ""))):
        return None
    if not (verdict := _VERDICT.match(review)):
        raise ValueError(
            msg("its review is {}. Start it with ok or drop (保留, 删除)", review[:40])
        )
    return not verdict["drop"]


def reviewed(table: Table, report: ReadReport) -> Table:
    """Without the rows that a person struck out, or whose evidence a revision took away."""
    if not (table.rows and {REVIEW, COLUMNS["quotation"]} <= set(table.rows[0].names)):
        return table
    rows, struck, gone = CompactList[Row](), 0, []
    for row in table.rows:
        try:
            verdict, problem = is_kept(row.fields), row.problem
        except ValueError as error:
            verdict, problem = True, error.args[0]
        if verdict is False:
            struck += 1
        elif verdict is None and row.fields.get(STATUS):
            gone.append(row.fields.get("id") or row.number)
        else:
            named = zip(row.names, row.cells, strict=False)
            cells = ["" if name in (REVIEW, STATUS) else cell for name, cell in named]
            rows.append(row._replace(cells=cells, problem=problem))
    if struck:
        report.notes.append(msg("Questions that the review strikes out: {:,}.", struck))
    if gone:
        report.notes.append(
            msg(
                "Left out, since their evidence is gone from the manual: {:,} ({}).",
                len(gone),
                listed(gone[:10]),
            )
        )
    return replace(table, stream=rows)
