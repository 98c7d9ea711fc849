"""Float32 matrix products on x86 through oneDNN. torch's default, MKL, is slower on AMD's chips."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from transformers import PreTrainedModel
from transformers.pytorch_utils import Conv1D

from triax.models.local.allocator import return_free_memory
from triax.models.local.hardware import tokens_per_pass
from triax.models.local.private_apis import is_dispatched, onednn_linear, onednn_reorder

# Below this many weights, a call to oneDNN costs more than it saves.
_WORTH_IT = 2**16


def use_onednn(model: PreTrainedModel) -> None:
    """The weights stay as they are."""
    for layer in _layers(model):
        layer.forward = partial(_product, _weight(layer), layer.bias)


@torch.no_grad()
def prepack(model: PreTrainedModel) -> None:
    """Puts the weights in oneDNN's own order, which only its products can read."""
    rows = tokens_per_pass(model.device)
    for layer in _layers(model):
        if layer is not model.get_output_embeddings():  # It may be the input's table too.
            packed = onednn_reorder(_weight(layer).contiguous(), rows)
            layer.weight = torch.nn.Parameter(packed, requires_grad=False)
            layer.forward = partial(_product, layer.weight, layer.bias)
            return_free_memory()


def unpack(model: PreTrainedModel) -> None:
    for layer in (layer for layer in _layers(model) if layer.weight.is_mkldnn):
        dense = layer.weight.to_dense()
        layer.weight = torch.nn.Parameter(dense.T if type(layer) is Conv1D else dense, False)
    use_onednn(model)


def _layers(model: PreTrainedModel) -> Iterator[Any]:
    is_x86 = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    if not (is_x86 and onednn_linear and onednn_reorder):
        return
    layer: Any
    for layer in model.modules():
        if type(layer) in (torch.nn.Linear, Conv1D) and not is_dispatched(layer):
            weight = layer.weight
            if weight.is_cpu and weight.dtype == torch.float32 and weight.numel() >= _WORTH_IT:
                yield layer


def _weight(layer: Any) -> torch.Tensor:
    weight: torch.Tensor = layer.weight
    return weight.T if type(layer) is Conv1D else weight


def _product(weight: torch.Tensor, bias: torch.Tensor | None, rows: torch.Tensor) -> torch.Tensor:
    if not rows.numel():
        return rows.new_empty(*rows.shape[:-1], weight.shape[0])
    product: torch.Tensor = onednn_linear(rows, weight, bias, "none", [], "")
    return product
