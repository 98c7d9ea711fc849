"""One replayed run of a million questions, and a comparison of 20 small ones.

Each question has four options and no variants. Prints rows for "Large runs" in docs/performance.md,
and exits with 1 if the run takes over 1 GB or the comparison over 15 s.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from scale import PARTS
from speed import TRIAX, Cost, measure

FEW, RUNS = 1_000, 20
MOST_MEGABYTES, MOST_SECONDS = 1000, 15


def replayed(folder: Path, questions: int, models: int) -> Cost:
    chance = random.Random(0)
    folder.mkdir()
    keys = [chance.randrange(4) for _ in range(questions)]
    with (folder / "bank.jsonl").open("w") as bank:
        for number, key in enumerate(keys):
            part, spares = chance.choice(PARTS), chance.sample(PARTS, 4)
            stem = f"Inspection 1-{number} found a worn {part}. Which spare is needed?"
            row = {"id": number, "question": stem, "choices": spares, "answer": "ABCD"[key]}
            print(json.dumps(row | {"subject": part}), file=bank)
    command = [*TRIAX, "run", str(folder / "bank.jsonl"), "--out", str(folder / "runs")]
    for model in range(models):
        with (folder / f"{model}.jsonl").open("w") as said:
            for number, key in enumerate(keys):
                logprobs = [round(-3 * chance.random() - (at != key), 4) for at in range(4)]
                print(json.dumps({"id": number, "logprobs": logprobs}), file=said)
        command += ["-m", f"replay:{folder / f'{model}.jsonl'}"]
    return measure(command)


def show(work: str, cost: Cost, cases: int) -> None:
    each = 1000 * cost.cpu_seconds / cases
    print(f"| {work} | {cost.cpu_seconds:,.0f} s | {each:.2f} ms | {cost.megabytes:,.0f} MB |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=1_000_000)
    questions = parser.parse_args().questions
    print("| Work | CPU time | For each case | Peak memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        large = replayed(Path(work, "one"), questions, 1)
        summary = json.loads(Path(work, "one", "runs", "summary.json").read_bytes())
        [result] = summary["results"].values()
        assert result["counts"]["ok"] == questions, "some questions were not scored"
        show(f"{questions:,} questions", large, questions)
        made = replayed(Path(work, "several"), FEW, RUNS)
        show(f"{RUNS} runs of {FEW:,} questions, made and compared", made, RUNS * FEW)
        runs = str(Path(work, "several", "runs"))
        compared = measure([*TRIAX, "compare", runs, "--out", str(Path(work, "again"))])
        show("The same runs, compared again", compared, RUNS * FEW)
    return int(large.megabytes > MOST_MEGABYTES or compared.cpu_seconds > MOST_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
