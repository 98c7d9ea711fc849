"""The general layouts, for scoring by likelihood, and the choice of a layout."""

from dataclasses import replace

from triax.core.dataset import WRITTEN, Dataset, Layout, LayoutKey, Method
from triax.core.questions import LABELS, Case
from triax.prompts import writing

PROMPTS = {
    "official": "the benchmark's own layout",
    "lm-eval": "lm-evaluation-harness's layout",
}

_ENGLISH_LETTER = Layout(
    instruction="The following are multiple choice questions (with answers).\n\n",
    stem_label="",
    cue="\nAnswer:",
    gap=" ",
    true_false=("True", "False"),
)
_ENGLISH_TEXT = replace(
    _ENGLISH_LETTER,
    instruction="The following are questions (with answers).\n\n",
    stem_label="Question: ",
)
ENGLISH: dict[LayoutKey, Layout] = {
    ("official", "letter"): _ENGLISH_LETTER,
    ("official", "text"): _ENGLISH_TEXT,
    ("lm-eval", "letter"): replace(_ENGLISH_LETTER, strip_stem=True),
    ("lm-eval", "text"): replace(_ENGLISH_TEXT, strip_stem=True),
}

_CHINESE_LETTER = Layout(
    instruction="以下是单项选择题，请直接给出正确答案的选项。\n\n",
    stem_label="题目：",
    cue="\n答案是：",
    gap="",
    true_false=("正确", "错误"),
)
_CHINESE_TEXT = replace(_CHINESE_LETTER, instruction="以下是问题及其答案。\n\n")


def _as_in_lm_eval(layout: Layout) -> Layout:
    return replace(layout, stem_label="", cue="\n答案：", gap=" ", strip_stem=True)


CHINESE: dict[LayoutKey, Layout] = {
    ("official", "letter"): _CHINESE_LETTER,
    ("official", "text"): _CHINESE_TEXT,
    ("lm-eval", "letter"): _as_in_lm_eval(_CHINESE_LETTER),
    ("lm-eval", "text"): _as_in_lm_eval(_CHINESE_TEXT),
}


def layout_for(dataset: Dataset, prompt: str, method: Method, case: Case) -> Layout:
    is_chinese = case.question.language == "zh"
    if own := dataset.layouts.get((prompt, method)):
        return own
    if method in WRITTEN:
        form: writing.Form = case.question.kind if case.alphabet == LABELS else "relabelled"
        return (writing.chinese if is_chinese else writing.english)(form, method)
    return (CHINESE if is_chinese else ENGLISH)[prompt, method]
