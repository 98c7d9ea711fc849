"""`--limit`: a seeded sample that keeps the subjects in proportion."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from triax.core.compact import CompactList
from triax.core.digest import digest
from triax.core.questions import Question


def sample(questions: Sequence[Question], limit: int | None, seed: int) -> Sequence[Question]:
    """In the data's order. Every subject gets one question before any gets a second.

    All questions are put in one order, and a sample is its start; so a larger sample contains a
    smaller one, and reuses its replies. The parts of one whole follow each other.
    """
    if limit is None or limit >= len(questions):
        return questions
    by_subject: defaultdict[str, list[str]] = defaultdict(list)
    for question in questions:
        by_subject[question.subject].append(question.id)
    wholes = {question.id: question.part.whole for question in questions if question.part}
    queue = []
    for subject, ids in by_subject.items():
        ids.sort(key=lambda id: digest(seed, "limit", wholes.get(id, id)))
        turn = digest(seed, "subject", subject)
        queue += [(Fraction(rank, len(ids)), turn, id) for rank, id in enumerate(ids)]
    chosen = {id for _, _, id in sorted(queue)[:limit]}
    return CompactList(question for question in questions if question.id in chosen)
