"""A local model as the rest of triax sees it."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from triax.core.errors import TriaxError
from triax.core.model import Model, ModelInfo
from triax.core.requests import Reply, Request
from triax.models.options import ModelOptions

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from triax.models.local.engine import Engine

# Part of every reply's key. Raise it with any change here that changes what a request returns.
_ENGINE_VERSION = 1


class LocalModel(Model):
    def __init__(self, name: str, options: ModelOptions) -> None:
        if not all(map(find_spec, ("torch", "transformers"))):
            raise TriaxError(
                "Local models need torch and transformers. In triax's folder, run `make setup` or "
                "`pip install '.[local]'`."
            )
        from triax.models.local.source import find_source

        self._source = find_source(name)
        # Only now, so that a wrong name is refused without the wait for torch.
        from triax.models.local.hardware import choose_device, choose_dtype

        self._device = choose_device(options.entry.device)
        self._dtype = choose_dtype(options.entry.dtype, self._device, self._source.stored_dtype)
        self._engine: Engine | None = None
        self.info = ModelInfo(
            name=name,
            source=self._source.location,
            identity={
                "revision": self._source.revision,
                "dtype": self._dtype,
                "engine": _ENGINE_VERSION,
            },
            device=str(self._device),
        )

    def has_chat_template(self) -> bool:
        return bool(self._tokenizer.chat_template)

    def exact_prompt(self, request: Request) -> str:
        if not request.chat:
            return request.prompt
        from triax.models.local.tokenizing import Encoder

        return Encoder(self._tokenizer).text(request)

    def load(self) -> None:
        self._loaded()

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        return self._loaded().answer(requests)

    @cached_property
    def _tokenizer(self) -> "PreTrainedTokenizerBase":
        from triax.models.local.loading import load_tokenizer

        return load_tokenizer(self._source)

    def _loaded(self) -> "Engine":
        if self._engine is None:
            from triax.models.local.loading import load_engine

            self._engine = load_engine(self._source, self._tokenizer, self._device, self._dtype)
        return self._engine
