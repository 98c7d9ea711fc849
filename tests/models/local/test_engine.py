"""The engine against the slowest, plainest way to get a log-likelihood."""

import copy

import numpy as np
import pytest
import tiny
import torch
from accelerate.utils import send_to_device
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from triax.core.requests import Failure, LikelihoodRequest, Likelihoods, TooLong
from triax.models.local.attention import by_blocks
from triax.models.local.loading import engine_for

TOKENIZER = tiny.tokenizer()
PREFIX = "".join(f"{row[0]} {row[1]}\n" for row in tiny.sums(3, start=100))
REQUESTS = {
    f"{name}{n}": LikelihoodRequest(prefix=prefix, body=row[0] * (1 + n % 3), continuations=options)
    for n, row in enumerate(tiny.sums(12))
    for name, prefix, options in [
        ("letter", PREFIX, (" A", " B", " C")),
        ("text", PREFIX, tuple(f" {text}" for text in row[1:5])),
        ("short", "", (" A", " a longer option")),
    ]
}
LONGROPE = {
    "rope_type": "longrope",
    "rope_theta": 10000.0,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
}


def engine_of(network):
    return engine_for(network, TOKENIZER)


def answers(engine, requests=REQUESTS):
    replies = [item for batch in engine.answer(requests.items()) for item in batch.items()]
    assert sorted(key for key, _ in replies) == sorted(requests)
    return dict(replies)


@torch.no_grad()
def one_by_one(network, request):
    start = len(TOKENIZER.encode(request.prompt))
    for continuation in request.continuations:
        tokens = torch.tensor(TOKENIZER.encode(request.prompt + continuation))
        logprobs = network(tokens[None, :-1]).logits[0, start - 1 :].float().log_softmax(-1)
        targets = tokens[start:]
        total = logprobs.gather(1, targets[:, None]).sum().item()
        yield total, bool((logprobs.argmax(-1) == targets).all())


def assert_right(network, replies):
    for key, reply in replies.items():
        logprobs, greedy = zip(*one_by_one(network, REQUESTS[key]), strict=True)
        assert reply.logprobs == pytest.approx(logprobs, abs=2e-4), key
        assert reply.greedy == greedy


@pytest.mark.parametrize(
    ("architecture", "settings", "why_plain"),
    [
        ("llama", {}, None),
        ("gpt2", {"n_positions": 200}, None),
        ("qwen2", {}, None),
        ("qwen3", {}, None),
        ("opt", {"ffn_dim": 64, "word_embed_proj_dim": 32}, None),
        ("mixtral", {"num_local_experts": 4}, None),
        ("mistral", {"sliding_window": 4096}, None),
        ("mistral", {"sliding_window": 64}, None),
        ("mistral", {"sliding_window": 4}, None),
        ("gemma2", {"sliding_window": 64}, None),
        # Llama applies no window, whatever its configuration says.
        ("llama", {"sliding_window": 64}, "sliding window of 64"),
        (
            "phi3",
            {"rope_parameters": LONGROPE, "original_max_position_embeddings": 64},
            "position encoding changes after 64",
        ),
        ("mamba", {"state_size": 4}, "state-space"),
        ("bloom", {}, "self-check"),
        ("mpt", {}, "self-check"),
        ("gpt_neo", {"attention_types": [[["global", "local"], 1]]}, "self-check"),
    ],
)
@pytest.mark.slow
def test_every_architecture_gives_the_plain_numbers(architecture, settings, why_plain, caplog):
    network = tiny.network(architecture, **settings)
    assert_right(network, answers(engine_of(network)))
    said = [r.getMessage() for r in caplog.records if r.name.startswith("triax")]
    assert len(said) == (why_plain is not None)
    assert all("plain batches" in line and why_plain in line for line in said)


