"""Writing out a case and its demonstrations."""

from collections.abc import Sequence
from itertools import zip_longest

from triax.core.dataset import WRITTEN, Layout, Method
from triax.core.questions import Case, Question
from triax.kinds.kind import kind_of
from triax.prompts.template import filled
from triax.prompts.writing import confidence_request


def asked(case: Case, layout: Layout, method: Method, *, with_confidence: bool = False) -> str:
    extra = confidence_request(is_chinese=case.question.language == "zh") if with_confidence else ""
    return _question(case, layout, method) + extra + (layout.last_cue or layout.cue)


def example(question: Question, layout: Layout, method: Method, alphabet: Sequence[str]) -> str:
    """A demonstration: the question with its right answer, and no working."""
    case = kind_of(question).relabelled(question, alphabet)
    question = case.question
    if question.continues:
        answer = str(question.gold)
    elif method not in WRITTEN:
        answer = options(case, layout, method)[kind_of(case).answers(case).index(question.gold)]
    elif isinstance(question.gold, bool):
        answer = layout.true_false[not question.gold]
    else:
        answer = question.gold or ("unanswerable" if question.may_abstain else "")
    if method in WRITTEN:
        answer = layout.answer_form.format(answer=answer, rationale=question.rationale)
    return (
        f"{_question(case, layout, method)}{layout.cue}{layout.gap}{answer}{layout.after_example}"
    )


def options(case: Case, layout: Layout, method: Method) -> tuple[str, ...]:
    """The texts whose likelihoods are compared."""
    question = case.question
    if question.continues:
        return (str(question.gold),)
    if question.frame:
        return tuple(question.frame.replace("{}", choice) for choice in question.choices)
    if method == "letter":
        return case.labels
    texts = _option_texts(case, layout)
    return tuple(layout.scored_form.format(option=text, question=question.text) for text in texts)


def stops(layout: Layout, *, is_brief: bool) -> tuple[str, ...]:
    """Where a base model has finished, and would go on to make up the next question."""
    if layout.stops is not None:
        return layout.stops
    next_question = (f"\n{layout.stem_label.strip()}",) if layout.stem_label else ()
    return ("\n\n", *next_question) if is_brief else next_question


def _question(case: Case, layout: Layout, method: Method) -> str:
    question = case.question
    stem = question.text.strip() if layout.strip_stem else question.text
    stem = stem.removesuffix(layout.full_stop) + layout.full_stop
    unit = layout.unit_note.format(unit=question.unit) if question.unit else ""
    listing = ""
    # Under `text` a listed option would be copied, and its likelihood would say little.
    is_listed = method in WRITTEN and ((case.labels and question.choices) or case.lists_verdicts)
    if method == "letter" or is_listed or (layout.lists_options and question.choices):
        listed = zip_longest(case.labels, _option_texts(case, layout), fillvalue="")
        listing = "\n".join(
            layout.option_form.format(label=label, text=text) for label, text in listed
        )
    if layout.template:
        fields = {"context": question.context, "question": stem + unit, "choices": listing}
        return filled(layout.template, fields)
    lines = [layout.context_label + question.context] if question.context else []
    lines.append(layout.stem_label + stem + unit)
    return "\n".join(lines + [line for line in (layout.options_label, listing) if line and listing])


def _option_texts(case: Case, layout: Layout) -> tuple[str, ...]:
    texts = kind_of(case).options(case, layout.true_false)
    if layout.option_words and case.question.choices:
        return tuple(map(dict(layout.option_words).get, texts, texts))
    return texts
