"""Starting vLLM in this process, with no statistics sent and no socket beyond loopback."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from triax.core.errors import TriaxError
from triax.core.messages import inform
from triax.models.environment import environment
from triax.models.local.source import Source
from triax.models.vllm.settings import Settings

_LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
_SWITCHES = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": _LOOPBACK,
    "NCCL_SOCKET_IFNAME": _LOOPBACK,
    "VLLM_LOGGING_STREAM": "ext://sys.stderr",
    # In a process of its own it would import the caller's script again, and hide why it failed.
    "VLLM_ENABLE_V1_MULTIPROCESSING": "0",
    "VLLM_USE_MODELSCOPE": "0",  # The commit in the identity is the Hub's.
}
_STDOUT, _STDERR = 1, 2


@contextmanager
def running(source: Source, dtype: str, settings: Settings) -> Iterator[Any]:
    """Gives its `LLMEngine`."""
    inform("Loading {} ({}, {})", source.location, dtype, "vLLM")
    level = os.environ.get("VLLM_LOGGING_LEVEL", "ERROR")
    with environment({**_SWITCHES, "VLLM_LOGGING_LEVEL": level}):
        try:
            with _printing_to_stderr():
                from vllm import EngineArgs, LLMEngine

                core = LLMEngine.from_engine_args(EngineArgs(**_arguments(source, dtype, settings)))
        except Exception as error:  # A device, a file or a setting can fail in any way.
            raise TriaxError(
                "vLLM cannot start {}. {} Give its settings with --model-arg, such as "
                "max_model_len=8192, or leave out `vllm:`. VLLM_LOGGING_LEVEL=INFO shows its log.",
                source.location,
                cause_of(error),
            ) from error
        try:
            yield core
        finally:
            core.engine_core.shutdown()


def cause_of(error: Exception) -> str:
    words = " ".join(str(error).split())[:600].rstrip(".")
    return f"{type(error).__name__}: {words}."


def _arguments(source: Source, dtype: str, settings: Settings) -> dict[str, Any]:
    return {
        "model": source.location,
        **source.arguments,
        "dtype": dtype,
        "runner": "generate",
        "generation_config": "vllm",  # Not the penalties that a checkpoint may suggest.
        "language_model_only": True,
        "disable_log_stats": True,
        "use_tqdm_on_load": False,
        **settings.model_dump(exclude_defaults=True),
        # As in triax's own engine, so that rounding does not make options tie.
        "hf_overrides": {"head_dtype": "float32", **settings.hf_overrides},
    }


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Also what its compiled libraries print, and the processes that it starts meanwhile."""
    sys.stdout.flush()
    kept = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, _STDOUT)
        os.close(kept)
