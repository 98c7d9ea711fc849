"""A MODEL argument -> a model."""

import os
import re

from triax.core.budget import needs_prices
from triax.core.errors import TriaxError, did_you_mean
from triax.core.model import Model
from triax.models.cluster.model import on_ray
from triax.models.function import from_callable
from triax.models.hosted.openai import OpenAIModel
from triax.models.hosted.vendors import VENDORS
from triax.models.options import ModelOptions
from triax.models.registry import open_with
from triax.models.vllm.model import VllmModel
from triax.plugins import installed
from triax.readers.config import ModelEntry, read_config

_PROVIDER = re.compile(r"([A-Za-z][\w-]+):(.*)")  # Two letters or more, so that C:\ is a path.


def open_model(name: str, options: ModelOptions) -> Model:
    """Checks the name and the options, and loads no weights."""
    entry = read_config().models.get(name)
    options = options.over(entry or ModelEntry())
    provider, rest = _split(options.entry.model or name)
    if http := options.entry.http:
        from triax.models.hosted.application import ApplicationModel  # Slow to import.

        model = _described(ApplicationModel(name, http, options), options)
    else:
        model = _described(_opened(provider, rest, options), options)
    if entry:
        model.info = model.info.model_copy(update={"name": name})
    if options.ray is None:
        return model
    return on_ray(model, provider, rest, options.entry, options.ray)


def as_model(given: object, tokenizer: object, options: ModelOptions) -> Model:
    """A name, a loaded transformers model, or a function."""
    if isinstance(given, str | os.PathLike):
        return open_model(os.fspath(given), options)
    if options.ray is not None:
        raise TriaxError(
            "With `ray`, each worker opens the model by its name. Pass a name on the Hub, a folder "
            "or python:FILE:NAME, and not an object."
        )
    if hasattr(given, "config") and hasattr(given, "state_dict"):
        from triax.models.local.borrowing import BorrowedModel

        return _described(BorrowedModel(given, tokenizer, options), options)
    if callable(given):
        return _described(from_callable(given, options), options)
    raise TriaxError(
        "`model` takes one name, function or transformers model, not {}. For several, call "
        "`evaluate` with each, and then `compare`.",
        type(given).__name__,
    )


def _opened(provider: str, name: str, options: ModelOptions) -> Model:
    if provider in VENDORS and provider not in installed("models"):
        return OpenAIModel(name, options, VENDORS[provider])
    return open_with(provider, name, options)


def _described(model: Model, options: ModelOptions) -> Model:
    entry = options.entry
    if options.budget.limit is not None and model.is_hosted and not options.prices:
        raise needs_prices()
    if entry.extra_body and not (model.is_hosted or isinstance(model, VllmModel)):
        key = next(iter(entry.extra_body))
        raise TriaxError(
            "{} has no setting {}.{} Only a hosted model takes fields of its own.",
            model.info.name,
            key,
            did_you_mean(key, ModelEntry.model_fields),
        )
    update = {"group": entry.group, "parameters": entry.parameters, "prices": options.prices}
    model.info = model.info.model_copy(update=update)
    return model


def _split(name: str) -> tuple[str, str]:
    if (match := _PROVIDER.fullmatch(name)) and not os.path.isdir(name):
        return match[1], match[2]
    return "transformers", name
