"""A MODEL argument -> a model."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from triax.core.errors import TriaxError
from triax.core.requests import Model
from triax.plugins import installed
from triax.readers.config import read_config

_PROVIDER = re.compile(r"([A-Za-z][\w-]+):(.*)")  # Two letters or more, so that C:\ is a path.


@dataclass(frozen=True)
class ModelOptions:
    dtype: str = "auto"
    device: str = "auto"


def open_model(name: str, options: ModelOptions) -> Model:
    """Checks the name and the options, and loads no weights."""
    entry = read_config().models.get(name)
    if entry is None:
        return _open(name, options)
    model = _open(entry.model or name, options)
    described = {"name": name, "group": entry.group, "parameters": entry.parameters}
    model.info = model.info.model_copy(update=described)
    return model


def _open(name: str, options: ModelOptions) -> Model:
    provider = "transformers"
    if (match := _PROVIDER.fullmatch(name)) and not os.path.isdir(name):
        provider, name = match.groups()
    entry = installed("models").get(provider)
    if entry is None:
        raise TriaxError(
            f"There is no model provider `{provider}:` here. Name a model on the Hugging Face Hub "
            "(org/name), a folder that holds one, replay:FILE, or a model in triax.toml."
        )
    make: Callable[[str, ModelOptions], Model] = entry.load()
    return make(name, options)
