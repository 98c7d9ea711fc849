"""Published figures and reference implementations, beside triax's. Prints Markdown tables.

Runs are kept under runs/validation, so a stopped script goes on where it was. With words after
the script's name, only the checks whose titles hold one of them are made.
"""

import json
import os
import sys
from pathlib import Path

import sacrebleu
from transformers.data.metrics import squad_metrics

import triax

DATA, WORK = Path(os.environ["TRIAX_DATA"]), Path("runs", "validation")
GPT2 = "openai-community/gpt2"


def measured(name, data, model, **options):
    run = triax.evaluate(data, model, out=WORK / name, variants="none", dtype="float32", **options)
    return {metric: each.value for metric, each in run.results[data].metrics.items()}


def replayed(name, data, replies):
    path = WORK / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (json.dumps({"id": id, "response": text}) + "\n" for id, text in replies.items())
    path.write_text("".join(lines), encoding="utf-8")
    return measured(name, data, f"replay:{path}")


def lambada():
    ours = measured("lambada", "lambada", GPT2)
    yield "accuracy", 32.56, 100 * ours["accuracy"]
    yield "perplexity", 40.06, ours["perplexity"]


def arc():
    yield "accuracy", 43.81, 100 * measured("arc", "arc/easy", GPT2)["accuracy"]


def wikitext():
    yield "word perplexity", 37.37, measured("wikitext", "wikitext", GPT2)["word_perplexity"]


def sst2():
    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    yield "accuracy", 91.06, 100 * measured("sst2", "glue/sst2", model)["accuracy"]


def distilbert_squad():
    ours = measured("distilbert", "squad", "distilbert/distilbert-base-cased-distilled-squad")
    yield "exact match", 79.6, 100 * ours["exact_match"]
    yield "F1", 87.0, 100 * ours["f1"]


def mnli():
    """Its labels are in the reverse of GLUE's order, so by position it would score about 33%."""
    rows = (DATA / "glue" / "MNLI" / "heldout_from_train.tsv").read_text("utf-8").splitlines(True)
    folder = WORK / "data" / "glue" / "MNLI"
    folder.mkdir(parents=True, exist_ok=True)
    for name, some in (("matched", rows[1::2]), ("mismatched", rows[2::2])):
        (folder / f"dev_{name}.tsv").write_text("".join([rows[0], *some]), "utf-8")
    ours = measured("mnli", "glue/mnli", "facebook/bart-large-mnli", data_dir=WORK / "data")
    yield "accuracy", 90.1, 100 * ours["accuracy"]


def recorded_squad(data, version):
    articles = json.loads((DATA / "squad" / f"dev-v{version}.json").read_bytes())["data"]
    asked = [each for a in articles for paragraph in a["paragraphs"] for each in paragraph["qas"]]
    files = (json.loads(path.read_bytes()) for path in sorted(DATA.glob("squad/predictions/*")))
    answers = next(each for each in files if set(each) == {question["id"] for question in asked})
    ours = replayed(data, data, answers)
    for name, score in (("exact_match", squad_metrics.compute_exact), ("f1", squad_metrics.compute_f1)):
        best = []
        for question in asked:
            keys = [a["text"] for a in question["answers"] if squad_metrics.normalize_answer(a["text"])]
            best.append(max(score(key, answers[question["id"]]) for key in keys or [""]))
        yield name.replace("_", " "), 100 * sum(best) / len(best), 100 * ours[name]


def wmt():
    def lines(path):
        return path.read_text("utf-8").removesuffix("\n").split("\n")

    references = [lines(path) for path in sorted(DATA.glob("wmt22/references/*zh-en*"))]
    for path in sorted(DATA.glob("wmt22/system-outputs/*zh-en*")):
        system = path.suffixes[-2][1:]
        ours = replayed(system, "wmt22/zh-en", dict(enumerate(lines(path))))
        yield f"{system}, BLEU", sacrebleu.corpus_bleu(lines(path), references).score, ours["bleu"]
        yield f"{system}, chrF", sacrebleu.corpus_chrf(lines(path), references).score, ours["chrf"]


CHECKS = {
    "GPT-2, ARC-Easy": arc,
    "GPT-2, LAMBADA": lambada,
    "GPT-2, WikiText-2": wikitext,
    "DistilBERT, SST-2": sst2,
    "DistilBERT, SQuAD 1.1 (24 of 48 articles)": distilbert_squad,
    "BART, MNLI (240 training rows)": mnli,
    "Recorded BERT, SQuAD 1.1, against transformers' scorer": lambda: recorded_squad("squad", "1.1"),
    "Recorded BERT, SQuAD 2.0, against transformers' scorer": lambda: recorded_squad("squad2", "2.0"),
    "Recorded WMT22, against sacrebleu": wmt,
}

if __name__ == "__main__":
    print("| Model and data | Metric | Published | triax | Difference |\n|---|---|---|---|---|")
    for title, check in CHECKS.items():
        if any(word in title for word in sys.argv[1:] or [""]):
            for metric, theirs, ours in check():
                print(f"| {title} | {metric} | {theirs:.2f} | {ours:.2f} | {ours - theirs:+z.2f} |", flush=True)