EXPERTS = {"moe_intermediate_size": 16, "num_experts_per_tok": 2}
ROUTED = EXPERTS | {
    "n_routed_experts": 4,
    "n_group": 1,
    "topk_group": 1,
    "first_k_dense_replace": 1,
}
LATENT = ROUTED | {"kv_lora_rank": 8, "q_lora_rank": 8, "num_key_value_heads": 4}
LATENT |= {"qk_rope_head_dim": 8, "qk_nope_head_dim": 8, "v_head_dim": 8}
SLIDES = {"sliding_window": 64, "layer_types": ["sliding_attention", "full_attention"]}
LINEAR = {"layer_types": ["linear_attention", "full_attention"]}
LINEAR |= {f"linear_{part}_head_dim": 8 for part in ("key", "value")}
LINEAR |= {f"linear_num_{part}_heads": 2 for part in ("key", "value")}
LLAMA_3 = {"rope_type": "llama3", "rope_theta": 1e4, "factor": 8.0, "low_freq_factor": 1.0}
LLAMA_3 |= {"high_freq_factor": 4.0, "original_max_position_embeddings": 64}
GEMMA_4 = {
    "vocab_size_per_layer_input": 512,
    "hidden_size_per_layer_input": 8,
    "global_head_dim": 8,
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "settings", "path"),
    [
        ("llama", {"rope_parameters": LLAMA_3}, "packed"),
        ("qwen3_moe", EXPERTS | {"num_experts": 4}, "packed"),
        ("glm4", {}, "packed"),
        ("glm4_moe", ROUTED, "packed"),
        ("deepseek_v3", LATENT, "packed"),
        ("gemma3_text", SLIDES, "packed"),
        ("gemma4_text", SLIDES | GEMMA_4, "packed"),
        ("gpt_oss", SLIDES | {"num_local_experts": 4, "num_experts_per_tok": 2}, "packed"),
        ("qwen3_5_text", LINEAR, "shared"),
        ("qwen3_next", LINEAR | EXPERTS | {"num_experts": 4}, "shared"),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, "shared"),
        ("deepseek_v32", LATENT | {"index_topk": 2048}, "shared"),
        ("llama4_text", {"attention_chunk_size": 64, "intermediate_size_mlp": 32}, "plain"),
    ],
)
def test_each_family_takes_the_path_that_the_docs_state(architecture, settings, path, caplog):
    network = tiny.network(architecture, **settings)
    loaded = copy.deepcopy(network)
    engine, read = engine_for(loaded, TOKENIZER, is_own=True), []
    loaded.get_input_embeddings().register_forward_pre_hook(lambda _, x: read.append(x[0].numel()))
    some = {key: REQUESTS[key] for key in ("letter0", "letter1", "letter3", "text2")}
    replies = answers(engine, some)
    unshared = 7 * len(TOKENIZER.encode(PREFIX))
    assert (sum(read) < unshared) == (path != "plain")
    assert ("plain batches" in caplog.text) == (path != "packed")
    assert_right(network, replies)


def test_the_prefix_is_read_once_and_logits_are_made_only_where_scored():
    network = tiny.network("llama")
    engine = engine_of(network)
    read, predicted = [], []
    network.model.embed_tokens.register_forward_pre_hook(lambda _, x: read.append(x[0].numel()))
    network.lm_head.register_forward_pre_hook(lambda _, x: predicted.append(x[0].shape[1]))
    letters = {key: request for key, request in REQUESTS.items() if key.startswith("letter")}
    answers(engine, letters)
    prompts = [TOKENIZER.encode(request.prompt) for request in letters.values()]
    assert sum(read) == len({tuple(p[: n + 1]) for p in prompts for n in range(len(p))})
    assert sum(predicted) == len(letters)


def rows_of_the_last_layer(network):
    rows = []
    last = network.model.layers[-1].mlp
    last.register_forward_pre_hook(lambda _, x: rows.append(x[0].shape[1]))
    return rows


@pytest.mark.parametrize("numbers_at_once", [2**20, 1500])
def test_the_last_layer_is_computed_only_where_it_is_read(numbers_at_once, monkeypatch):
    monkeypatch.setattr("triax.models.local.hardware._NUMBERS_AT_ONCE", {"cpu": numbers_at_once})
    network = tiny.network("llama")
    engine = engine_for(network, TOKENIZER, is_own=True)
    rows = rows_of_the_last_layer(network)
    replies = answers(engine, {key: REQUESTS[key] for key in ("letter0", "letter1")})
    assert rows == [2]
    assert_right(tiny.network("llama"), replies | answers(engine, {"text0": REQUESTS["text0"]}))


def test_a_model_that_runs_its_last_layer_twice_keeps_all_of_it(caplog):
    network = tiny.network("llama")
    network.model.layers[0].mlp = copy.deepcopy(network.model.layers[1].mlp)
    network.model.layers[0].mlp.forward = network.model.layers[1].mlp.__call__
    replies = answers(engine_for(network, TOKENIZER, is_own=True), {"text0": REQUESTS["text0"]})
    assert "plain batches" not in caplog.text
    assert_right(network, replies)


def test_greedy_says_whether_each_token_was_the_most_likely():
    network = tiny.network("gpt2")
    [favourite] = TOKENIZER.encode(" B")
    boost = torch.zeros(512).index_fill(0, torch.tensor(favourite), 100)
    network.lm_head.register_forward_hook(lambda _, __, logits: logits + boost)
    request = LikelihoodRequest(
        prefix="", body="Answer:", continuations=(" A", " B", " B B", " B A")
    )
    assert answers(engine_of(network), {"k": request})["k"].greedy == (False, True, True, False)


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "bloom"])
def test_options_that_half_precision_cannot_tell_apart_do_not_tie(architecture, monkeypatch):
    monkeypatch.setattr("triax.models.local.hardware._NUMBERS_AT_ONCE", {"cpu": 5000})
    network = tiny.network(architecture).to(torch.bfloat16)
    [a], [b] = TOKENIZER.encode(" A"), TOKENIZER.encode(" B")
    weight = network.lm_head.weight.data
    weight[a, 0] = 0
    weight[b] = weight[a]
    weight[b, 0] = 1e-4
    request = REQUESTS["letter0"]
    first, second, _ = answers(engine_of(network), {"k": request})["k"].logprobs
    assert 0 < abs(first - second) < 1e-3
    # The model itself, which is left as it was, makes a tie of them.
    rounded = [logprob for logprob, _ in one_by_one(network, request)]
    assert rounded[0] == rounded[1] == pytest.approx(first, abs=0.1)


