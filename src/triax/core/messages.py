"""All that triax says. A message stays an id with arguments until it is shown.

The id is the English sentence, as gettext has it. `locale/zh.po` is the one catalogue.
"""

import gettext
import io
import locale
import logging
import os
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Self

LANGUAGES = ("en", "zh")
_BILINGUAL = "{0}{1:.0}"
"""As English, it shows its first argument and none of its second."""


class Message(str):
    """As a string it is the English, which is what JSON and Python's callers get.

    Joining or slicing gives a plain string that is never translated, so build a longer message by
    passing this one as an argument.
    """

    __slots__ = ("arguments", "id")
    id: str
    arguments: tuple[object, ...]

    def __new__(cls, id: str, *arguments: object) -> Self:
        message = super().__new__(cls, _filled(id, arguments))
        message.id, message.arguments = id, arguments
        return message


def bilingual(english: str, chinese: str) -> str:
    """A name whose Chinese comes with the data, and not from the catalogue."""
    return Message(_BILINGUAL, english, chinese)


def msg(id: str, *arguments: object) -> str:
    """`id` is a literal with `{}` for each argument. `make messages` adds it to the catalogue."""
    return Message(id, *arguments)


def warn(id: str, *arguments: object) -> None:
    logging.getLogger("triax").warning(Message(id, *arguments))


def inform(id: str, *arguments: object) -> None:
    logging.getLogger("triax").info(Message(id, *arguments))


def most_used(languages: Iterable[str]) -> str:
    """Of some questions. Only Chinese and English have a catalogue."""
    return "zh" if sum(1 if each == "zh" else -1 for each in languages) > 0 else "en"


def language_for(chosen: str | None, questions: str = "en") -> str:
    """Unless the user has chosen one, it is Chinese if the questions or the locale are."""
    if (chosen := chosen or os.environ.get("TRIAX_LANG", "").lower()) in LANGUAGES:
        return chosen
    named = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    # Windows has no such variables, and names its locales in words.
    place = next(filter(None, named), None) or locale.setlocale(locale.LC_CTYPE)
    return "zh" if place.lower().startswith(("zh", "chinese")) else questions


def tell_language(languages: Iterable[str]) -> None:
    """That of the questions just read, so that a terminal can speak it from here on."""
    logging.getLogger("triax").debug("Questions read.", extra={"language": most_used(languages)})


def translated(text: object, lang: str) -> str:
    """Only a message is looked up, so the words of users and models stay as they are."""
    return str(_translated(text, lang))


def _translated(text: object, lang: str) -> object:
    if isinstance(text, Exception) and len(text.args) == 1 and isinstance(text.args[0], Message):
        text = text.args[0]
    if not isinstance(text, Message) or lang == "en" or not text.id:
        return text
    if text.id == _BILINGUAL:
        return text.arguments[1]
    arguments = tuple(_translated(each, lang) for each in text.arguments)
    return _filled(_catalogue(lang).gettext(text.id), arguments)


def _filled(template: str, arguments: tuple[object, ...]) -> str:
    return template.format(*arguments) if arguments else template


def joined(parts: Iterable[object], separator: str) -> str:
    pieces = [piece for part in parts for piece in (separator, part)][1:]
    return Message("{}" * len(pieces), *pieces)


# An id cannot be a bare separator, since Chinese has two commas and no space between sentences.
def listed(names: Iterable[object]) -> str:
    return joined(names, msg("{0}, {1}", "", ""))


def clauses(parts: Iterable[object]) -> str:
    return joined(parts, msg("{}, {}", "", ""))


def sentences(parts: Iterable[object]) -> str:
    return joined(filter(None, parts), msg("{0} {1}", "", ""))


@cache
def _catalogue(lang: str) -> gettext.NullTranslations:
    """Compiled as it is first needed, so that there is no built file to fall out of date."""
    import polib  # Babel, which extracts the catalogue, would bring 36 MB of locale data.

    source = files("triax").joinpath(f"locale/{lang}.po").read_text("utf-8")
    return gettext.GNUTranslations(io.BytesIO(polib.pofile(source).to_binary()))
