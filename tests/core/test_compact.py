"""What holds a large bank must give back just what a list would."""

import json
import random
import tracemalloc
from pathlib import Path

import pytest

from triax.core import compact
from triax.core.batches import ahead, batches
from triax.core.compact import BLOCK, CompactList
from triax.core.messages import msg, translated
from triax.core.options import Reading
from triax.readers.bank import read_bank


@pytest.mark.parametrize("count", [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 3 * BLOCK + 5])
def test_it_reads_as_a_list_does(count):
    items = [(n, str(n)) for n in range(count)]
    kept, places = CompactList(items), list(range(-count, count))
    random.Random(0).shuffle(places)
    assert (len(kept), list(kept), list(ahead(kept))) == (count, items, items)
    assert [kept[at] for at in places] == [items[at] for at in places]
    assert (kept[1::7], kept[-3:], kept[::-1]) == (items[1::7], items[-3:], items[::-1])
    assert [len(some) for some in batches(kept, 100)][:-1] == [100] * ((count - 1) // 100)
    with pytest.raises(IndexError):
        kept[count]


def test_a_message_can_still_be_translated():
    place = msg("sheet {}", "{泵}")
    assert translated(CompactList([place] * BLOCK)[0], "zh") == translated(place, "zh") != place


def write_bank(count):
    with Path("bank.jsonl").open("w") as bank:
        for n in range(count):
            stem = f"As the figure below shows, which is {n}?" if n % 9 == 4 else f"Which is {n}?"
            row = {"id": n % (count - 2), "question": stem, "choices": [f"a{n}", f"b{n}", f"c{n}"]}
            print(json.dumps(row | {"answer": "ABCZ"[3 if n == 5 else n % 3]}), file=bank)


def test_a_bank_is_the_same_in_blocks_of_any_size(monkeypatch):
    write_bank(30)
    whole = read_bank("bank.jsonl", Reading())
    questions, places = list(whole.questions), list(whole.read_report.places)
    monkeypatch.setattr(compact, "BLOCK", 4)
    cut = read_bank("bank.jsonl", Reading())
    assert (cut.questions, cut.read_report.places) == (questions, places)
    assert (cut.checksum, cut.read_report.unread) == (whole.checksum, whole.read_report.unread)
    assert cut.read_report.problems[-1] == "line 30: its id '1' is also that of line 2."


def test_a_question_that_was_read_takes_little_memory(monkeypatch):
    monkeypatch.setattr(compact, "BLOCK", 32)
    write_bank(1000)
    read_bank("bank.jsonl", Reading())  # So that imports and caches are not counted.
    tracemalloc.start()
    try:
        dataset = read_bank("bank.jsonl", Reading())
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held / len(dataset.questions) < 600  # As objects, they take over 2,000 bytes.
