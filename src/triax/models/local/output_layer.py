"""The output layer in float32, whatever the rest of the model computes in.

bfloat16 holds a logit near 20 only to the nearest eighth, so close options would tie.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch.nn.functional import linear
from torch.overrides import TorchFunctionMode
from transformers import PreTrainedModel

from triax.models.local.hardware import rows_at_once


@contextmanager
def in_float32(model: PreTrainedModel) -> Iterator[None]:
    """The layer itself is not replaced, so it may be tied, offloaded, adapted or borrowed."""
    layer = _output_layer(model) if model.dtype != torch.float32 else None
    if layer is None:
        yield
        return
    with ExitStack() as hooks, ExitStack() as in_the_layer:

        def enter(*_: object) -> None:
            in_the_layer.enter_context(_WideProducts())

        hooks.enter_context(layer.register_forward_pre_hook(enter))
        hooks.enter_context(
            layer.register_forward_hook(lambda *_: in_the_layer.close(), always_call=True)
        )
        yield


def _output_layer(model: PreTrainedModel) -> torch.nn.Module | None:
    """A classifier has no vocabulary to name it by."""
    layers = (each for each in reversed(list(model.modules())) if isinstance(each, torch.nn.Linear))
    return model.get_output_embeddings() or next(layers, None)


class _WideProducts(TorchFunctionMode):
    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        # A quantised weight is a tensor of its own type, which only its library can multiply.
        is_plain = func is linear and type(args[1]) in (torch.Tensor, torch.nn.Parameter)
        return (_wide_product if is_plain else func)(*args, **kwargs or {})


def _wide_product(
    rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None
) -> torch.Tensor:
    rows = rows.float()
    step = rows_at_once(weight)
    product = rows.new_empty(*rows.shape[:-1], len(weight))
    for at in range(0, len(weight), step):
        product[..., at : at + step] = linear(rows, weight[at : at + step].float())
    return product if bias is None else product.add_(bias)
