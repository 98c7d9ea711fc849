"""How much of the machine's float32 matrix throughput goes into products that cannot be avoided."""

import re
import time
from itertools import pairwise
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from triax.core.requests import Request
from triax.models.local.model import LocalModel
from triax.models.local.spans import common_length
from triax.models.local.tokenizing import PromptTokenizer
from triax.models.options import ModelOptions
from triax.readers.config import ModelEntry
from triax.store.folder import stored_run

# By the names of torch's operators.
PARTS = {"Matrix products": "linear|mm$", "Attention": "attention|index_select|lerp"}
_PROFILED = 200


@torch.inference_mode()
def of_the_machine() -> float:
    """Operations a second: the best of several large products, by either of torch's libraries."""
    rows, weight = torch.randn(2, 2048, 2048)
    products = [lambda: rows @ weight]
    if torch.backends.mkldnn.is_available():
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, len(rows))
        products.append(
            lambda: torch.ops.mkldnn._linear_pointwise(rows, packed, None, "none", [], "")
        )
    times = []
    for product in products * 10:
        started = time.perf_counter()
        product()
        times.append(time.perf_counter() - started)
    return 2 * 2048**3 / min(times)


def needed(run: Path, name: str) -> tuple[float, float]:
    """For a run by likelihood, the operations in products with weights, and those in attention.

    Each token of the prefix tree counts once. The head, and the last layer but for its keys and
    values, count only where they are read.
    """
    model = AutoModelForCausalLM.from_pretrained(name)
    encoder = PromptTokenizer(AutoTokenizer.from_pretrained(name))
    spans = [span for request in _requests(run).values() for span in encoder.spans("", request)]
    spans.sort(key=lambda span: span.inputs.tobytes())
    shared = [0, *(common_length(a.inputs, b.inputs) for a, b in pairwise(spans))]
    # For each token, how many it attends to.
    seen = [n + 1 for s, first in zip(spans, shared, strict=True) for n in range(first, s.longest)]
    read = {s.tokens[:end].tobytes(): end for s in spans for end in range(s.start, len(s.tokens))}
    *earlier, last = model.get_decoder().layers
    everywhere = _weights(*earlier, last.self_attn.k_proj, last.self_attn.v_proj)
    products = everywhere * len(seen) + (_weights(model) - everywhere) * len(read)
    pairs = len(earlier) * sum(seen) + sum(read.values())
    return 2.0 * products, 4.0 * last.self_attn.q_proj.out_features * pairs


def profile(run: Path, name: str) -> list[float]:
    """The share of each of `PARTS` in asking the run's first requests again."""
    model = LocalModel(name, ModelOptions(ModelEntry(dtype="float32", device="cpu")))
    model.load()
    requests = list(_requests(run).items())[:_PROFILED]
    with torch.profiler.profile() as profiler:
        started = time.perf_counter()
        list(model.answer(requests))
        microseconds = 1e6 * (time.perf_counter() - started)
    operators = profiler.key_averages()
    return [
        sum(each.self_cpu_time_total for each in operators if re.search(names, each.key))
        / microseconds
        for names in PARTS.values()
    ]


def _requests(run: Path) -> dict[str, Request]:
    with stored_run(run) as (store, _):
        return {ask.key: ask.request for _, ask, _ in store.outcomes(0)}


def _weights(*parts: torch.nn.Module) -> int:
    layers = (layer for part in parts for layer in part.modules())
    return sum(layer.weight.numel() for layer in layers if isinstance(layer, torch.nn.Linear))
