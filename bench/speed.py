"""Time triax beside lm-eval as whole processes: same model, prompts and dtype, on the CPU.

lm-eval's best time over some batch sizes is set against triax's median. The two take turns, since a
shared machine's speed drifts. Exits with 1 if a target is missed. Needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import zip_longest
from pathlib import Path
from statistics import median
from typing import NamedTuple

import peer

TRIAX = [sys.executable, "-m", "triax"]
HELP_SECONDS = 0.5
TOLERANCE = 1e-3
SHARE_OF_PEAK = 0.8
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


class Run(NamedTuple):
    folder: Path
    cost: Cost

    @property
    def asking(self) -> float:
        """In seconds."""
        [result] = json.loads((self.folder / "summary.json").read_bytes())["results"].values()
        metrics = result["metrics"]
        return metrics["efficiency.requests"]["value"] / metrics["efficiency.throughput"]["value"]


class Work(NamedTuple):
    data: str
    method: str
    shots: int
    batch_sizes: tuple[int, ...]
    targets: dict[str, float]
    """Times lm-eval's speed, by `--variants`."""


WORKS = [
    Work("mmlu/high_school_geography", "letter", 5, (1, 2, 4), {"none": 11, "standard": 2.5}),
    Work("cmmlu/electrical_engineering", "letter", 5, (1, 2, 4), {"none": 6.5}),
    Work("hellaswag", "text", 0, (8, 16, 32), {"none": 3.2}),
    Work("gsm8k", "cot", 5, (8, 20, 40), {"none": 3}),
]
FIRST_ROWS = {"hellaswag/hellaswag_val.jsonl": 200, "gsm8k/test.jsonl": 40, "gsm8k/train.jsonl": 5}


def measure(command: list[str]) -> Cost:
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode(errors='replace')}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(seconds, megabytes, usage.ru_utime + usage.ru_stime)


def data_folder(whole: Path, folder: Path) -> Path:
    """With the same rows for both tools."""
    for name, count in FIRST_ROWS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"".join((whole / name).read_bytes().splitlines(True)[:count]))
    for name in ("mmlu", "cmmlu"):
        (folder / name).symlink_to(whole.resolve() / name)
    return folder


def triax_command(work: Work, data_dir: Path, out: Path, variants: str) -> list[str]:
    return [
        *(*TRIAX, "run", work.data, "--model", MODEL, "--out", str(out), "--no-chat"),
        *("--shots", str(work.shots), "--data-dir", str(data_dir), "--max-tokens", "256"),
        *("--prompt", "lm-eval", "--variants", variants, "--dtype", "float32", "--device", "cpu"),
    ]


def agreement(work: Work, theirs: Path, ours: Path) -> tuple[str, bool]:
    lines = map(json.loads, (ours / "scores.jsonl").read_bytes().splitlines())
    scores = [score for score in lines if score["variant"] == "original"]
    if work.method == "cot":
        same = sum(scores[row]["response"] == text for row, text in peer.texts(theirs).items())
        return f"the same text on {same} of {len(scores)}", same == len(scores)
    difference = max(
        abs(a - b)
        for row, expected in peer.logprobs(theirs).items()
        for a, b in zip(scores[row]["logprobs"], expected, strict=True)
    )
    return f"within {difference:.0e}", difference <= TOLERANCE


def take_turns(
    work: Work, repeats: int, data_dir: Path, root: Path
) -> tuple[dict[int, Cost], dict[str, list[Run]]]:
    """lm-eval's cost by batch size, and triax's runs by `--variants`."""
    theirs, ours = {}, {variants: [] for variants in work.targets}
    for size, repeat in zip_longest(work.batch_sizes, range(repeats)):
        if size:
            settings = {"method": work.method, "shots": work.shots, "batch_size": size}
            theirs[size] = measure(
                peer.command(work.data, **settings, model=MODEL, data_dir=data_dir, work=root)
            )
            print(f"lm-eval, {work.data}, batch {size}: {theirs[size]}", file=sys.stderr)
        for variants in () if repeat is None else ours:
            out = root / f"{variants}{repeat}"
            ours[variants].append(Run(out, measure(triax_command(work, data_dir, out, variants))))
    return theirs, ours


def use_of_the_machine(timed: dict[str, list[Run]]) -> list[str]:
    """Prints two tables, and returns the works that miss their share of the peak."""
    import throughput  # Only now: a child's peak memory starts from its parent's.

    best, missed = throughput.of_the_machine(), []
    header(f"Share of {best / 1e9:.0f} GFLOPS", "While asking", "With attention", "Whole process")
    for title, runs in timed.items():
        products, attention = (each / best for each in throughput.needed(runs[0].folder, MODEL))
        asking, whole = median(r.asking for r in runs), median(r.cost.seconds for r in runs)
        shares = (products / asking, (products + attention) / asking, products / whole)
        row(title, *(f"{share:.0%}" for share in shares))
        if shares[0] < SHARE_OF_PEAK:
            missed.append(f"{title}, share of the peak")
    header("Share of the time", "Start-up and report", *throughput.PARTS, "The rest of asking")
    for title, runs in timed.items():
        asking = median(run.asking / run.cost.seconds for run in runs)
        parts = [asking * part for part in throughput.profile(runs[0].folder, MODEL)]
        row(title, *(f"{share:.0%}" for share in (1 - asking, *parts, asking - sum(parts))))
    return missed


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=[work.data for work in WORKS])
    parser.add_argument("--batch-sizes", nargs="+", default=[], metavar="DATA=N,N")
    parser.add_argument("--repeats", type=int, default=3, help="of triax")
    data_dir = os.environ.get("TRIAX_DATA")
    parser.add_argument("--data-dir", type=Path, default=data_dir, required=not data_dir)
    arguments = parser.parse_args()
    sizes = {k: json.loads(f"[{v}]") for k, v in (s.split("=") for s in arguments.batch_sizes)}
    works = [w._replace(batch_sizes=sizes.get(w.data, w.batch_sizes)) for w in WORKS]
    missed, by_likelihood = [], {}
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        folder = data_folder(arguments.data_dir, root / "data")
        # So that neither is timed while the model is downloaded or first read from the disk.
        measure([*triax_command(WORKS[2], folder, root / "warm", "none"), "--limit", "1"])
        header("Work", "Batch size", "lm-eval", "triax", "Times as fast", "Target", "Scores")
        for work in (work for work in works if work.data in arguments.data):
            tried, timed = take_turns(work, arguments.repeats, folder, root / work.data)
            size = min(tried, key=tried.get)
            for variants, runs in timed.items():
                title = f"`{work.data}`, {work.shots}-shot, variants {variants}"
                seconds = [run.cost.seconds for run in runs]
                ours = Cost(median(seconds), max(run.cost.megabytes for run in runs))
                speed, low, high = (tried[size].seconds / of(seconds) for of in (median, max, min))
                scores, agrees = agreement(work, root / work.data, runs[0].folder)
                ratio, target = f"{speed:.1f} ({low:.1f}-{high:.1f})", work.targets[variants]
                row(title, size, tried[size], ours, ratio, target, scores)
                if speed < target or ours.megabytes > tried[size].megabytes or not agrees:
                    missed.append(title)
                if work.method != "cot":
                    by_likelihood[title] = runs
        help_seconds = median(measure([*TRIAX, "--help"]).seconds for _ in range(5))
        missed += use_of_the_machine(by_likelihood)
    print(f"\n--help takes {help_seconds:.2f} s (target {HELP_SECONDS}).")
    print(*(f"MISSED: {title}" for title in missed), sep="\n")
    return int(bool(missed) or help_seconds > HELP_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
