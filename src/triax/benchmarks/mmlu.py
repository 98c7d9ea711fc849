"""MMLU: English exam questions in 57 subjects."""

from dataclasses import replace

from triax.benchmarks.download import Archive
from triax.benchmarks.exam import Exam
from triax.prompts.layouts import ENGLISH, PUBLISHED

_CHOICES = "The following are multiple choice questions (with answers) about"
_TEXTS = "The following are questions (with answers) about {topic}.\n\n"
_INSTRUCTIONS = {
    # The authors' code puts two spaces before the subject.
    ("official", "letter"): _CHOICES + "  {topic}.\n\n",
    ("lm-eval", "letter"): _CHOICES + " {topic}.\n\n",
    ("official", "text"): _TEXTS,
    ("lm-eval", "text"): _TEXTS,
}
_LAYOUTS = {key: replace(each, instruction=_INSTRUCTIONS[key]) for key, each in ENGLISH.items()}
_LAYOUTS |= {(prompt, "generate"): _LAYOUTS[prompt, "letter"] for prompt in PUBLISHED}

MMLU = Exam(
    name="mmlu",
    description="14,042 English single-choice questions",
    source="https://github.com/hendrycks/test",
    licence="MIT",
    citation="Hendrycks et al., 2021, arXiv 2009.03300",
    default_shots=5,
    average="micro",
    language="en",
    archive=Archive(
        repository="cais/mmlu",
        revision="c30699e8356da336a370243923dbaf21066bb9fe",
        file="data.tar",
        sha256="bec563ba4bac1d6aaf04141cd7d1605d7a5ca833e38f994051e818489592989b",
        megabytes=166,
        root="data/",
    ),
    file_pattern="{split}/{subject}_{split}.csv",
    layouts=_LAYOUTS,
)
