"""Writing out a case and its demonstrations."""

from collections.abc import Sequence

from triax.core.dataset import Layout, Method
from triax.core.questions import Case, Question
from triax.core.requests import LikelihoodRequest


def likelihood_request(
    case: Case, examples: Sequence[str], layout: Layout, method: Method, topic: str
) -> LikelihoodRequest:
    return LikelihoodRequest(
        prefix=layout.instruction.format(topic=topic) + "".join(examples),
        body=_question(case, layout, method),
        continuations=_continuations(case, layout, method),
    )


def example(question: Question, layout: Layout, method: Method) -> str:
    """A demonstration: the question with its right answer."""
    case = Case.original(question)
    answer = _continuations(case, layout, method)[case.answers.index(question.gold)]
    return f"{_question(case, layout, method)}{answer}\n\n"


def _question(case: Case, layout: Layout, method: Method) -> str:
    question = case.question
    lines = [question.context] if question.context else []
    lines.append(
        layout.stem_label + (question.text.strip() if layout.strip_stem else question.text)
    )
    # Under `text` a listed option would be copied, and its likelihood would say little.
    if method == "letter":
        options = zip(case.labels, _option_texts(question, layout), strict=True)
        lines += [f"{label}. {text}" for label, text in options]
    return "\n".join(lines) + layout.cue


def _continuations(case: Case, layout: Layout, method: Method) -> tuple[str, ...]:
    answers = case.labels if method == "letter" else _option_texts(case.question, layout)
    return tuple(layout.gap + answer for answer in answers)


def _option_texts(question: Question, layout: Layout) -> tuple[str, ...]:
    return layout.true_false if question.kind == "boolean" else question.choices
