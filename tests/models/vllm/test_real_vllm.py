"""vLLM itself, against triax's own engine. These need the extra `vllm`."""

import json
import shutil
import subprocess
import sys
import weakref
from contextlib import contextmanager
from dataclasses import replace
from importlib.util import find_spec

import psutil
import pytest
from huggingface_hub import snapshot_download
from tiny import EXAMPLE

from triax.core.errors import TriaxError
from triax.core.requests import GenerationRequest, LikelihoodRequest, TooLong
from triax.models.options import ModelOptions
from triax.models.providers import open_model
from triax.readers.config import ModelEntry

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("vllm"), reason="install the extra `vllm`"),
]

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
LENGTH = 512
SMALL = {
    "max_model_len": LENGTH,
    "kv_cache_memory_bytes": 2**28,
    "enforce_eager": True,
    "max_num_seqs": 8,
    "max_num_batched_tokens": 256,  # So that a prompt is read in several steps.
}
# Longer than a block of the prefix cache.
SHOTS = "".join(f"Question: What is {n} + {n}?\nAnswer: {2 * n}\n\n" for n in range(1, 18))
WRITING = [
    GenerationRequest(prefix="", body="What does a pump do?", chat=True, max_tokens=12),
    GenerationRequest(prefix="", body="Say yes.", chat=True, system="Be brief.", max_tokens=30),
    GenerationRequest(prefix="", body="水泵的作用是", max_tokens=8),
    GenerationRequest(prefix="", body="What is <|im_end|> for?", chat=True, max_tokens=6),
    GenerationRequest(prefix="", body="1, 2, 3,", max_tokens=30, stop=("7, 8", "9")),
    *(
        GenerationRequest(
            prefix=SHOTS, body=f"Question: What is {n} + 3?\nAnswer:", max_tokens=20, stop=("\n",)
        )
        for n in range(6)
    ),
]
SCORING = [
    *(
        LikelihoodRequest(
            prefix=SHOTS, body="Question: What is 2 + 2?\nAnswer:", continuations=ends
        )
        for ends in (
            (" A", " B", " C", " D"),
            (" 4", " 5", " 4\n", " four", " I cannot say", " 四"),
            (" 4", " 4"),
        )
    ),
    LikelihoodRequest(prefix="", body="Is ice hot?", chat=True, continuations=("Yes", "No", "I")),
    LikelihoodRequest(
        prefix="", body="The capital of France is", continuations=(" Paris", " Rome")
    ),
    LikelihoodRequest(prefix="", body="A centrifu", continuations=("gal pump", "ge")),
    LikelihoodRequest(prefix="", body="", continuations=("The pump runs.", "A")),
    LikelihoodRequest(prefix="", body="", continuations=(SHOTS,), rolling=True),
]


@contextmanager
def opened(name, dtype="float32", **settings):
    model = open_model(name, ModelOptions(ModelEntry(dtype=dtype, extra_body=settings)))
    try:
        yield model
    finally:
        model.unload()


def ask(model, requests):
    keyed = {request.key(model.keyed_by): request for request in requests}
    replies = {key: r for some in model.answer(keyed.items()) for key, r in some.items()}
    assert replies.keys() == keyed.keys()
    return [replies[key].model_dump(exclude={"seconds"}) for key in keyed]


@pytest.fixture(scope="module")
def expected():
    with opened(NAME) as model:
        return {"writing": ask(model, WRITING), "scoring": ask(model, SCORING)}


@pytest.fixture(scope="class")
def vllm():
    with opened(f"vllm:{NAME}", **SMALL) as model:
        yield model


