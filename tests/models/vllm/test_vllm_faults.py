"""With a stand-in for vLLM: what is refused, and what happens when it fails."""

import json
import math
import os
import shutil
import sys
from importlib.machinery import ModuleSpec
from types import SimpleNamespace

import pytest
import tiny

import triax
from triax.core.errors import StoppedError, TriaxError
from triax.core.requests import GenerationRequest
from triax.models.local.spans import NOT_FINITE
from triax.models.options import ModelOptions
from triax.models.providers import open_model
from triax.readers.config import ModelEntry

ROWS = 3


class StandIn:
    """Writes the same tokens for every prompt, one at each step."""

    vllm_config = SimpleNamespace(
        model_config=SimpleNamespace(max_model_len=1000),
        scheduler_config=SimpleNamespace(max_num_seqs=ROWS),
        device_config=SimpleNamespace(device_type="cpu"),
    )

    def __init__(self, tokens):
        self.tokens, self.logprob, self.reason = tokens, -1.0, None
        self.steps_left, self.fault = math.inf, None
        self.starts, self.at_work, self.asked, self.most, self.is_up = [], {}, 0, 0, False
        self.engine_core = SimpleNamespace(shutdown=lambda: setattr(self, "is_up", False))

    def from_engine_args(self, arguments):
        self.starts.append((arguments, dict(os.environ)))
        print("from Python")
        os.write(1, b"from a compiled library")
        if self.fault:
            raise self.fault
        self.is_up = True
        return self

    def add_request(self, id, prompt, parameters):
        self.at_work[id] = iter(self.tokens)
        self.asked, self.most = self.asked + 1, max(self.most, len(self.at_work))

    def abort_request(self, ids):
        self.at_work = {id: rest for id, rest in self.at_work.items() if id not in ids}

    def step(self):
        self.steps_left -= 1
        if self.steps_left < 0:
            raise RuntimeError("CUDA error:\nan illegal memory access")
        return [self._output(id, next(rest)) for id, rest in self.at_work.items()]

    def _output(self, id, token):
        logprobs = [{token: SimpleNamespace(logprob=self.logprob)}]
        written = SimpleNamespace(token_ids=[token], logprobs=logprobs, finish_reason=self.reason)
        return SimpleNamespace(request_id=id, outputs=[written])


@pytest.fixture(scope="module")
def encode():
    return tiny.tokenizer().encode


@pytest.fixture
def vllm(monkeypatch, encode):
    engine = StandIn([*encode("A"), 0])
    module = SimpleNamespace(
        __spec__=ModuleSpec("vllm", None),
        LLMEngine=engine,
        EngineArgs=dict,
        SamplingParams=dict,
        RequestOutputKind=SimpleNamespace(DELTA=1),
    )
    for name in ("vllm", "vllm.sampling_params"):
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr("gc.collect", lambda: 0)  # Slow, and here there are no weights to free.
    return engine


def opened(name, **settings):
    return open_model(str(name), ModelOptions(ModelEntry(extra_body=settings)))


def written(model, **settings):
    request = GenerationRequest(prefix="", body="Go", max_tokens=50, **settings)
    loaded = opened(f"vllm:{model}")
    try:
        [replies] = loaded.answer([("0", request)])
    finally:
        loaded.unload()
    return replies["0"]


def run(bank, model, **options):
    return tiny.originals_only(bank, f"vllm:{model}", method="generate", **options)


def test_without_vllm_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "vllm", None)
    with pytest.raises(TriaxError, match=r"triax\[vllm\]"):
        opened("vllm:org/name")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"ray": True}, "Leave out --ray"),
        ({"device": "cpu"}, "CUDA_VISIBLE_DEVICES"),
        ({"model_arg": ["max_model_length=9"]}, "Did you mean max_model_len"),
        ({"model_arg": ["max_model_len=-1"]}, "max_model_len"),
        ({"model_arg": ["load_format=dummy"]}, "no setting load_format"),
        ({"temperature": 3}, "from 0 to 2"),
    ],
)
def test_what_it_cannot_do_is_refused(vllm, model, bank, options, said):
    with pytest.raises(TriaxError, match=said):
        run(bank, model, **options)
    assert not vllm.asked
    assert not vllm.is_up


@pytest.mark.parametrize(
    ("file", "said"), [("config.json", "not a causal"), ("adapter_config.json", "an adapter")]
)
def test_other_kinds_of_model_are_refused(vllm, model, tmp_path, file, said):
    folder = shutil.copytree(model, tmp_path / "other")
    adapter = {"peft_type": "LORA", "base_model_name_or_path": str(model)}
    (folder / file).write_text(json.dumps({"is_encoder_decoder": True, **adapter}))
    with pytest.raises(TriaxError, match=said):
        opened(f"vllm:{folder}")


def test_the_identity_holds_the_engine_and_what_changes_a_reply(vllm, model):
    own, usual = opened(model).info, opened(f"vllm:{model}").info
    assert {key for key, value in usual.identity.items() if own.identity[key] != value} == {
        "engine"
    }
    assert usual.source != own.source
    assert opened(f"vllm:{model}", tensor_parallel_size=2).info.identity == usual.identity
    for setting in ({"max_model_len": 64}, {"quantization": "fp8"}, {"hf_overrides": {"a": 1}}):
        assert opened(f"vllm:{model}", **setting).info.identity == usual.identity | setting


def test_it_starts_quietly_on_loopback_and_only_when_needed(vllm, model, bank, monkeypatch, capfd):
    monkeypatch.setenv("VLLM_NO_USAGE_STATS", "0")
    before = dict(os.environ)
    triax.evaluate(bank, f"vllm:{model}", dry_run=True)
    assert not vllm.starts
    for _ in range(2):
        run(bank, model, model_arg=["gpu_memory_utilization=0.5"])
    [(arguments, variables)] = vllm.starts
    assert arguments["gpu_memory_utilization"] == 0.5
    assert (variables["VLLM_NO_USAGE_STATS"], variables["VLLM_HOST_IP"]) == ("1", "127.0.0.1")
    assert not capfd.readouterr().out
    assert not vllm.is_up
    assert os.environ.items() >= before.items()
    assert "VLLM_HOST_IP" not in os.environ


def test_a_failure_to_start_gives_its_cause(vllm, model, bank, cli):
    vllm.fault = ValueError("Free memory is\nless than desired.")
    said = cli("run", bank, "-m", f"vllm:{model}", code=2).stderr
    assert "Free memory is less than desired. Give" in " ".join(said.split())


def test_a_crash_loses_only_what_was_at_work(vllm, model, bank):
    vllm.steps_left = 5
    with pytest.raises(StoppedError, match="CUDA error: an illegal"):
        run(bank, model)
    assert not vllm.is_up
    vllm.steps_left = math.inf
    assert [score.answer for score in run(bank, model).scores()] == ["A"] * 12
    assert (vllm.asked, vllm.most) == (12 + ROWS, ROWS)


def test_a_stop_fires_only_after_the_reasoning(vllm, model, encode):
    vllm.tokens = encode("<think>a\nb</think>\nB\nand more")
    assert written(model, stop=("\n",)).text == "<think>a\nb</think>\nB"
    assert not vllm.at_work


def test_a_spoiled_reply_is_no_answer(vllm, model):
    vllm.logprob = math.nan
    assert written(model) == NOT_FINITE
    vllm.logprob, vllm.reason = -1.0, "error"
    with pytest.raises(StoppedError, match="error"):
        written(model)
