"""The question browser of `report.html`: what it holds, and how it behaves in Chromium."""

import base64
import gzip
import json
import random
import re
from pathlib import Path

import pytest
import tiny

import triax
from triax.core.ratings import Rating, answer_digest
from triax.report.browser import fragment, shortlist
from triax.report.derived import write_derived
from triax.store.folder import amending, stored_run

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"
METALS = ("iron", "zinc", "lead", "tin")


def bank(count=30, name="bank.jsonl", text="Which metal is in pump {}?"):
    rows = [
        {
            "id": f"q{n}",
            "question": text.format(n),
            **dict(zip("ABCD", METALS, strict=True)),
            "answer": "ABCD"[n % 4],
            "area": MARKUP if n % 3 else "north",
            "picture": "no",
        }
        for n in range(count)
    ]
    return tiny.write_jsonl(Path(name), rows)


def guess(prompt, choices):
    draw = random.Random(prompt)
    weights = [draw.random() ** 4 + 1e-6 for _ in choices or "AB"]
    return [weight / sum(weights) for weight in weights]


def part(folder, name):
    page = Path(folder, "report.html").read_text(encoding="utf-8")
    packed = re.search(f'data-part="{name}">([^<]*)<', page)[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def flagged(folder, flag):
    bit = 1 << part(folder, "about")[0]["flags"].index(flag)
    return {row[4] for row in part(folder, "rows") if row[-1][0][1] & bit}


@pytest.fixture
def opened(browser):
    context, problems = browser.new_context(offline=True), []

    def open_report(folder):
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
        page.goto(Path(folder, "report.html").resolve().as_uri())
        page.wait_for_selector(".qb-row")
        return page

    yield open_report
    context.close()
    assert not problems


def ids(page):
    return page.locator(".qb-id").all_text_contents()


def search(page, words):
    page.fill(".qb [type=search]", words)
    page.wait_for_selector(".qb-status:not(:has-text('…'))")


def unfold(page, selector):
    page.locator(f"{selector} > summary").first.dispatch_event("click")
    inside = page.locator(f"{selector} > .qb-inside").first
    inside.wait_for()
    return inside


def test_the_flags_agree_with_the_summary():
    run = triax.evaluate(bank(), guess, variants="order", confident=0.6, out="run")
    result = run.results["bank.jsonl"]
    assert flagged("run", "flipped") == set(result.flips)
    wrong = {s.id for s in run.scores() if s.variant == "original" and not s.correct}
    assert flagged("run", "wrong") == wrong
    confident = result.metrics["selective.confident_accuracy"]
    assert 0 < len(flagged("run", "confident")) == round(confident.n * (1 - confident.value))


def test_the_language_is_that_of_most_questions_unless_one_is_given(monkeypatch):
    monkeypatch.delenv("TRIAX_LANG")
    triax.evaluate(
        bank(4, text="第{}台泵的叶轮是用哪一种金属制造的？"), guess, variants="none", out="run"
    )
    assert part("run", "about")[0]["words"]["wrong"] == "答错"
    with stored_run(Path("run")) as (store, model):
        write_derived(Path("run"), store, model, lang="en")
    assert part("run", "about")[0]["words"]["wrong"] == "Wrong"


def test_a_large_run_keeps_its_wrong_answers_and_says_what_is_left_out(monkeypatch, opened):
    monkeypatch.setattr(shortlist, "MOST_QUESTIONS", 20)
    triax.evaluate(bank(), lambda prompt: "A", variants="none", out="run")
    assert len(flagged("run", "wrong")) == 20
    said = opened("run").inner_text(".qb-cut")
    assert "20 of the 30 questions" in said
    assert "Left out: Wrong 2, Right 8." in said


def test_a_cut_keeps_the_same_questions_as_come_first_in_a_whole_page(monkeypatch):
    triax.evaluate(bank(), guess, variants="order", out="whole")
    monkeypatch.setattr(shortlist, "MOST_QUESTIONS", 5)
    triax.evaluate(bank(), guess, variants="order", out="cut")
    assert part("cut", "rows") == part("whole", "rows")[:5]
    assert part("cut", "about")[0]["totals"] == part("whole", "about")[0]["totals"]


def test_long_replies_do_not_make_a_page_too_large(monkeypatch):
    monkeypatch.setattr(fragment, "MOST_BYTES", 300_000)
    monkeypatch.setattr(fragment, "_CHUNK", 50_000)

    def ramble(prompt):
        return f"<think>{random.Random(prompt).randbytes(20_000).hex()}</think>A"

    triax.evaluate(bank(), ramble, variants="none", out="run")
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert 250_000 < sum(map(len, re.findall('data-part="[^<]*', page))) < 350_000
    assert len(flagged("run", "wrong")) == len(part("run", "rows")) < 30


def test_finding_and_reading_the_answers_of_a_run(opened):
    prompts = []

    def answer(prompt, question):
        prompts.append(prompt)
        return "I cannot say." if "pump 7?" in question else f"😀{MARKUP} The answer is A."

    text = "Which metal is in pump {}? " + MARKUP
    triax.evaluate(bank(text=text), answer, variants="order", shots=1, out="run")
    page = opened("run")
    assert ids(page) == [f"q{n}" for n in range(25)]
    page.press(".qb-row > summary", "ArrowRight")
    assert ids(page) == [f"q{n}" for n in range(25, 30)]
    page.get_by_role("checkbox", name="Wrong").first.press("Space")
    page.locator(".qb select").first.select_option("north")
    assert ids(page) == [f"q{n}" for n in range(0, 30, 3) if n % 4]
    page.dispatch_event(".qb-clear", "click")
    search(page, "CANNOT say")
    assert ids(page) == ["q7"]
    assert "it declines to answer" in unfold(page, ".qb-row").inner_text()

    search(page, '"pump 5?"')
    inside = unfold(page, ".qb-row")
    assert inside.locator(".qb-stem").text_content() == text.format(5)
    assert inside.locator(".qb-reply").text_content() == f"😀{MARKUP} The answer is A."
    assert inside.locator("mark").text_content() == "A"
    assert "options in the order" in inside.locator(".qb-flipped").first.inner_text()
    exact = unfold(page, ".qb-asked").locator(".qb-prompt").text_content()
    assert exact in prompts
    assert exact.count("Which metal") == 2
    assert page.locator(".qb img").count() == 0
    assert page.title() != "run"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.querySelector('.qb').scrollWidth") <= 360


def test_every_prompt_is_shown_as_it_was_sent(opened):
    prompts = set()

    def answer(prompt):
        prompts.add(prompt)
        return "A"

    rows = [
        {
            "question": "Which of the following rusts, $& iron or tin?",
            "A": "iron",
            "B": "ir",
            "answer": "A",
        },
        {"question": "Which is \ufdd1 heavier?", "A": "lead", "B": "\ufdd0 tin", "answer": "A"},
        {"question": "下列哪种金属会生锈？", "A": "生铁", "B": "黄金", "C": "白银", "answer": "A"},
        {"question": "Iron rusts in wet air.", "answer": "true"},
        {"question": "A pump lifts 5 kg a second. How many kg in 4 seconds?", "answer": "20"},
    ]
    triax.evaluate(tiny.write_jsonl(Path("kinds.jsonl"), rows), answer, variants="all", out="run")
    page = opened("run")
    for kind in (".qb-row", ".qb-variant", ".qb-asked"):
        page.eval_on_selector_all(kind, "all => all.forEach(each => { each.open = true; })")
        page.wait_for_selector(f"{kind}:not(:has(> .qb-inside))", state="detached")
    assert set(page.locator(".qb-prompt").all_text_contents()) == prompts
    assert not re.search("undefined|null|NaN|object Object", page.inner_text(".qb"))


def test_models_side_by_side(opened):
    for name, file, odds in (
        ("a", "bank.jsonl", [0, -3, -3, -3]),
        ("<i>b", "moved.jsonl", [-1, 0, -1, -9]),
    ):
        rows = [{"id": f"q{n}", "logprobs": odds if n < 2 else [-1, -1, 0, -1]} for n in range(4)]
        replies = tiny.write_jsonl(Path(f"{name}.jsonl"), rows)
        triax.evaluate(bank(4, file), f"replay:{replies}", out=name[-1])
    triax.compare(["a", "b"], out="both")
    page = opened("both")
    page.get_by_role("checkbox", name="Models disagree").press("Space")
    assert ids(page) == ["q0", "q1"]
    page.get_by_role("checkbox", name="Confidently wrong").press("Space")
    assert ids(page) == ["q1"]
    models = unfold(page, ".qb-row").locator(".qb-model").all()
    assert {
        m.locator("h4").text_content(): m.locator(".qb-share").all_text_contents() for m in models
    } == {
        "replay:a.jsonl": ["87.0%", "4.3%", "4.3%", "4.3%"],
        "replay:<i>b.jsonl": ["21.2%", "57.6%", "21.2%", "0.0%"],
    }
    page.locator(".qb select").first.select_option("replay:<i>b.jsonl")
    assert ids(page) == []


def test_the_grades_of_judges_and_raters(opened, cli):
    rows = [{"id": f"q{n}", "kind": "open", "question": f"Why prime pump {n}?"} for n in range(3)]

    def judge(prompt):
        return f"{MARKUP} Rating: [[{2 if 'pump 1' in prompt else 9}]]"

    data = tiny.write_jsonl(Path("open.jsonl"), rows)
    run = triax.evaluate(data, lambda prompt: "Air.", judge=judge, variants="none", out="run")
    with stored_run(run.path) as (store, _):
        case = next(case for case, *_ in store.outcomes(0) if case.question.id == "q1")
    place = {"data": "open.jsonl", "id": "q1", "answer": answer_digest(case, run.scores()[1])}
    with amending(run.path) as store:
        store.save_ratings([Rating(rater="Ann", form="scale", scale=(1, 5), value=4, **place)])
    cli("report", "run")
    page = opened("run")
    page.locator(".qb select").last.select_option("Lowest grade first")
    assert ids(page) == ["q1", "q0", "q2"]
    by_judge, by_rater = unfold(page, ".qb-row").locator(".qb-grade").all_text_contents()
    assert by_judge.endswith(f": 2{MARKUP} Rating: [[2]]")
    assert by_rater == "Rater Ann: 4 / 5"


def test_the_sources_are_shown_beside_the_answer_as_text(opened):
    def answer(prompt):
        return {"answer": "A", "sources": [MARKUP, "Manual, p. 3"]}

    triax.evaluate(bank(2), answer, variants="none", out="run")
    inside = unfold(opened("run"), ".qb-row")
    inside.get_by_text("Sources (2)").dispatch_event("click")
    inside.get_by_text("Manual, p. 3").wait_for()
    assert inside.locator(".qb-context").all_text_contents() == [MARKUP, "Manual, p. 3"]