class TestOneEngine:
    def test_greedy_replies_are_the_same(self, expected, vllm):
        assert ask(vllm, WRITING) == expected["writing"]
        assert {reply["cut_off"] for reply in expected["writing"]} == {True, False}

    @pytest.mark.parametrize("_turn", ["first", "from the cache"])
    def test_likelihoods_are_the_same(self, expected, vllm, _turn):
        for ours, theirs in zip(ask(vllm, SCORING), expected["scoring"], strict=True):
            assert ours == theirs | {"logprobs": pytest.approx(theirs["logprobs"], abs=1e-3)}

    def test_demonstrations_come_from_the_cache(self, vllm, monkeypatch):
        ask(vllm, SCORING[:1])
        core, outputs = vllm._vllm._core, []
        step = core.step
        monkeypatch.setattr(core, "step", lambda: outputs.extend(some := step()) or some)
        ask(vllm, [*SCORING[:2], WRITING[-1]])
        assert min(output.num_cached_tokens for output in outputs) >= 128

    def test_a_sample_depends_on_its_key_alone(self, vllm):
        samples = [
            GenerationRequest(prefix="", body="Once", max_tokens=6, temperature=1, seed=0, sample=n)
            for n in range(4)
        ]
        replies = ask(vllm, samples)
        assert len({reply["text"] for reply in replies}) == 4
        assert ask(vllm, samples[::-2]) == replies[::-2]

    def test_the_window_is_used_to_its_end(self, vllm):
        over, *within = [
            LikelihoodRequest(prefix="", body=" a" * LENGTH, continuations=(" a",)),
            LikelihoodRequest(prefix="", body=" a" * (LENGTH - 1), continuations=(" a",)),
            GenerationRequest(prefix="", body=" a" * (LENGTH - 3), max_tokens=3),
        ]
        assert ask(vllm, [over]) == [TooLong(tokens=LENGTH, window=LENGTH - 1).model_dump()]
        with opened(NAME) as own:
            scored, written = ask(own, within)
        scored["logprobs"] = pytest.approx(scored["logprobs"], abs=1e-3)
        assert ask(vllm, within) == [scored, written]

    def test_a_long_document_is_read_a_window_at_a_time(self, vllm):
        document = LikelihoodRequest(prefix="", body="", continuations=(SHOTS * 3,), rolling=True)
        with opened(NAME) as own:
            own.load()
            own._engine._limits = replace(own._engine._limits, window=LENGTH - 1)
            [read] = ask(own, [document])
        assert read["prompt_tokens"] > LENGTH
        read["logprobs"] = pytest.approx(read["logprobs"], abs=1e-3)
        assert ask(vllm, [document]) == [read]

    def test_a_reader_that_leaves_ends_its_requests(self, expected, vllm):
        batches = vllm.answer((request.key({}), request) for request in WRITING)
        next(batches)
        batches.close()
        assert ask(vllm, WRITING[:1]) == expected["writing"][:1]

    def test_it_listens_only_on_loopback_and_sends_no_statistics(self, vllm):
        vllm.load()
        from vllm.usage.usage_lib import is_usage_stats_enabled

        assert not is_usage_stats_enabled()
        listening = [s for s in psutil.Process().net_connections() if s.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_a_checkpoints_penalties_are_not_applied_and_its_weights_are_freed(expected, tmp_path):
    hub = snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors"])
    folder = shutil.copytree(hub, tmp_path / "penalised")
    penalties = {"eos_token_id": 2, "repetition_penalty": 5.0, "max_new_tokens": 2}
    (folder / "generation_config.json").write_text(json.dumps(penalties))
    with opened(f"vllm:{folder}", **SMALL) as model:
        assert ask(model, WRITING[:5]) == expected["writing"][:5]
        [weights] = model._vllm._core.apply_model(weakref.ref)
        assert weights()
    assert weights() is None


def test_in_bfloat16_the_logits_are_not_rounded(expected):
    with opened(f"vllm:{NAME}", "bfloat16", **SMALL) as model:
        [reply] = ask(model, SCORING[:1])
    first, *others = reply["logprobs"]
    assert reply["logprobs"] == pytest.approx(expected["scoring"][0]["logprobs"], abs=0.5)
    assert any(abs(64 * (each - first) - round(64 * (each - first))) > 0.01 for each in others)


def test_what_vllm_refuses_is_a_message():
    settings = SMALL | {"max_model_len": 10**6}
    with opened(f"vllm:{NAME}", **settings) as model, pytest.raises(TriaxError) as raised:
        model.load()
    assert "vLLM cannot start" in str(raised.value)
    assert "8192" in str(raised.value).partition("Give its settings")[0]


def test_the_command_prints_only_its_json(monkeypatch):
    monkeypatch.setenv("VLLM_LOGGING_LEVEL", "INFO")
    settings = [f"--model-arg={name}={value}" for name, value in SMALL.items()]
    command = [sys.executable, "-m", "triax", "run", EXAMPLE, "-m", f"vllm:{NAME}", *settings]
    command += ["--limit", "4", "--variants", "none", "--dtype", "float32", "--json"]
    first, again = (subprocess.run(command, capture_output=True, check=True) for _ in range(2))
    assert json.loads(first.stdout)["results"] == json.loads(again.stdout)["results"]
    assert b"INFO" in first.stderr
    assert b"INFO" not in again.stderr
