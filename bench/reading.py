"""Time `triax preview` on a workbook, and on copies with its rows once and ten times over.

Exits with 1 if ten times the rows cost more than ten times the time or the memory.
"""

import argparse
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import xlsxwriter
from python_calamine import CalamineWorkbook
from speed import TRIAX, Cost, measure


def repeated(source: Path, target: Path, times: int) -> Path:
    original = CalamineWorkbook.from_path(source)
    with xlsxwriter.Workbook(target, {"strings_to_formulas": False}) as book:
        for name in original.sheet_names:
            rows, sheet = original.get_sheet_by_name(name).to_python(), book.add_worksheet(name)
            for number, row in enumerate(rows[:1] + rows[1:] * times):
                # A number on each stem, so that the copies are not one shared string.
                sheet.write_row(number, 0, [f"{row[0]} {number or ''}", *row[1:]])
    return target


def preview(path: Path) -> Cost:
    cost = sorted(measure([*TRIAX, "preview", str(path), "--skip-bad-rows"]) for _ in range(3))[1]
    print(f"{path.name}: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB", flush=True)
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workbook", type=Path, help="with a header in the first row of each sheet")
    workbook = parser.parse_args().workbook
    preview(workbook)
    # Written by another process, whose memory the measured ones then do not inherit.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
        once, tenfold = (
            preview(
                writer.submit(repeated, workbook, Path(folder, f"{times}x.xlsx"), times).result()
            )
            for times in (1, 10)
        )
    ratios = [large / small for small, large in zip(once, tenfold, strict=True)]
    print("Ten times the rows: {:.1f} times the time, {:.1f} times the memory".format(*ratios))
    return 0 if max(ratios) <= 10 else 1


if __name__ == "__main__":
    sys.exit(main())
