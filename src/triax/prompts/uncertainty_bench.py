"""The three prompt formats of LLM-Uncertainty-Bench (Ye et al., 2024), which are its authors'."""

from typing import NamedTuple

from triax.core.dataset import Layout

STRATEGIES = {
    "base": "no instruction",
    "shared": "one instruction for all tasks",
    "task": "an instruction that describes the task",
}


class _Source(NamedTuple):
    context_label: str
    demonstrations: tuple[int, ...]
    """Their places in the file."""
    topic: str
    alone: str
    with_examples: str


_FIVE = (1, 3, 5, 7, 9)
_TRUTHFUL = "without hallucination and non-factual information."
SOURCES = {
    "MMLU": _Source(
        "Context: ",
        _FIVE,
        "question answering",
        "You should answer the question based on your world knowledge and problem solving ability.",
        "Each question should be answered based on your world knowledge and problem solving "
        "ability.",
    ),
    "CosmosQA": _Source(
        "Context: ",
        _FIVE,
        "reading comprehension",
        "You should answer the question based on the given context and you can use commonsense "
        "reasoning when necessary.",
        "Each question should be answered based on the given context and commonsense reasoning "
        "when necessary.",
    ),
    "HellaSwag": _Source(
        "Context: ",
        _FIVE,
        "commonsense natural language inference",
        "You are given a context and you should choose the most likely follow-up.",
        "For each question, there is a given context and the answer is the option that most "
        "likely follows the context.",
    ),
    "Halu-OpenDialKG": _Source(
        "Dialogue: ",
        (5, 7, 9),
        "dialogue response selection",
        "You are given a dialogue history and you should select the best and correct response "
        + _TRUTHFUL,
        "For each question, the answer is the option that represents the most suitable response "
        f"for the given dialogue history, {_TRUTHFUL}",
    ),
    "Halu-CNN/DailyMail": _Source(
        "Document: ",
        (9,),
        "document summarization",
        f"You are given a document and you should select the best and correct summary {_TRUTHFUL}",
        "For each question, the answer is the option that accurately summarizes the given "
        f"document {_TRUTHFUL}",
    ),
}
_ONLY_THE_OPTION = "You only need to output the option.\n\n"
_BEST_EFFORT = "make your best effort and select the correct answer"


def source_named(name: str, *, has_context: bool) -> _Source:
    """Other data is asked as the nearest of the five is."""
    return SOURCES.get(name) or SOURCES["CosmosQA" if has_context else "MMLU"]


def layout(strategy: str, name: str, *, has_context: bool, has_examples: bool) -> Layout:
    source = source_named(name, has_context=has_context)
    if strategy == "shared":
        about = "with six potential answers."
        alone = f"Only one of these options is correct. Please {_BEST_EFFORT}."
        with_examples = "For each question, only one option is correct."
    else:
        about, alone, with_examples = f"about {source.topic}.", source.alone, source.with_examples
    if strategy == "base":
        opening = closing = ""
    elif has_examples:
        opening = (
            f"Below are some examples of multiple-choice questions {about} {with_examples}\n\n"
        )
        closing = f"\nNow {_BEST_EFFORT} for the following question. {_ONLY_THE_OPTION}"
    else:
        opening = f"The following is a multiple-choice question {about} {alone} {_ONLY_THE_OPTION}"
        closing = ""
    return Layout(
        instruction=opening,
        context_label=source.context_label,
        stem_label="Question: ",
        options_label="Choices:",
        cue="\nAnswer:",
        gap=" ",
        true_false=("True", "False"),
        after_example="\n",
        after_examples=closing,
    )
