"""The general layouts for questions that the model answers in writing."""

from typing import Literal, TypeAlias

from triax.core.dataset import Layout, Method
from triax.core.questions import Kind

Form: TypeAlias = Kind | Literal["relabelled"]

_ENGLISH_FORMS: dict[Form, str] = {
    "relabelled": "the number of the one right option",
    "single": "the letter of the one right option",
    "multi": "the letters of all the right options",
    "boolean": "True or False",
    "number": "the number",
    "scale": "the number",
    "text": "a few words (for several blanks, in order, with semicolons between)",
}
_CHINESE_FORMS: dict[Form, str] = {
    "relabelled": "唯一正确选项的序号",
    "single": "唯一正确选项的字母",
    "multi": "所有正确选项的字母",
    "boolean": "“正确”或“错误”",
    "number": "数值",
    "scale": "数值",
    "text": "简短的词语（有多个空时按顺序用分号隔开）",
}


def request(kind: Form, method: Method, *, is_chinese: bool) -> str:
    """The sentence that asks for a bare answer, where one is wanted."""
    if method != "generate" or kind not in _ENGLISH_FORMS:
        return ""
    if is_chinese:
        return f"只需给出{_CHINESE_FORMS[kind]}。"
    return f" Reply with only {_ENGLISH_FORMS[kind]}."


def confidence_request(*, is_chinese: bool) -> str:
    if is_chinese:
        return "\n给出答案后，另起一行，写出“置信度：”和你答对的可能性（0%到100%）。"
    return (
        '\nAfter your answer, add a line that has "Confidence:" and the chance, from 0% to 100%, '
        "that you are right."
    )


def english(kind: Form, method: Method) -> Layout:
    form = _ENGLISH_FORMS.get(kind)
    direct = request(kind, method, is_chinese=False)
    ending = f' Then end with a line that has "Answer:" and {form}.' if form else ""
    return Layout(
        instruction=f"Answer the following question.{direct}\n\n",
        stem_label="Question: ",
        cue="\nAnswer:",
        last_cue=f"\nThink step by step.{ending}\n" if method == "cot" else None,
        gap=" ",
        true_false=("True", "False"),
        unit_note=" (Answer in {unit}.)",
    )


def chinese(kind: Form, method: Method) -> Layout:
    form = _CHINESE_FORMS.get(kind)
    direct = request(kind, method, is_chinese=True)
    ending = f"，最后另起一行，写出“答案：”和{form}" if form else ""
    return Layout(
        instruction=f"请回答下面的题目。{direct}\n\n",
        stem_label="题目：",
        cue="\n答案：",
        last_cue=f"\n请逐步分析{ending}。\n" if method == "cot" else None,
        gap="",
        true_false=("正确", "错误"),
        unit_note="（单位：{unit}）",
    )
