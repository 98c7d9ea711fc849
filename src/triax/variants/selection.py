"""`--variants`: which relations, and a question's cases under them."""

from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, get_args

from triax.core.errors import TriaxError, did_you_mean
from triax.core.messages import listed, msg
from triax.core.questions import Case, Question
from triax.kinds.kind import kind_of
from triax.plugins import found
from triax.variants.item import Item
from triax.variants.relation import Category, Relation, Setting, Skip

# In the signature. Raise it when a change gives a question other variants.
VERSION = 2

_SETS = ("none", "standard", "all")


def relations() -> list[Relation]:
    by_name = found("relations", Relation).values()
    return sorted(by_name, key=lambda relation: get_args(Category).index(relation.category))


@dataclass(frozen=True)
class Selection:
    name: str
    """The same however it was typed."""
    relations: Sequence[Relation]

    @classmethod
    def parse(cls, typed: str) -> Self:
        names = typed.replace("，", ",").replace(",", " ").lower().split()
        if names == ["none"]:
            return cls("none", ())
        known = {relation.name: relation for relation in relations()}
        sets = [name for name in names if name in _SETS[1:]][:1]
        usual = [name for name in known if sets and known[name].is_usual]
        for name in names or [typed]:
            if name in usual or name not in (*known, *sets):
                nearest = "" if name in (*_SETS, *usual) else did_you_mean(name, [*_SETS, *known])
                raise TriaxError(
                    "--variants takes one of {}, or some of {} with commas between; not {!r}.{}",
                    listed(_SETS),
                    listed(known),
                    typed,
                    nearest,
                )
        named = [name for name in known if name in names]
        return cls(",".join(sets + named), [known[name] for name in known if name in usual + named])

    def given(self, written: Collection[str]) -> Self:
        """Less the relations that were not named, and for which nothing is written."""
        wanted = {*written, *self.name.split(",")}
        kept = [each for each in self.relations if not each.is_written or each.name in wanted]
        return replace(self, relations=kept)

    def cases(
        self, question: Question, setting: Setting, sound: Collection[str] | None = None
    ) -> list[Case]:
        """The original, and then its variants. They depend on no other question."""
        original = Case.original(question)
        if not self.relations:
            return [original]
        item, variants, skips = Item(question), [], {}
        seen = {_as_seen(original)}
        for relation in self.relations:
            try:
                if sound is not None and relation.name not in sound:
                    raise Skip(msg("it could change the answer to such a question"))
                variants += list(self._variants(relation, item, setting, seen))
            except Skip as skip:
                skips[relation.name] = skip.args[0]
        return [original.model_copy(update={"skips": skips}), *variants]

    def _variants(
        self, relation: Relation, item: Item, setting: Setting, seen: set[Hashable]
    ) -> Iterator[Case]:
        kind = kind_of(item.question)
        if kind.is_judged and not setting.has_judge:
            raise Skip(msg("it is open, and no judge grades it"))
        if not (kind.has_key or kind.is_judged) or item.question.continues:
            raise Skip(msg("it has no answer that a rewording must keep"))
        if item.question.language not in ("zh", "en") and not relation.any_language:
            raise Skip(msg("it is neither Chinese nor English"))
        count, just_one = 0, self.name.startswith("standard") and relation.is_usual
        for case in relation.make(item, setting):
            if (look := _as_seen(case)) in seen:
                continue
            seen.add(look)
            count += 1
            yield case.model_copy(update={"variant": f"{relation.name}:{count}"})
            if count == relation.most or (just_one and case.parent):
                return
        if not count:
            raise Skip(msg("nothing in it can be changed"))


def _as_seen(case: Case) -> Hashable:
    return case.question.context, case.question.text, case.question.choices, case.labels
