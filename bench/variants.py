"""How far each relation applies, how long variants take to make, and a sample to audit.

python bench/variants.py cmmlu mmlu bank.xlsx
python bench/variants.py cmmlu mmlu bank.xlsx --audit 40 --seed 1 > sheet.txt
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import defaultdict
from itertools import chain, islice, zip_longest


def preview(data):
    """The cases of each question by name, and the seconds that the whole process took."""
    command = [sys.executable, "-m", "triax", "preview", data, "--variants", "all", "--json"]
    started = time.perf_counter()
    output = subprocess.run([*command, "--skip-bad-rows"], stdout=subprocess.PIPE, check=True)
    seconds = time.perf_counter() - started
    questions = defaultdict(dict)
    for case in map(json.loads, output.stdout.splitlines()):
        questions[case["id"]][case["variant"]] = case
    return list(questions.values()), seconds


def by_relation(questions):
    """For each relation and question that it applies to: the original and those variants."""
    found = defaultdict(list)
    for cases in questions:
        variants = defaultdict(list)
        for name, case in islice(cases.items(), 1, None):
            variants[name.partition(":")[0]].append(case)
        for relation, some in variants.items():
            found[relation].append((cases["original"], some))
    return found


def shown(case):
    labels = case.get("labels") or "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    options = [f"{label}. {text}" for label, text in zip(labels, case["choices"], strict=False)]
    key = f"Key: {case['gold']} {case.get('unit') or ''}"
    return "\n".join(filter(None, [case["context"], case["question"], *options, key]))


def audit(sources, size, seed):
    """From each source in turn, so that a small one is not drowned by a large one."""
    draw, number = random.Random(seed), 0
    for relation in sorted(set(chain(*sources))):
        pools = [draw.sample(s[relation], min(size, len(s[relation]))) for s in sources]
        for original, variants in islice(filter(None, chain(*zip_longest(*pools))), size):
            variant, number = draw.choice(variants), number + 1
            print(f"=== #{number} {variant['id']} {variant['variant']}")
            print(f"{shown(original)}\n--- variant\n{shown(variant)}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--audit", type=int, metavar="N", help="print N variants of each relation")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sources = []
    for data in arguments.data:
        questions, seconds = preview(data)
        sources.append(by_relation(questions))
        cases = sum(map(len, questions))
        print(f"{data}: {cases:,} cases in {seconds:.1f} s", file=sys.stderr)
        for relation, applied in sorted(sources[-1].items()):
            share = len(applied) / len(questions)
            print(f"  {relation:<12}{len(applied):>7,}{share:>7.1%}", file=sys.stderr)
    if arguments.audit:
        audit(sources, arguments.audit, arguments.seed)


if __name__ == "__main__":
    main()
