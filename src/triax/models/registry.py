"""A provider's name -> its model, through the entry points in `triax.models`."""

from triax.core.errors import TriaxError
from triax.core.messages import msg
from triax.core.model import Model
from triax.models.options import ModelOptions
from triax.plugins import blaming, installed


def open_with(provider: str, name: str, options: ModelOptions) -> Model:
    entry = installed("models").get(provider)
    if entry is None:
        raise TriaxError(
            "There is no model provider `{}:` here. Name a model on the Hugging Face Hub "
            "(org/name), a folder that holds one, vllm:NAME, openai:NAME, anthropic:NAME, "
            "python:FILE:NAME, replay:FILE, a vendor's model such as deepseek:NAME, or a model in "
            "triax.toml.",
            provider,
        )
    with blaming(entry):
        model = entry.load()(name, options)
        if not (isinstance(model, Model) and hasattr(model, "info")):
            raise TypeError(msg("it must give a Model that has `info`"))
    return model
