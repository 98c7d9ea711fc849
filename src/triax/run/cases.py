"""A dataset and the options -> the cases of each question."""

from dataclasses import replace
from functools import cached_property

from pydantic import JsonValue

from triax.core.dataset import Census, Dataset
from triax.core.digest import digest
from triax.core.options import RunOptions, split
from triax.core.questions import LABELS, Case, Question
from triax.readers.glossary import read_glossary
from triax.run.sampling import sample
from triax.variants.glossary import Glossary
from triax.variants.relation import Setting
from triax.variants.rewordings import ABSENT, WRITTEN_RELATIONS
from triax.variants.selection import VERSION, Selection


def _selection(typed: str, census: Census, options: RunOptions) -> Selection:
    """A rewriter or a sheet adds its relations, unless `typed` picks among them or is `none`."""
    written = census.reworded_by.union(WRITTEN_RELATIONS if options.rewriter else ())
    selection = Selection.parse(typed)
    is_silent = selection.relations and not any(each.is_written for each in selection.relations)
    if is_silent and (options.rewriter or options.rewordings):
        selection = Selection.parse(",".join([selection.name, *written]))
    return selection.given(written)


class Cases:
    def __init__(self, dataset: Dataset, options: RunOptions, default_variants: str) -> None:
        self.questions = sample(dataset.questions, options.limit, options.seed)
        is_whole = self.questions is dataset.questions
        self.census = dataset.census if is_whole else Census(self.questions)
        typed = default_variants if options.variants is None else options.variants
        self.selection = _selection(typed, dataset.census, options)
        self._sound = dataset.relations
        self._aliases = read_glossary(options.glossary) if options.glossary else []
        method = next(
            (each for each in split(options.method)[:1] if each != "auto"), dataset.method
        )
        self._setting = Setting(
            options.seed, Glossary(self._aliases), method != "text", bool(options.judge)
        )
        # A publisher's working names options by their letters, so they cannot be relabelled.
        self._keeps_letters = any(
            key[1] == method and "{rationale}" in layout.answer_form
            for key, layout in dataset.layouts.items()
        )

    def of(self, question: Question) -> list[Case]:
        """The original, and then its variants."""
        if question.skip_reason:
            return [Case.original(question)]
        cases = self.selection.cases(question, self._setting, self._sound)
        return [case for case in cases if case.alphabet == LABELS or not self._keeps_letters]

    def lacking(self, question: Question) -> list[str]:
        """The relations that would give it a variant, if a rewording were written."""
        written = [each for each in self.selection.relations if each.is_written]
        selection = replace(self.selection, relations=() if question.skip_reason else written)
        skips = selection.cases(question, self._setting, self._sound)[0].skips
        return [name for name, reason in skips.items() if reason == ABSENT]

    @cached_property
    def signature(self) -> dict[str, JsonValue]:
        signature: dict[str, JsonValue] = {"variants": self.selection.name}
        if self.selection.relations:
            signature["variants_version"] = VERSION
            signature["glossary"] = digest(self._aliases) if self._aliases else None
        names = [each.name for each in self.selection.relations if each.is_written]
        if names:
            stems = [[q.rewordings.get(name) for name in names] for q in self.questions]
            signature["rewordings"] = digest(stems)
        return signature
