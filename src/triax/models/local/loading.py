"""Loading weights and tokenizer, and refusing those that would give numbers with no meaning."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    GenerationConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from triax.core.errors import TriaxError
from triax.models.local.engine import Engine
from triax.models.local.hardware import DTYPES, is_out_of_memory
from triax.models.local.limits import find_limits
from triax.models.local.selfcheck import is_causal
from triax.models.local.source import Source
from triax.models.local.tokenizing import Encoder

_log = logging.getLogger(__name__)


def load_tokenizer(source: Source) -> PreTrainedTokenizerBase:
    with _loading(source) as options:
        tokenizer: PreTrainedTokenizerBase = AutoTokenizer.from_pretrained(
            source.location, **options
        )
    return tokenizer


def load_engine(
    source: Source, tokenizer: PreTrainedTokenizerBase, device: torch.device, dtype: str
) -> Engine:
    _log.info("Loading %s (%s, %s)", source.location, dtype, device)
    with _loading(source) as options:
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            source.location, dtype=DTYPES[dtype], output_loading_info=True, **options
        )
        model, report = loaded
        # transformers fills missing weights with random ones, and only warns.
        if missing := sorted(report["missing_keys"]):
            raise ValueError(f"its files lack {len(missing)} of its weights, such as {missing[0]}")
        if tokenizer.vocab_size > model.get_input_embeddings().weight.shape[0]:
            raise ValueError("its tokenizer has more tokens than the model knows")
        model.to(device).eval()
        if not is_causal(model):
            raise ValueError("its predictions depend on the text that follows")
        return engine_for(model, tokenizer)


def engine_for(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> Engine:
    stated = model.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(stated if isinstance(stated, list) else [stated])}
    # Decoding is what the options say, and not the penalties that a checkpoint may suggest.
    model.generation_config = GenerationConfig()
    limits = find_limits(model, tokenizer)
    return Engine(model, Encoder(tokenizer), limits, {end for end in ends if isinstance(end, int)})


@contextmanager
def _loading(source: Source) -> Iterator[dict[str, Any]]:
    """Gives the options for `from_pretrained`, keeps it quiet, and words its errors."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    # The Hub's download bars stay; only the bar for reading weights goes.
    hook = transformers.logging.set_tqdm_hook(
        lambda make, args, kwargs: make(*args, **{**kwargs, "disable": True})
    )
    try:
        yield {
            "trust_remote_code": False,
            **({"revision": source.revision} if source.on_hub else {}),
        }
    except Exception as error:  # Damaged or unsupported files surface as errors of any type.
        if is_out_of_memory(error):
            raise TriaxError(
                f"{source.location} does not fit in memory. "
                "Try --dtype bfloat16, another --device or a smaller model."
            ) from error
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise TriaxError(
            f"Cannot load {source.location}: {cause}. triax needs the whole of a causal language "
            "model that transformers runs without code of its own."
        ) from error
    finally:
        transformers.logging.set_tqdm_hook(hook)
        transformers.logging.set_verbosity(verbosity)
