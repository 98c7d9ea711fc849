"""The settings of vLLM that may be given.

Others could load weights that the identity does not name, or reach beyond this machine.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, NonNegativeFloat, PositiveInt


class _Result(BaseModel):
    """Those that can change a reply by more than rounding."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    max_model_len: PositiveInt | None = None
    """Never vLLM's `auto`, by which free memory would decide what is too long."""
    quantization: str | None = None
    kv_cache_dtype: str | None = None
    model_impl: Literal["auto", "vllm", "transformers"] | None = None
    hf_overrides: dict[str, JsonValue] = Field(default_factory=dict)


class Settings(_Result):
    tensor_parallel_size: PositiveInt | None = None
    pipeline_parallel_size: PositiveInt | None = None
    enable_expert_parallel: bool | None = None
    gpu_memory_utilization: float | None = Field(default=None, gt=0, le=1)
    kv_cache_memory_bytes: PositiveInt | None = None
    cpu_offload_gb: NonNegativeFloat | None = None
    max_num_seqs: PositiveInt | None = None
    max_num_batched_tokens: PositiveInt | None = None
    enable_prefix_caching: bool | None = None
    enforce_eager: bool | None = None
    attention_backend: str | None = None
    disable_custom_all_reduce: bool | None = None

    @property
    def identity(self) -> dict[str, JsonValue]:
        return self.model_dump(include=set(_Result.model_fields), exclude_defaults=True)
