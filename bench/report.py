"""Measure `report.html` for all of CMMLU with the standard variants, answered by guessing.

Exits with 1 if it is over 15 MB, takes over 2 s to open, or over 0.1 s to filter.
"""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright
from speed import TRIAX, measure

from triax.report import derived
from triax.report.browser.index import QuestionIndex
from triax.store.folder import PAGE, stored_run

GUESSER = """
import random

def guess(prompt, choices):
    draw = random.Random(prompt)
    weights = [draw.random() ** 4 + 1e-6 for _ in choices or "AB"]
    return [weight / sum(weights) for weight in weights]
"""
# From the act until the page has changed and been drawn.
TIMED = """async ([selector, value]) => {
  const node = document.querySelector(selector), started = performance.now();
  const changed = new Promise((resolve) => new MutationObserver(resolve).observe(
    document.querySelector(".qb-list"), { childList: true, subtree: true }));
  if (value === null) node.click();
  else {
    node[node.options ? "selectedIndex" : "value"] = value;
    node.dispatchEvent(new Event(node.options ? "change" : "input"));
  }
  await changed;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - started) / 1000;
}"""
ACTS = {
    "first question": (".qb-row > summary", None),
    "filter by wrong": (".qb [name=wrong]", None),
    "first search": (".qb [type=search]", "下"),
    "filter by search": (".qb [type=search]", "下列"),
    "filter by tag": (".qb select", 1),
}


def build(folder: Path) -> None:
    spent: Counter[str] = Counter()

    def timed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            started = time.process_time()
            result = function(*arguments)
            spent[name] += time.process_time() - started
            return result

        return call

    QuestionIndex.add = timed("browser", QuestionIndex.add)
    derived.fragment = timed("browser", derived.fragment)
    started = time.perf_counter()
    with stored_run(folder) as (store, model):
        timed("all", derived.write_derived)(folder, store, model)
    print(
        f"the derived files: {time.perf_counter() - started:.1f} s; CPU {spent['all']:.1f} s,"
        f" of which the question browser {spent['browser']:.1f} s"
    )


def browse(page: Page, report: Path) -> dict[str, float]:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def cpu() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "ProcessTime")

    started = time.perf_counter()
    page.goto(report.resolve().as_uri())
    page.wait_for_selector(".qb-row")
    seconds = {"open": time.perf_counter() - started}
    print(f"open: {seconds['open']:.2f} s; the page's CPU {cpu():.2f} s")
    print(*page.locator(".qb-status, .qb-cut").all_inner_texts(), sep="\n")
    page.locator(".qb-status").scroll_into_view_if_needed()
    for name, act in ACTS.items():
        before = cpu()
        seconds[name] = page.evaluate(TIMED, act)
        print(f"{name}: {seconds[name]:.3f} s; CPU {cpu() - before:.2f} s")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, help="with cmmlu in it; by default TRIAX_DATA")
    parser.add_argument("--run", type=Path, help="a run folder to use, or to make and keep")
    parser.add_argument("--as-is", action="store_true", help="do not write its report again")
    arguments = parser.parse_args()
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        sys.exit("Install Chromium, and put it on PATH.")
    with tempfile.TemporaryDirectory() as work:
        folder = arguments.run or Path(work, "run")
        if not folder.exists():
            (guesser := Path(work, "guesser.py")).write_text(GUESSER, encoding="utf-8")
            data = ["--data-dir", str(arguments.data_dir)] if arguments.data_dir else []
            model = f"python:{guesser}:guess"
            cost = measure([*TRIAX, "run", "cmmlu", "--model", model, "--out", str(folder), *data])
            print(f"the whole run: {cost.seconds:.0f} s, {cost.megabytes:,.0f} MB")
        if not arguments.as_is:
            build(folder)
        megabytes = (folder / PAGE).stat().st_size / 1e6
        print(f"{PAGE}: {megabytes:.1f} MB")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
            seconds = browse(browser.new_page(offline=True), folder / PAGE)
    slowest = max(each for name, each in seconds.items() if name.startswith("filter"))
    return int(megabytes > 15 or seconds["open"] > 2 or slowest > 0.1)


if __name__ == "__main__":
    sys.exit(main())
