"""Time triax beside lm-eval as whole processes: same model, prompts and dtype, on the CPU.

The two take turns, once for each of lm-eval's batch sizes. lm-eval's best time is set against
triax's median. Exits with 1 if a target is missed. Needs Linux or macOS.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import peer

TRIAX = [sys.executable, "-m", "triax"]
HELP_SECONDS = 0.5
TOLERANCE = 1e-3


class Cost(NamedTuple):
    seconds: float
    megabytes: float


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
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def triax_command(arguments: argparse.Namespace, out: Path, *more: str) -> list[str]:
    return [
        *(*TRIAX, "run", arguments.data, "--model", arguments.model, "--out", str(out)),
        *("--shots", str(arguments.shots), "--data-dir", str(arguments.data_dir)),
        *("--prompt", "lm-eval", "--variants", "none", "--dtype", "float32", "--device", "cpu"),
        *more,
    ]


def one_turn(arguments: argparse.Namespace, batch_size: int) -> tuple[Cost, Cost, float]:
    """The costs of lm-eval and of triax, and the largest difference in a log-likelihood."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        theirs = measure(
            peer.command(
                arguments.data,
                method="letter",
                shots=arguments.shots,
                model=arguments.model,
                batch_size=batch_size,
                data_dir=arguments.data_dir,
                work=work,
            )
        )
        ours = measure(triax_command(arguments, work / "run"))
        lines = (work / "run" / "scores.jsonl").read_bytes().splitlines()
        difference = max(
            abs(a - b)
            for row, expected in peer.logprobs(work).items()
            for a, b in zip(json.loads(lines[row])["logprobs"], expected, strict=True)
        )
    return theirs, ours, difference


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default="mmlu/high_school_geography")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--shots", type=int, default=5)
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--target", type=float, default=6, help="times lm-eval's speed")
    data_dir = os.environ.get("TRIAX_DATA")
    parser.add_argument("--data-dir", type=Path, default=data_dir, required=not data_dir)
    arguments = parser.parse_args()

    # So that neither is timed while the model is downloaded or first read from the disk.
    with tempfile.TemporaryDirectory() as out:
        measure(triax_command(arguments, Path(out), "--limit", "1"))

    print("| lm-eval's batch size | lm-eval | Peak memory | triax | Peak memory |")
    print("|---|---|---|---|---|")
    turns = []
    for batch_size in arguments.batch_sizes:
        turns.append(one_turn(arguments, batch_size))
        cells = (f"{cost.seconds:.1f} s | {cost.megabytes:,.0f} MB" for cost in turns[-1][:2])
        print(f"| {batch_size} | {' | '.join(cells)} |", flush=True)

    theirs, ours, differences = zip(*turns, strict=True)
    speed = min(theirs).seconds / median(cost.seconds for cost in ours)
    memory = max(cost.megabytes for cost in ours) / min(theirs).megabytes
    help_seconds = median(measure([*TRIAX, "--help"]).seconds for _ in range(5))
    checks = {
        f"{speed:.1f} times the speed (target {arguments.target:g})": speed >= arguments.target,
        f"{memory:.2f} times the peak memory (target 1)": memory <= 1,
        f"differences up to {max(differences):.1e} (target {TOLERANCE})": (
            max(differences) <= TOLERANCE
        ),
        f"--help in {help_seconds:.2f} s (target {HELP_SECONDS})": help_seconds < HELP_SECONDS,
    }
    for check, met in checks.items():
        print("met:   " if met else "MISSED:", check)
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