def test_a_model_may_begin_on_one_device_and_end_on_another():
    network = tiny.network("llama")
    engine, given = engine_of(network), []
    # As accelerate does for `device_map`: every tensor among the inputs goes to the first device.
    network.register_forward_pre_hook(
        lambda _, __, inputs: given.append(send_to_device(inputs["logits_to_keep"], "meta")),
        with_kwargs=True,
    )
    answers(engine, {"k": REQUESTS["text0"]})
    assert given
    assert not any(isinstance(each, torch.Tensor) for each in given)


def test_the_window_holds_all_but_the_last_token():
    request = REQUESTS["letter0"]
    length = len(TOKENIZER.encode(request.prompt))
    fits, too_long = (
        answers(engine_of(tiny.network("gpt2", n_positions=window)), {"k": request})["k"]
        for window in (length, length - 1)
    )
    assert isinstance(fits, Likelihoods)
    assert too_long == TooLong(tokens=length, window=length - 1)


def fail_when(network, condition, error):
    def check(_, arguments):
        if condition(arguments[0]):
            raise error

    network.get_input_embeddings().register_forward_pre_hook(check)


@pytest.mark.parametrize(
    ("architecture", "room", "error"),
    [
        ("llama", 40, torch.OutOfMemoryError("CUDA")),
        ("llama", 40, RuntimeError("MPS backend out of memory")),
        ("bloom", 200, RuntimeError("DefaultCPUAllocator: can't allocate memory")),
    ],
)
def test_out_of_memory_halves_the_batch_and_goes_on(architecture, room, error, caplog):
    network = tiny.network(architecture)
    engine = engine_of(network)
    fail_when(network, lambda ids: ids.numel() > room, error)
    replies = answers(engine)
    assert "Out of memory: now 256 tokens" in caplog.text
    assert_right(tiny.network(architecture), replies)


def test_a_request_too_large_for_memory_fails_alone():
    network = tiny.network("bloom")
    engine = engine_of(network)
    fail_when(network, lambda ids: ids.shape[1] > 300, MemoryError())
    huge = LikelihoodRequest(prefix=PREFIX * 8, body="?", continuations=(" A", " B"))
    replies = answers(engine, {**REQUESTS, "huge": huge})
    assert replies.pop("huge").cause == "out_of_memory"
    assert_right(network, replies)


def test_other_errors_are_not_taken_for_lack_of_memory():
    network = tiny.network("llama")
    engine = engine_of(network)
    fail_when(network, lambda ids: True, RuntimeError("shapes differ"))
    with pytest.raises(RuntimeError, match="shapes differ"):
        answers(engine)


def test_an_overflow_is_a_failure_and_not_an_answer():
    network = tiny.network("llama")
    engine = engine_of(network)
    network.lm_head.register_forward_hook(lambda _, __, logits: logits * torch.nan)
    assert all(isinstance(reply, Failure) for reply in answers(engine).values())


@pytest.mark.parametrize("seed", range(20))
def test_attention_by_blocks_is_plain_attention(seed):
    random = np.random.default_rng(seed)
    kept, tokens, groups = random.integers(0, 40), random.integers(1, 70), random.choice([1, 2, 4])
    visible = random.random((tokens, kept + tokens)) < random.random()
    visible[:, : random.integers(kept + 1)] = True
    visible[:, kept:] |= np.eye(tokens, dtype=bool)
    query, key, value = (
        torch.from_numpy(random.normal(size=(1, heads, length, 8))).float()
        for heads, length in ((4, tokens), (groups, kept + tokens), (groups, kept + tokens))
    )
    mask = torch.where(torch.from_numpy(visible), 0, -torch.inf)[None, None]
    with by_blocks(visible, mask):
        ours, _ = ALL_ATTENTION_FUNCTIONS["sdpa"](None, query, key, value, mask, scaling=0.3)
    plain = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, mask, scale=0.3, enable_gqa=True
    )
    torch.testing.assert_close(ours, plain.transpose(1, 2))


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "mamba", "bloom"])
@pytest.mark.slow
def test_rearranged_weights_give_the_plain_numbers(architecture, monkeypatch):
    monkeypatch.setattr("triax.models.local.onednn._WORTH_IT", 0)
    network = tiny.network(architecture)
    replies = answers(engine_for(copy.deepcopy(network), TOKENIZER, is_own=True))
    assert_right(network, replies)
