"""The last feed-forward layer, computed only at the positions whose logits are read.

No later layer attends to what it gives elsewhere. That is left as NaN, so a model that does use it
fails the self-check, and can never give a wrong number.
"""

from contextlib import ExitStack
from typing import Any

import numpy as np
import torch
from transformers import PreTrainedModel


def trim(model: PreTrainedModel) -> ExitStack:
    """Closing the result undoes it."""
    hooks, trimmed = ExitStack(), _Trimmed()
    layers = [layer for name, layer in model.get_decoder().named_modules() if name.endswith(".mlp")]
    for last in layers[-1:]:
        hooks.enter_context(model.register_forward_pre_hook(trimmed.note, with_kwargs=True))
        hooks.enter_context(last.register_forward_pre_hook(trimmed.narrow))
        hooks.enter_context(last.register_forward_hook(trimmed.widen))
    return hooks


class _Trimmed:
    def note(self, _: object, __: object, inputs: dict[str, Any]) -> None:
        read = inputs.get("logits_to_keep")
        self._columns = None
        if isinstance(read, np.ndarray):
            self._length = inputs["input_ids"].shape[1]
            self._columns = np.union1d(read, self._length - 1)  # Experts refuse an empty input.

    def narrow(self, _: object, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
        return inputs if self._columns is None else (inputs[0][:, self._columns], *inputs[1:])

    def widen(self, _: object, __: object, output: Any) -> Any:
        if self._columns is None:
            return output
        if isinstance(output, tuple):  # With its router's scores.
            return self.widen(_, __, output[0]), *output[1:]
        whole = output.new_full((len(output), self._length, output.shape[2]), torch.nan)
        whole[:, self._columns] = output
        return whole
