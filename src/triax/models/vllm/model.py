"""It is described as any local model is, and only answers otherwise."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING

from triax.core.errors import TriaxError
from triax.core.messages import msg
from triax.core.requests import Reply, Request
from triax.models.local.model import LocalModel
from triax.models.options import ModelOptions
from triax.models.vllm.settings import Settings
from triax.readers.config import validated

if TYPE_CHECKING:
    from triax.models.vllm.engine import VllmEngine


class VllmModel(LocalModel):
    def __init__(self, name: str, options: ModelOptions) -> None:
        entry = options.entry
        if not find_spec("vllm"):
            raise TriaxError(
                "vllm:NAME needs the extra `vllm`. Run `pip install 'triax[vllm]'`, or leave out "
                "`vllm:`."
            )
        if options.ray is not None:
            raise TriaxError(
                "vllm:NAME does not run on Ray. Leave out --ray, and give it several GPUs with "
                "--model-arg tensor_parallel_size=N."
            )
        if entry.device != "auto" or entry.device_map:
            raise TriaxError(
                "vLLM chooses its own device. Leave out --device and device_map. Name its GPUs in "
                "CUDA_VISIBLE_DEVICES, and their number with --model-arg tensor_parallel_size=N."
            )
        self._settings = validated(Settings, entry.extra_body, msg("In vLLM's settings"))
        super().__init__(name, options)
        if self.source.base:
            raise TriaxError(
                "{} is an adapter. Merge it into its base model, or leave out `vllm:`.", name
            )
        if self.source.family != "causal":
            raise TriaxError("{} is not a causal language model, so leave out `vllm:`.", name)
        identity = {**self.info.identity, **self._settings.identity}
        identity["engine"] = f"vllm-{identity['engine']}"
        # A source of its own gives it a run folder of its own.
        names = {"name": f"vllm:{name}", "source": f"vllm:{self.info.source}"}
        self.info = self.info.model_copy(update={**names, "identity": identity})
        self._vllm: VllmEngine | None = None
        self._held = ExitStack()

    def load(self) -> None:
        self._started()

    def unload(self) -> None:
        if self._vllm:
            self._vllm = None
            self._held.close()
            gc.collect()

    def answer(self, requests: Iterable[tuple[str, Request]]) -> Iterator[Mapping[str, Reply]]:
        """Peak memory is not noted: vLLM takes its share of the device, whatever it needs."""
        return self._started().answer(requests)

    def _started(self) -> "VllmEngine":
        if self._vllm is None:
            from triax.models.local.loading import end_tokens, load_generation_config
            from triax.models.local.tokenizing import PromptTokenizer
            from triax.models.vllm.engine import VllmEngine
            from triax.models.vllm.starting import running

            encoder = PromptTokenizer(self._tokenizer, self._thinking)
            ends = end_tokens(load_generation_config(self.source), self._tokenizer)
            core = self._held.enter_context(running(self.source, self._dtype, self._settings))
            self._vllm = VllmEngine(core, encoder, ends)
            device = core.vllm_config.device_config.device_type
            self.info = self.info.model_copy(update={"device": device})
        return self._vllm
