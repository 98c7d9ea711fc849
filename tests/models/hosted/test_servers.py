"""Servers whose replies look sound and are not, each as a mock of what the real one does."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import tiny
from mock_api import chat, counted, error, on_questions, prompt_of, right_label

from triax.store.store import Store

pytestmark = pytest.mark.usefixtures("_short_waits")
KEY = "sk-test-0123456789abcdef"


def with_placeholders(path, body):
    label = right_label(prompt_of(body))
    top = dict.fromkeys(label + "ABCD", -9999) | {label: 0}
    return chat(label, top=top if body.get("logprobs") else None) if "chat" in path else None


def echoing(*, writes=None, spells=True):
    """As vLLM with a window of 2,048. The right label is likeliest, but what follows it is not."""

    def reply(path, body):
        most = body.get("max_tokens", 16)
        if most > 2048:
            said = f"max_tokens={most} cannot be greater than max_model_len=max_total_tokens=2048."
            return error(400, said, param="max_tokens")
        if "chat" in path:
            return None
        text, wrote = body["prompt"], most if writes is None else writes
        tokens = re.findall(r" ?\w+|\W", text)
        is_right = text[-1] == right_label(text)
        logprobs = [None, *[-1] * (len(tokens) - 2), -1 if is_right else -2]
        listed = {
            "tokens": [t if spells else f"token_id:{hash(t)}" for t in tokens + ["!"] * wrote],
            "token_logprobs": logprobs + [-9 if is_right else -1] * wrote,
        }
        usage = {"prompt_tokens": len(tokens), "completion_tokens": wrote}
        choice = {"text": text + "!" * wrote, "logprobs": listed}
        return 200, {"choices": [choice], "usage": usage}, {}

    return reply


def thinking(closing="</think>"):
    """The template has opened the block, and the server passes on the rest as it is."""

    def reply(path, body):
        if "chat" not in path:
            return None
        if body.get("logprobs"):
            return chat("Okay", "length", {"Okay": -0.1, "D": -3, "A": -6})
        thought = "Okay. The answer is D. Or is it"
        if body["max_tokens"] < 100 or " 3 bolts a" in prompt_of(body):
            return chat(thought, "length")
        return chat(f"{thought}?{closing}{right_label(prompt_of(body))}")

    return reply


def like_ollama(window, kept, **fields):
    """Both routes apply the template. A prompt that does not fit loses its start."""

    def reply(path, body):
        turns = body.get("messages") or [{"content": body["prompt"]}]
        tokens = 9 + sum(len(turn["content"].split()) for turn in turns)
        label = right_label(prompt_of(body))
        answer = chat(label) if "chat" in path else (200, {"choices": [{"text": label}]}, {})
        return counted(answer, tokens if tokens < window else kept, **fields)

    return reply


def bank_with_lengths(*words):
    rows = zip(words, tiny.sums(len(words)), strict=True)
    rows = [["the " * count + question, *rest] for count, (question, *rest) in rows]
    return tiny.write_csv(Path("long.csv"), [["question", *"ABCD", "answer"], *rows])


def statuses():
    return [line["status"] for line in tiny.read_jsonl("out/scores.jsonl")]


def as_the_first_release_left_it(findings, **spoiled):
    """`spoiled` gives the reply to each prompt that holds some word."""
    with closing(sqlite3.connect("out/run.sqlite")) as database, database:
        for word, reply in spoiled.items():
            asking = "SELECT key FROM requests WHERE instr(record, ?)"
            database.execute(
                f"UPDATE replies SET record = ? WHERE key IN ({asking})",
                (json.dumps(reply), word.replace("_", " ")),
            )
        database.execute("UPDATE replies SET record = json_remove(record, '$.received')")
        database.execute(
            "UPDATE settings SET value = json_set(value, '$.findings', json(?)) WHERE name='model'",
            (json.dumps(findings),),
        )


@pytest.mark.slow
def test_placeholders_are_no_probabilities(api, ask, bank):
    api.fault = with_placeholders
    result = ask(bank=bank, variants="order")
    assert (result.signature["logprobs"], result.uncertainty.source) == (None, "variants")
    assert result.metrics["accuracy"].value == 1
    assert any("placeholders" in note for note in result.notes)


def test_the_limit_is_lowered_and_never_dropped(api, ask):
    api.fault = echoing()
    assert ask(method="generate").counts["ok"] == 4
    assert 1024 < api.seen[-1][2]["max_tokens"] < 2048
    result = ask()
    assert (result.metrics["accuracy"].value, result.signature["logprobs"]) == (1, "prompt")
    assert result.signature["adapted"] == {"window": 2048}
    assert all("max_tokens" in body for _, _, body in api.seen)


@pytest.mark.parametrize(
    ("server", "options"),
    [
        (echoing(writes=16), {}),
        (echoing(writes=16, spells=False), {}),
        (echoing(), {"model_arg": ["max_tokens=50"]}),
    ],
)
def test_a_likelihood_never_holds_a_written_token(api, ask, server, options):
    api.fault = server
    ask(**options)
    assert tiny.read_jsonl("out/scores.jsonl")[0]["logprobs"] == [-1, -2, -2, -2]


@pytest.mark.parametrize(
    ("closing", "options"),
    [("</think>", {}), ("</seed:think>", {"chat": True, "method": "letter"})],
)
def test_reasoning_that_the_template_opened_is_no_answer(api, ask, closing, options):
    api.fault = thinking(closing)
    result = ask(**options)
    assert (result.signature["method"], result.metrics["accuracy"].value) == ("generate", 0.75)
    *whole, cut = tiny.read_jsonl("out/scores.jsonl")
    assert [line["response"] for line in whole] == ["A", "B", "C"]
    assert (cut["status"], cut["answer"], cut["reasoning"][:4]) == ("unreadable", None, "Okay")
    assert "cut off" in cut["reason"]


def test_a_long_winded_answer_that_is_cut_off_is_still_read(api, ask):
    api.fault = lambda _, b: chat(f"The answer is {right_label(prompt_of(b))}. For", "length")
    assert ask().metrics["accuracy"].value == 1


@pytest.mark.parametrize("fields", [{}, {"system_fingerprint": "fp_ollama"}])
def test_a_plain_route_that_applies_the_template(api, ask, fields):
    api.fault = like_ollama(4096, 4096, **fields)
    assert ask().signature["completions"] is False


@pytest.mark.parametrize(
    ("window", "kept", "fields"),
    [(1024, 1024, {}), (1024, 514, {}), (1000, 1000, {"system_fingerprint": "fp_ollama"})],
)
def test_a_prompt_that_the_server_cuts_is_skipped(api, ask, window, kept, fields):
    api.fault = like_ollama(window, kept, **fields)
    ask(bank=bank_with_lengths(0, 460, 930, 1010, 5000))
    assert statuses() == ["ok", "ok", "ok", "skipped", "skipped"]


def test_one_count_for_every_prompt_is_no_cut(api, ask):
    assert ask(bank=bank_with_lengths(500, 5000)).counts["ok"] == 2


def test_a_passing_error_is_tried_again_whatever_it_says(api, ask):
    errors = [
        error(500, "content filter service timed out"),
        error(503, "too many tokens in flight"),
    ]
    api.fault = on_questions(lambda body: errors.pop() if errors else None)
    assert ask().counts["ok"] == 4


def test_an_error_about_one_prompt_teaches_nothing_about_the_others(api, ask):
    refusal = error(400, "upstream refused the text: 'stop if the temperature rises'")
    api.fault = on_questions(lambda body: refusal if " 0 bolts a" in prompt_of(body) else None)
    result = ask(concurrency=1)
    assert (result.counts["ok"], result.signature["adapted"]) == (3, {})
    assert api.seen[-1][2]["temperature"] == 0


@pytest.mark.slow
def test_only_the_replies_that_may_be_spoiled_are_asked_again(api, ask):
    api.fault = thinking()
    bank = tiny.write_bank(Path("bank.csv"), 8)
    ask(bank=bank)
    as_the_first_release_left_it(
        {"logprobs": None},
        are_0_={"kind": "generation", "text": "", "filtered": True, "prompt_tokens": 0},
        are_1_={"kind": "too_long", "tokens": 0, "window": 0},
        are_2_={"kind": "generation", "text": "The answer is D. Or", "cut_off": True},
        are_4_={"kind": "generation", "text": "D", "prompt_tokens": 2048},
    )
    api.seen.clear()
    assert ask(bank=bank).metrics["accuracy"].value == 7 / 8
    asked = re.findall(r"are (\d) bolts", "".join(prompt_of(body) for _, _, body in api.seen))
    assert sorted(asked) == ["0", "1", "2", "4"]
    with closing(sqlite3.connect("out/run.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM doubted").fetchone() == (4,)


@pytest.mark.slow
def test_likelihoods_from_when_the_limit_was_dropped_are_asked_again(api, ask):
    api.fault = echoing()
    ask()
    as_the_first_release_left_it(
        {"logprobs": "prompt", "completions": True, "adapted": {"dropped": ["max_tokens"]}},
        bolts={"kind": "likelihoods", "logprobs": [-145, -18, -18, -18]},
    )
    assert ask().metrics["accuracy"].value == 1


def test_a_field_that_may_be_secret_is_kept_only_as_a_hash(api, ask, cli):
    fields = ["user=hunter2", "metadata.team.id=73914628", "top_p=0.9", "thinking.type=disabled"]
    api.fault = on_questions(lambda b: error(400, "no hunter2") if " 3 b" in prompt_of(b) else None)
    shown = ask(model_arg=fields).signature["extra_body"]
    assert api.seen[-1][2]["user"] == "hunter2"
    assert (shown["top_p"], shown["thinking"]) == (0.9, {"type": "disabled"})
    for path in Path("out").iterdir():
        assert not re.search(b"hunter2|73914628", path.read_bytes())
    assert f"user={shown['user']}" in json.loads(Path("out/summary.json").read_bytes())["command"]
    pasted = cli("run", "four.csv", "-m", api.model, "--model-arg", f"user={shown['user']}", code=2)
    assert "real value of user" in pasted.stderr


def test_a_folder_that_holds_the_field_itself_resumes(api, ask):
    ask(model_arg=["user=hunter2"])
    with closing(sqlite3.connect("out/run.sqlite")) as database, database:
        [(key,)] = database.execute("SELECT key FROM asks WHERE position = 0")
        identity = {"revision": f"mock@{api.url}", "extra_body": {"user": "hunter2"}}
        [(_, request)] = Store(database).requests([key])
        assert request.key(identity) == key, "as the first release made it"
    ask(model_arg=["user=hunter2"])
    assert list(api.questions.values()) == [1] * 4
    ask(model_arg=["user=another"])
    assert list(api.questions.values()) == [2] * 4


def test_a_key_in_a_good_reply_is_not_written(api, ask, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    said = f"The answer is A. Sent by turbines with {KEY}"
    api.fault = lambda *_: counted(chat(said, reasoning=f"Bearer {KEY}"), 100, model=KEY)
    ask(api_key_env="MY_KEY", model_arg=["headers.X-Team=turbines"])
    assert not any(KEY.encode() in path.read_bytes() for path in Path("out").iterdir())
    assert tiny.read_jsonl("out/scores.jsonl")[0]["response"].endswith("turbines with [key]")


@pytest.mark.parametrize(
    ("reply", "said"),
    [("hang", "waits up to 0.2 s"), (error(429, "slow down", {"Retry-After": "0.2"}), "429: slow")],
)
def test_a_long_wait_is_explained(api, ask, monkeypatch, caplog, reply, said):
    monkeypatch.setattr("triax.models.hosted.silence._FIRST_NOTICE", 0.05)
    api.fault = lambda *_: None if any(said in each for each in caplog.messages) else reply
    assert ask(timeout=0.2 if reply == "hang" else 60).counts["ok"] == 4
    assert any(said in each for each in caplog.messages)


def test_the_version_and_the_tokens_of_reasoning_are_the_servers(api, ask):
    details = {"completion_tokens_details": {"reasoning_tokens": 7}}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, **details}
    api.fault = lambda *_: counted(chat("A"), 0, usage=usage, model="mock-2026-03")
    result = ask()
    assert result.received.versions == {"mock-2026-03": 4}
    reasoning = result.metrics["efficiency.reasoning_tokens"]
    assert (reasoning.value, reasoning.method) == (28, "measured")
