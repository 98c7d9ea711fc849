"""A local model as the rest of triax sees it."""

import gc
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from pydantic import JsonValue

from triax.core.errors import TriaxError
from triax.core.model import Model, ModelInfo
from triax.core.requests import Answered, CaseName, Fields, Generation, Reply, Request, RequestKind
from triax.extraction.reasoning import answer_start, left_open
from triax.models.local.families import Family
from triax.models.options import ModelOptions
from triax.readers.config import ModelEntry

if TYPE_CHECKING:
    import torch
    from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

    from triax.models.local.chat import ChatTemplate
    from triax.models.local.engine import Engine
    from triax.models.local.heads import Head

# Part of every reply's key. Raise it with any change here that changes what a request returns.
_ENGINE_VERSION = 1


class LocalModel(Model):
    """By its name on the Hub, or its folder."""

    _is_own = True

    def __init__(self, name: str, options: ModelOptions) -> None:
        if not all(map(find_spec, ("torch", "transformers"))):
            raise TriaxError(
                "Local models need torch and transformers. Run `pip install 'triax[local]'`."
            )
        from triax.models.local.source import find_source

        entry = options.entry
        self.source = source = find_source(name, entry.revision, entry.trust_remote_code)
        # Only now, so that a wrong name is refused without the wait for torch.
        from triax.models.local.hardware import dtype_here, first_device

        self._device = first_device(entry.device, entry.device_map)
        self._device_map = entry.device_map
        self._dtype = dtype_here(entry, source)
        identity: dict[str, JsonValue] = {"revision": source.weights, "dtype": self._dtype}
        if source.runs_own_code:
            identity["remote_code"] = True
        info = ModelInfo(name=name, source=source.location, identity=identity)
        self._set_up(info, source.family, self._device, entry)

    def _set_up(
        self, info: ModelInfo, family: Family, device: "torch.device", entry: ModelEntry
    ) -> None:
        from triax.models.local.memory import PeakMemory

        labels, self._thinking = entry.labels, entry.thinking
        if labels and family != "classifier":
            raise TriaxError("{} is not a classifier, so leave out --labels.", info.name)
        identity: dict[str, JsonValue] = {**info.identity, "engine": _ENGINE_VERSION}
        if family != "causal":
            identity["family"] = family
        if labels:
            identity["labels"] = list(labels)
        if entry.thinking:
            identity["thinking"] = entry.thinking
        self.info = info.model_copy(update={"identity": identity, "device": str(device)})
        self.reads_prompts = family in ("causal", "seq2seq")
        self.reads_fields = not self.reads_prompts
        self._family, self._labels = family, labels
        self._peak = PeakMemory(device)
        self._engine: Engine | None = None
        if entry.thinking == "on" and not self.may_reason():
            raise TriaxError(
                "{} has no chat template that makes it reason. Leave out --thinking on, or ask "
                "for its working with --method cot.",
                info.name,
            )

    def offers(self, case: CaseName) -> Collection[RequestKind]:
        only: RequestKind | None = self._head.offers if self._head else None
        if self._thinking == "on":  # A likelihood leaves it no room to think.
            only = "generation"
        return (only,) if only else super().offers(case)

    def refusal(self, fields: Fields) -> str | None:
        return self._head.refusal(fields) if self._head else None

    def scores_any_text(self) -> bool:
        return self._family != "classifier"

    def models_text(self) -> bool:
        return self._family == "causal"

    def has_chat_template(self) -> bool:
        return self.reads_prompts and bool(self._tokenizer.chat_template)

    def takes_plain_text(self, kind: RequestKind) -> bool:
        return kind != "generation" or self._thinking != "on"

    def may_reason(self) -> bool:
        return self._family == "causal" and self._thinking != "off" and self._chat.can_reason

    def doubts(self, request: Request, reply: Reply) -> bool:
        if not isinstance(reply, Answered):
            return False
        if self.info.identity["dtype"] != "float32":  # Its logits were rounded.
            return True
        if request.chat:
            prompt = self._chat.as_first_released(request)
            if prompt != self._chat.text(request):
                return True
            return isinstance(reply, Generation) and bool(
                left_open(prompt) and not answer_start(reply.text)
            )
        # A stop may have fired inside reasoning that was not marked with <think>.
        return (
            isinstance(reply, Generation) and not reply.cut_off and answer_start(reply.text) is None
        )

    def exact_prompt(self, request: Request) -> str:
        if self._head and request.fields:
            from triax.models.local.limits import stated_window

            window = stated_window(self._config(), self._tokenizer)
            first = self._head.task(request.fields, window).rows[0]
            return str(self._tokenizer.decode(first.tokens))
        return self._chat.text(request) if request.chat else request.prompt

    def load(self) -> None:
        self._loaded()

    def unload(self) -> None:
        weights = list(map(weakref.ref, self._engine.weights())) if self._engine else []
        self._engine = None
        # Slow, so only if a cycle holds them, as accelerate's hooks do.
        if any(weight() is not None for weight in weights):
            gc.collect()

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        batches = self._loaded().answer(requests)
        with self._peak.watching():
            while True:
                # Batch by batch, so that nothing is left changed if the caller stops reading.
                with self._in_use(decodes=True):
                    replies = next(batches, None)
                if replies is None:
                    return
                self._note_peak()
                yield replies

    @cached_property
    def _tokenizer(self) -> "PreTrainedTokenizerBase":
        from triax.models.local.loading import load_tokenizer

        return load_tokenizer(self.source)

    @cached_property
    def _chat(self) -> "ChatTemplate":
        from triax.models.local.chat import ChatTemplate

        return ChatTemplate(self._tokenizer, self._thinking)

    def _config(self) -> "PreTrainedConfig":
        from triax.models.local.loading import load_config

        return load_config(self.source, self._labels)

    def _network(self) -> "PreTrainedModel":
        from triax.models.local.loading import load_network

        config = self._config()
        return load_network(self.source, config, self._device, self._device_map, self._dtype)

    def _in_use(self, *, decodes: bool) -> AbstractContextManager[None]:
        return nullcontext()

    @cached_property
    def _head(self) -> "Head | None":
        if self.reads_prompts:
            return None
        from triax.models.local.loading import head_for

        return head_for(self.info.name, self._family, self._config(), self._tokenizer, self._labels)

    def _loaded(self) -> "Engine":
        if self._engine is None:
            from triax.models.local.loading import checked_engine

            tokenizer, head = self._tokenizer, self._head
            with self._peak.watching(), self._in_use(decodes=False):
                self._engine = checked_engine(
                    self.info.source, self._network(), tokenizer, head, self._is_own, self._thinking
                )
                self._note_peak()
        return self._engine

    def _note_peak(self) -> None:
        peak = max(self._peak.so_far(), self.info.peak_memory or 0)
        self.info = self.info.model_copy(update={"peak_memory": peak})
