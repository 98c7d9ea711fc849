"""Loading weights and tokenizer, and refusing those that would give numbers with no meaning."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import torch
import transformers
from transformers import (
    AutoConfig,
    AutoTokenizer,
    GenerationConfig,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from triax.core.errors import TriaxError
from triax.core.messages import Message, inform, msg
from triax.models.local.allocator import keep_working_memory
from triax.models.local.causal import CausalEngine
from triax.models.local.classifying import classifying_head
from triax.models.local.engine import Engine
from triax.models.local.extractive import Extractive
from triax.models.local.families import Family
from triax.models.local.hardware import DTYPES, is_out_of_memory
from triax.models.local.heads import Head, HeadEngine
from triax.models.local.last_layer import trim
from triax.models.local.limits import find_limits
from triax.models.local.masked import Masked
from triax.models.local.onednn import prepack, unpack, use_onednn
from triax.models.local.selfcheck import is_causal
from triax.models.local.seq2seq import Seq2SeqEngine
from triax.models.local.source import Source
from triax.models.local.tokenizing import NO_VOCABULARY, PromptTokenizer

_WHOLE_MODEL = msg("triax needs the whole of a text model that transformers can run.")
_PROCESSORS_TEMPLATE = "chat_template.json"
_GENERATION_CONFIG = "generation_config.json"
_LOADERS: dict[Family, Any] = {
    "causal": transformers.AutoModelForCausalLM,
    "seq2seq": transformers.AutoModelForSeq2SeqLM,
    "masked": transformers.AutoModelForMaskedLM,
    "classifier": transformers.AutoModelForSequenceClassification,
    "extractive": transformers.AutoModelForQuestionAnswering,
}


def load_tokenizer(source: Source) -> PreTrainedTokenizerBase:
    if source.base and not source.holds("tokenizer_config.json"):
        source = source.base
    with _loading(source.location):
        tokenizer = _with_words(AutoTokenizer.from_pretrained(source.location, **source.arguments))
        # A multimodal checkpoint may keep its template where only its processor would look.
        if not tokenizer.chat_template and source.holds(_PROCESSORS_TEMPLATE):
            tokenizer.chat_template = source.settings(_PROCESSORS_TEMPLATE)["chat_template"]
        return tokenizer


def tokenizer_of(model: PreTrainedModel, given: object, trusted: bool) -> PreTrainedTokenizerBase:
    if isinstance(given, PreTrainedTokenizerBase):
        return given
    if given is not None:
        raise TriaxError(
            "`tokenizer` takes a transformers tokenizer, not {}.", type(given).__name__
        )
    advice = msg("Pass it as `tokenizer`.")
    if not (name := model.name_or_path):
        raise TriaxError("The model does not say where its tokenizer is. {}", advice)
    with _loading(msg("the tokenizer of {}", name), advice):
        return _with_words(AutoTokenizer.from_pretrained(name, trust_remote_code=trusted))


def load_config(source: Source, labels: Sequence[str]) -> PreTrainedConfig:
    """An adapter that brings a new head may leave only `labels` to tell its size."""
    holder = source.base if source.base and not source.holds("config.json") else source
    with _loading(holder.location):
        config: PreTrainedConfig = AutoConfig.from_pretrained(holder.location, **holder.arguments)
    if labels and holder.family != source.family:
        config.num_labels = len(labels)
    return config


def load_generation_config(source: Source) -> GenerationConfig:
    """As the model would have it once loaded."""
    if not source.holds(_GENERATION_CONFIG):
        return GenerationConfig.from_model_config(load_config(source, ()))
    with _loading(source.location):
        return GenerationConfig.from_dict(source.settings(_GENERATION_CONFIG))


def load_network(
    source: Source,
    config: PreTrainedConfig,
    device: torch.device,
    device_map: str | None,
    dtype: str,
) -> PreTrainedModel:
    inform("Loading {} ({}, {})", source.location, dtype, device_map or device)
    base = source.base or source
    if source.quantisation:  # Its kernels are chosen for the device that it is loaded on.
        device_map = device_map or str(device)
    with _loading(source.location):
        loaded, report = _loader(source, config).from_pretrained(
            base.location,
            config=config,
            dtype=DTYPES[dtype],
            device_map=device_map,
            output_loading_info=True,
            **base.arguments,
        )
        model: PreTrainedModel = loaded
        if source.quantisation and (used := str(model.config.dtype)) != f"torch.{dtype}":
            wanted = used.removeprefix("torch.")
            raise ValueError(msg("its quantisation needs --dtype {} here", wanted))
        # transformers fills missing weights with random ones, and only warns.
        missing = sorted(report["missing_keys"])
        if source.base:
            model, replaced = _adapted(model, source)
            missing = [key for key in missing if not any(f".{m}." in f".{key}" for m in replaced)]
        if missing:
            raise ValueError(
                msg("its files lack {} of its weights, such as {}", len(missing), missing[0])
            )
        if not device_map:
            loaded.to(device)
        model.eval()
        use_onednn(model)
        return model


def _loader(source: Source, config: PreTrainedConfig) -> Any:
    """A model that also reads pictures is causal when it is given none."""
    is_multimodal = (
        source.family == "causal"
        and type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        and type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    )
    return transformers.AutoModelForImageTextToText if is_multimodal else _LOADERS[source.family]


def head_for(
    name: str,
    family: Family,
    config: PreTrainedConfig,
    tokenizer: PreTrainedTokenizerBase,
    labels: Sequence[str],
) -> Head:
    if family == "classifier":
        return classifying_head(name, config, tokenizer, labels)
    return Masked(tokenizer) if family == "masked" else Extractive(tokenizer)


def checked_engine(
    name: str,
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    head: Head | None,
    is_own: bool,
    thinking: str | None,
) -> Engine:
    with _loading(name):
        embeddings: Any = model.get_input_embeddings()
        if tokenizer.vocab_size > embeddings.weight.shape[0]:
            raise ValueError(msg("its tokenizer has more tokens than the model knows"))
        if head:
            return HeadEngine(model, head)
        if model.config.is_encoder_decoder:
            holders = (model.generation_config, model.config)
            starts = (getattr(each, "decoder_start_token_id", None) for each in holders)
            if (start := next((s for s in starts if isinstance(s, int)), None)) is None:
                raise ValueError(msg("its configuration has no decoder_start_token_id"))
            return Seq2SeqEngine(model, tokenizer, start, _taking_over_decoding(model, tokenizer))
        if not is_causal(model):
            raise ValueError(msg("its predictions depend on the text that follows"))
        return engine_for(model, tokenizer, is_own, thinking)


def engine_for(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    is_own: bool = False,
    thinking: str | None = None,
) -> Engine:
    """Only a model that triax has loaded itself may be rearranged."""
    ends, encoder = _taking_over_decoding(model, tokenizer), PromptTokenizer(tokenizer, thinking)
    if is_own:
        prepack(model)
        keep_working_memory()
        trimming = trim(model)
        with suppress(Exception):  # A layer that reads another's weight fails in many ways.
            if (limits := find_limits(model, tokenizer)).slots:
                return CausalEngine(model, encoder, limits, ends)
        trimming.close()
        unpack(model)
    return CausalEngine(model, encoder, find_limits(model, tokenizer), ends)


def _taking_over_decoding(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> set[int]:
    """Returns the tokens that end a reply."""
    ends = end_tokens(model.generation_config, tokenizer)
    # Decoding is what the options say, and not the penalties that a checkpoint may suggest.
    model.generation_config = GenerationConfig()
    return ends


def end_tokens(settings: GenerationConfig, tokenizer: PreTrainedTokenizerBase) -> set[int]:
    stated = settings.eos_token_id
    ends = {tokenizer.eos_token_id, *(stated if isinstance(stated, list) else [stated])}
    return {end for end in ends if isinstance(end, int)}


def _adapted(base: PreTrainedModel, source: Source) -> tuple[PreTrainedModel, list[str]]:
    """With the modules that the adapter replaces whole. Merging would round its changes away."""
    from peft import PeftModel

    with warnings.catch_warnings():
        # peft too only warns of missing weights.
        warnings.filterwarnings("error", message=".*missing adapter keys")
        wrapper: Any = PeftModel.from_pretrained(
            base, source.location, revision=source.arguments.get("revision"), torch_device="cpu"
        )
    return wrapper.get_base_model(), list(wrapper.active_peft_config.modules_to_save or ())


def _with_words(tokenizer: PreTrainedTokenizerBase) -> PreTrainedTokenizerBase:
    """Where its files are missing, transformers makes one of special tokens alone."""
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise ValueError(NO_VOCABULARY)
    return tokenizer


@contextmanager
def _loading(name: str, advice: str = _WHOLE_MODEL) -> Iterator[None]:
    """Keeps transformers quiet, and words its errors."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    # The Hub's download bars stay; only the bar for reading weights goes.
    hook = transformers.logging.set_tqdm_hook(
        lambda make, args, kwargs: make(*args, **{**kwargs, "disable": True})
    )
    try:
        yield
    except Exception as error:  # Damaged or unsupported files surface as errors of any type.
        if is_out_of_memory(error):
            raise TriaxError(
                "{} does not fit in memory. Try --dtype bfloat16, --model-arg device_map=auto, "
                "or a smaller model.",
                name,
            ) from error
        if "trust_remote_code" in str(error):
            raise TriaxError(
                "Cannot load {} without running code of its own. Read that code, and if you "
                "trust it, add --trust-remote-code.",
                name,
            ) from error
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:300].rstrip(".")
        cause = next((each for each in error.args if isinstance(each, Message)), cause)
        raise TriaxError("Cannot load {}: {}. {}", name, cause, advice) from error
    finally:
        transformers.logging.set_tqdm_hook(hook)
        transformers.logging.set_verbosity(verbosity)
