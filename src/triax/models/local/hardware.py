"""Choosing the device and the number format, and knowing when memory has run out."""

import torch

from triax.core.errors import TriaxError, did_you_mean
from triax.core.messages import listed, msg
from triax.core.requests import Failure
from triax.models.local.source import Source
from triax.readers.config import ModelEntry

DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}

OUT_OF_MEMORY = Failure(
    cause="out_of_memory",
    message=msg("out of memory even in the smallest batch; try fewer --shots or --dtype bfloat16"),
)

# A larger pass multiplies matrices faster, but spends more on attention that is masked away.
_TOKENS_PER_PASS = {"cpu": 512, "mps": 1024, "cuda": 2048}
_NUMBERS_AT_ONCE = {"cpu": 2**20, "other": 2**25}
_KERNELS_TAKE: dict[str | None, tuple[str, ...]] = {
    "gptq": ("float16", "bfloat16"),
    "awq": ("float16",),
}
_SPREADS = ("auto", "balanced", "balanced_low_0", "sequential")
_NATIVE_BFLOAT16 = ("avx512_bf16", "amx_bf16", "sve_bf16")


def choose_device(wanted: str) -> torch.device:
    present = ["cpu"]
    if torch.backends.mps.is_available():
        present.insert(0, "mps")
    if torch.cuda.is_available():
        present = ["cuda", *(f"cuda:{n}" for n in range(torch.cuda.device_count())), *present]
    if wanted == "auto":
        return torch.device(present[0])
    if wanted not in present:
        raise TriaxError("There is no device {} here. --device takes {}.", wanted, listed(present))
    return torch.device(wanted)


def first_device(device: str, device_map: str | None) -> torch.device:
    """Where the model is, or where it begins if it is spread over several."""
    if not device_map:
        return choose_device(device)
    if device != "auto":
        raise TriaxError("--device and device_map both say where the model goes. Give only one.")
    try:
        return choose_device("auto" if device_map in _SPREADS else device_map)
    except TriaxError as error:
        raise TriaxError(
            "device_map takes {} or a device that is here, not {}.", listed(_SPREADS), device_map
        ) from error


def tokens_per_pass(device: torch.device) -> int:
    return _TOKENS_PER_PASS.get(device.type, _TOKENS_PER_PASS["cpu"])


def rows_at_once(table: torch.Tensor) -> int:
    """For work on a table as large as the vocabulary, of which a whole copy takes gigabytes."""
    return max(1, _NUMBERS_AT_ONCE["cpu" if table.is_cpu else "other"] // table.shape[-1])


def dtype_here(entry: ModelEntry, source: Source) -> str:
    device = first_device(entry.device, entry.device_map)
    return choose_dtype(entry.dtype, device, source.stored_dtype, source.quantisation)


def choose_dtype(
    wanted: str, device: torch.device, stored: str | None, quantisation: str | None = None
) -> str:
    """By default the checkpoint's own format, where the device computes in it natively."""
    if wanted == "auto":
        own = stored if stored and _is_native(stored, device) else "float32"
        if device.type == "cuda" and (dtypes := _KERNELS_TAKE.get(quantisation)):
            return own if own in dtypes else "float16"
        return own
    if wanted not in DTYPES:
        nearest = did_you_mean(wanted, DTYPES)
        raise TriaxError("--dtype takes auto, {}, not {}.{}", listed(DTYPES), wanted, nearest)
    return wanted


def is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has an exception of its own for this.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or any(
        phrase in str(error)
        for phrase in ("out of memory", "can't allocate memory", "not enough memory")
    )


def _is_native(dtype: str, device: torch.device) -> bool:
    if device.type == "cpu":
        # Emulated bfloat16 is several times slower than float32.
        return dtype == "bfloat16" and any(map(torch.cpu.get_capabilities().get, _NATIVE_BFLOAT16))
    if device.type == "cuda" and dtype == "bfloat16":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return dtype in DTYPES
