"""Finding and loading a model, and refusing those whose numbers would mean nothing."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import weakref
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import tiny
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForImageTextToText

import triax
from triax.models.local.hardware import choose_device, choose_dtype, dtype_here
from triax.models.local.loading import load_config, load_network
from triax.models.local.model import LocalModel
from triax.models.local.source import find_source
from triax.models.options import ModelOptions
from triax.readers.config import ModelEntry
from triax.store.folder import reading


@pytest.mark.parametrize(
    ("capabilities", "stored", "expected"),
    [
        ({"avx2": True}, "bfloat16", "float32"),
        ({"amx_bf16": True}, "bfloat16", "bfloat16"),
        ({"amx_bf16": True}, "float32", "float32"),
        ({"amx_bf16": True}, "float16", "float32"),
        ({"amx_bf16": True}, None, "float32"),
    ],
)
def test_a_cpu_uses_bfloat16_only_natively(capabilities, stored, expected, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert choose_dtype("auto", torch.device("cpu"), stored) == expected


@pytest.mark.parametrize(
    ("method", "stored", "on_a_gpu"),
    [("awq", "bfloat16", "float16"), ("gptq", "bfloat16", "bfloat16"), ("gptq", None, "float16")],
)
def test_a_quantised_checkpoint_gets_its_kernels_dtype_and_device(
    method, stored, on_a_gpu, model, tmp_path, monkeypatch
):
    folder = shutil.copytree(model, tmp_path / "quantised")
    with_config(dtype=stored, quantization_config={"quant_method": method})(folder)
    source = find_source(str(folder), None, trusted=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    assert dtype_here(ModelEntry(), source) == on_a_gpu

    def as_awq_does(*_, device_map, **__):
        assert device_map == "cuda"
        return SimpleNamespace(config=SimpleNamespace(dtype=torch.float16)), {}

    monkeypatch.setattr("transformers.AutoModelForCausalLM.from_pretrained", as_awq_does)
    with pytest.raises(triax.TriaxError, match="needs --dtype float16"):
        load_network(source, load_config(source, ()), torch.device("cuda"), None, "bfloat16")


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"),
    [(True, False, "cuda"), (False, True, "mps"), (False, False, "cpu")],
)
def test_an_accelerator_is_picked_when_present(cuda, mps, expected, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device("auto").type == expected


def without_a_weight(folder):
    weights = load_file(folder / "model.safetensors")
    del weights["lm_head.weight"]
    save_file({k: v.clone() for k, v in weights.items()}, folder / "model.safetensors")


def cut_short(folder):
    os.truncate(folder / "model.safetensors", 5000)


def without_tokenizer(folder):
    for file in folder.glob("tokenizer*"):
        file.unlink()


def with_config(**changes):
    def change(folder):
        config = json.loads((folder / "config.json").read_bytes())
        (folder / "config.json").write_text(json.dumps(config | changes))

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (without_a_weight, "lack 1 of its weights, such as lm_head.weight"),
        (cut_short, "Cannot load"),
        (without_tokenizer, "Cannot load"),
        (lambda folder: (folder / "config.json").unlink(), "Cannot read config.json"),
        (lambda folder: (folder / "adapter_config.json").write_text("{}"), "not plain LoRA"),
        (with_config(model_type="unheard_of"), "Cannot load"),
        (with_config(architectures=["LlamaForTokenClassification"]), "cannot answer"),
        (with_config(is_encoder_decoder=True), "Cannot load"),
        (lambda folder: tiny.save(folder, "bert"), "depend on the text that follows"),
        (lambda folder: tiny.save(folder, "llama", vocab_size=300), "more tokens than the model"),
    ],
)
def test_a_model_that_cannot_be_trusted_is_refused(damage, message, model, bank, tmp_path):
    folder = shutil.copytree(model, tmp_path / "damaged")
    damage(folder)
    with pytest.raises(triax.TriaxError, match=message):
        triax.evaluate(bank, folder)


def test_a_mistyped_folder_gets_its_neighbours_name(cli, model, bank, tmp_path):
    result = cli("run", bank, "-m", model.with_name("lama"), code=2)
    assert f"Did you mean {model}?" in result.stderr
    assert not (tmp_path / "runs").exists()


def test_a_mistyped_hub_name_gets_the_nearest(bank, server, tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "triax", "run", bank, "-m", "HuggingFaceTB/SmolLM2-135M-Instrct"],
        env=os.environ | {"HF_ENDPOINT": server.url},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2
    assert "Did you mean HuggingFaceTB/SmolLM2-135M-Instruct?" in result.stderr
    assert not (tmp_path / "runs").exists()


def test_without_torch_the_message_names_the_extra(model, bank, monkeypatch):
    monkeypatch.setattr("triax.models.local.model.find_spec", lambda name: None)
    with pytest.raises(triax.TriaxError, match=r"\[local\]"):
        triax.evaluate(bank, model)


def test_replies_with_rounded_logits_are_kept_and_asked_again(model, bank):
    first = tiny.originals_only(bank, model, dtype="bfloat16", out="out", limit=3).scores()
    with closing(sqlite3.connect("out/run.sqlite")) as database, database:
        database.execute(
            "UPDATE replies SET record = "
            "json_set(json_remove(record, '$.received'), '$.logprobs', json_array(-1, -1, -2, -2))"
        )
    assert tiny.originals_only(bank, model, dtype="bfloat16", out="out", limit=3).scores() == first
    with closing(sqlite3.connect("out/run.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM doubted").fetchone() == (3,)


ROPE = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 1, 1]}
EYES = {"hidden_size": 16, "intermediate_size": 16}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("architecture", "text", "vision"),
    [
        (
            "qwen3_vl",
            {"rope_parameters": ROPE},
            {"depth": 1, "num_heads": 2, "out_hidden_size": 32},
        ),
        ("mistral3", {}, {"num_hidden_layers": 1, "num_attention_heads": 2}),
    ],
)
def test_the_text_side_of_a_multimodal_checkpoint_answers(architecture, text, vision, bank, caplog):
    config = AutoConfig.for_model(
        architecture, text_config=tiny.SIZES | text, vision_config=EYES | vision
    )
    torch.manual_seed(0)
    network, tokenizer = AutoModelForImageTextToText.from_config(config).eval(), tiny.tokenizer()
    network.save_pretrained("seeing")
    tokenizer.save_pretrained("seeing")
    template = {"chat_template": "<|end|>{{ messages[0].content }}\n"}
    Path("seeing/chat_template.json").write_text(json.dumps(template))

    def asked(**options):
        run = tiny.originals_only(bank, "seeing", limit=3, **options)
        with reading(run.path) as store:
            return [(ask.request, reply) for _, ask, reply in store.outcomes(0)]

    for request, reply in asked():
        logits = network(torch.tensor([tokenizer.encode(request.prompt)])).logits[0, -1]
        letters = [tokenizer.encode(each)[0] for each in request.continuations]
        assert reply.logprobs == pytest.approx(logits.log_softmax(0)[letters].tolist(), abs=1e-4)
    for request, reply in asked(method="generate", max_tokens=4):
        ids = torch.tensor([tokenizer.encode(f"<|end|>{request.prompt.strip()}")])
        assert reply.text == tokenizer.decode(network.generate(ids, max_new_tokens=4)[0, -4:])
    assert "plain batches" not in caplog.text


@pytest.mark.parametrize("in_a_cycle", [False, True])
def test_unloading_frees_the_weights(in_a_cycle, tmp_path, monkeypatch):
    weights = []

    def noting(*arguments):
        network = load_network(*arguments)
        weights.append(weakref.ref(network.lm_head.weight))
        network.lm_head.cycle = [network.lm_head] * in_a_cycle
        return network

    monkeypatch.setattr("triax.models.local.loading.load_network", noting)
    model = LocalModel(str(tiny.save(tmp_path, "llama")), ModelOptions(ModelEntry()))
    model.load()
    assert weights[0]() is not None
    model.unload()
    assert weights[0]() is None
