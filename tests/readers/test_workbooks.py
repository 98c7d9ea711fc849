"""Workbooks, Parquet, folders and data sets; and the real banks."""

import datetime
import random
import re
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet
import pytest
import tiny
import xlsxwriter
import xlwt
from banks import cells, read_path, xlsx
from odf import opendocument, table, text

from triax import TriaxError

SHEETS = {
    "说明": [["请认真作答"]],
    "单选": [
        ["2026年题库"],
        [],
        ["序号", "题目", "A", "B", "答案"],
        [1, "端口？", 3389, "007", "A"],
    ],
    "多选题": [["序号", "题目", "A", "B", "答案"], [1, "哪些？", 0.1 + 0.2, "1.10", "B"]],
    "填空": [["题目", "填空顺序", "答案A", "答案B"], ["_(1)_和_(2)_", "无序", 5, "变大&&越大"]],
    "空": [],
}


def xls(sheets):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for cell in cells(rows):
            sheet.write(*cell)
    book.save("bank.xls")
    return "bank.xls"


def ods(sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for values in rows:
            sheet.addElement(row := table.TableRow())
            for value in values or [""]:
                typed = (
                    {"valuetype": "string"}
                    if isinstance(value, str)
                    else {"valuetype": "float", "value": value}
                )
                row.addElement(cell := table.TableCell(**typed))
                cell.addElement(text.P(text=str(value)))
    book.save("bank.ods")
    return "bank.ods"


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_every_sheet_is_read_with_its_kind(save):
    dataset = read_path(save(SHEETS))
    assert [(q.id, q.kind, q.choices, q.gold, q.tags) for q in dataset.questions] == [
        ("1", "single", ("3389", "007"), "A", {"sheet": "单选"}),
        ("2", "multi", ("0.3", "1.10"), "B", {"sheet": "多选题"}),
        ("3", "text", (), "5; 变大", {"sheet": "填空"}),
    ]
    assert dataset.questions[2].any_order
    assert dict(dataset.read_report.places)["1"] == "sheet 单选, row 4"
    assert dataset.read_report.notes == ["Passed over sheet 说明: it has no header for questions."]


def test_sheets_can_be_chosen():
    assert [q.kind for q in read_path(xlsx(SHEETS), sheet=("多选题",)).questions] == ["multi"]
    with pytest.raises(TriaxError, match=r"no sheet 多选\. Did you mean 多选题"):
        read_path("bank.xlsx", sheet=("多选",))


def test_a_long_sheet_with_no_header_is_not_lost_in_silence():
    assert len(read_path(xlsx(SHEETS | {"其他": list(tiny.sums(40))})).questions) == 43
    with pytest.raises(TriaxError, match=r"sheet 其他 \(40 rows\): no header"):
        read_path(xlsx(SHEETS | {"其他": [row[:-1] for row in tiny.sums(40)]}))


def test_what_a_spreadsheet_turned_into_a_date_is_reported():
    rows = [
        ["question", "A", "B", "answer", "added"],
        ["q", "x", datetime.date(2026, 1, 2), "A"],
        ["q", "", "", datetime.time(1, 30)],
        ["q", "x", "y", "A", datetime.date(2026, 1, 2)],
    ]
    with pytest.raises(TriaxError, match="2 of 3") as caught:
        read_path(xlsx({"S": rows}))
    assert "sheet S, row 2: option B is stored as the date or time 2026-01-02" in str(caught.value)
    assert "sheet S, row 3: the answer is stored as the date or time 01:30" in str(caught.value)


PERCENTS = [["question", "answer", "tolerance"], ["p", 1000], [], [], ["q"], ["r"]]
FORMATTED = {(1, 2): (0.02, "0%"), (4, 1): (0.855, "0.0%"), (5, 1): (0.05, '0.00"%"')}


def percents_in_xlsx():
    with xlsxwriter.Workbook("bank.xlsx") as book:
        sheet = book.add_worksheet()
        for cell in cells(PERCENTS):
            sheet.write(*cell)
        for place, (value, code) in FORMATTED.items():
            sheet.write(*place, value, book.add_format({"num_format": code}))
    return "bank.xlsx"


def rewritten(change):
    with zipfile.ZipFile(percents_in_xlsx()) as old, zipfile.ZipFile("new.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()))
    return "new.xlsx"


def percents_in_an_exporters_xlsx():
    """Its cells have no addresses, and a fill has nothing in it."""
    return rewritten(
        lambda xml: re.sub(r'(?<=<c) r="\w+"|<patternFill patternType="none"/>', "", xml)
    )


def percents_in_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for cell in cells(PERCENTS):
        sheet.write(*cell)
    for place, (value, code) in FORMATTED.items():
        sheet.write(*place, value, xlwt.easyxf(num_format_str=code))
    book.save("bank.xls")
    return "bank.xls"


def percents_in_ods():
    book = opendocument.load(ods({"S": PERCENTS[:2]}))
    [sheet] = book.spreadsheet.getElementsByType(table.Table)
    sheet.lastChild.addElement(table.TableCell(valuetype="percentage", value=0.02))
    sheet.addElement(empty := table.TableRow(numberrowsrepeated=2))
    empty.addElement(table.TableCell(numbercolumnsrepeated=16384))
    for stem, kind, value in [("q", "percentage", 0.855), ("r", "float", 0.05)]:
        sheet.addElement(row := table.TableRow())
        row.addElement(table.TableCell(valuetype="string", stringvalue=stem))
        row.addElement(table.TableCell(valuetype=kind, value=value))
    book.save("bank.ods")
    return "bank.ods"


@pytest.mark.parametrize(
    "save", [percents_in_xlsx, percents_in_an_exporters_xlsx, percents_in_xls, percents_in_ods]
)
def test_a_cell_shown_as_a_percentage_is_read_as_one(save):
    assert [(q.gold, q.unit, q.tolerance) for q in read_path(save()).questions] == [
        ("1000", "", "2%"),
        ("85.5", "%", ""),
        ("0.05", "", ""),
    ]


def test_a_damaged_workbook_is_refused():
    Path("cut.xls").write_bytes(Path(percents_in_xls()).read_bytes()[:2000])
    for path in ("cut.xls", rewritten(lambda xml: xml.replace('<row r="2"', '<row r="two"'))):
        with pytest.raises(TriaxError, match="is damaged"):
            read_path(path)


def test_a_merged_passage_belongs_to_each_of_its_rows():
    with xlsxwriter.Workbook("bank.xlsx") as book:
        sheet = book.add_worksheet()
        for cell in cells([["题目", "答案", "材料"], ["甲", "对"], ["乙", "错"]]):
            sheet.write(*cell)
        sheet.merge_range("C2:C3", "一段材料")
    assert [q.context for q in read_path("bank.xlsx").questions] == ["一段材料"] * 2


def test_a_stray_far_cell_and_a_huge_package_are_refused():
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "question")
        sheet.write("XFD1048576", "x")
    with pytest.raises(TriaxError, match="1,048,576 rows and 16,384 columns"):
        read_path("far.xlsx")
    book = opendocument.load(ods({"S": [["question"]]}))
    book.spreadsheet.lastChild.addElement(row := table.TableRow(numberrowsrepeated=1_000_000))
    row.addElement(table.TableCell(valuetype="percentage", value=1, numbercolumnsrepeated=16384))
    book.save("far.ods")
    with pytest.raises(TriaxError, match="1,000,001 rows and 16,384 columns"):
        read_path("far.ods")
    with (
        zipfile.ZipFile("huge.ods", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package,
        package.open("content.xml", "w") as content,
    ):
        content.writelines([bytes(10_000_000)] * 51)
    with pytest.raises(TriaxError, match="unpacks to over the limit"):
        read_path("huge.ods")


def parquet(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    columns = {"question": ["p", "q"], "choices": [["x", "y", "z"]] * 2, "answer": [0, 2]}
    pyarrow.parquet.write_table(pyarrow.table(columns), path)
    return path


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
@pytest.mark.parametrize(
    "choices",
    [
        [["x", "y"]],
        [{"text": ["x", "y"], "label": ["A", "B"]}],
        [[{"label": "A", "text": "x"}, {"label": "B", "text": "y"}]],
        pyarrow.array([[("A", "x"), ("B", "y")]], pyarrow.map_(pyarrow.string(), pyarrow.string())),
    ],
)
def test_parquet_as_arrow_writes_it(choices, compression):
    day = datetime.datetime(2026, 1, 2, tzinfo=datetime.UTC)
    columns = {"question": ["q"], "choices": choices, "answer": ["B"], "added": [day], "n": [7.0]}
    pyarrow.parquet.write_table(pyarrow.table(columns), "bank.parquet", compression=compression)
    [question] = read_path("bank.parquet").questions
    assert (question.choices, question.gold, question.tags["n"]) == (("x", "y"), "B", "7")


def test_a_parquet_files_name_is_no_pattern_and_its_folder_no_column():
    parquet(Path("id=7/bank1.parquet"))
    columns = {"question": ["own"], "answer": [True]}
    pyarrow.parquet.write_table(pyarrow.table(columns), "id=7/bank[1].parquet")
    assert [(q.id, q.text) for q in read_path("id=7/bank[1].parquet").questions] == [("1", "own")]


def test_parquet_columns_that_differ_only_in_case_clash():
    columns = {"question": ["q"], "answer": ["x"], "Answer": ["y"]}
    pyarrow.parquet.write_table(pyarrow.table(columns), "bank.parquet")
    with pytest.raises(TriaxError, match="two columns are named 'answer'"):
        read_path("bank.parquet")


def test_parquet_that_swells_as_it_is_read_is_refused(monkeypatch):
    monkeypatch.setattr("triax.readers.limits.UNPACKED_MEGABYTES", 1)
    columns = {"question": ["q" * 1000] * 2000, "answer": [True] * 2000}
    pyarrow.parquet.write_table(pyarrow.table(columns), "bank.parquet")
    with pytest.raises(TriaxError, match="unpacks to over"):
        read_path("bank.parquet")


def test_a_damaged_parquet_file_gives_questions_or_a_clear_error():
    sound, chance = parquet(Path("bank.parquet")).read_bytes(), random.Random(0)
    for _ in range(40):
        damaged = bytearray(sound)
        damaged[chance.randrange(len(sound))] = chance.randrange(256)
        Path("bank.parquet").write_bytes(damaged)
        with suppress(TriaxError):
            assert all(question.text for question in read_path("bank.parquet").questions)


def test_a_folder_of_files_of_any_format():
    parquet(Path("bank/more/a.parquet"))
    for name in ("one", "two"):
        tiny.write_jsonl(
            Path(f"bank/{name}.jsonl"), [{"id": "q", "question": name, "answer": True}]
        )
    Path("bank/~$open.xlsx").write_text("a lock")
    Path("bank/readme.txt").write_text("These are our questions.")
    questions = read_path("bank").questions
    assert [(q.id, q.gold) for q in questions] == [
        ("more/a.parquet/1", "A"),
        ("more/a.parquet/2", "C"),
        ("one.jsonl/q", True),
        ("two.jsonl/q", True),
    ]
    assert questions[2].tags == {"file": "one.jsonl"}


def test_a_data_set_through_the_datasets_library(tmp_path, monkeypatch):
    # The library takes a folder of this name for the repository, so the Hub is not needed.
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)
    for split in ("train", "test"):
        parquet(Path(f"org/name/{split}.parquet"))
    dataset = read_path("hf:org/name")
    assert [question.gold for question in dataset.questions] == ["A", "C"]
    assert "test" in dict(dataset.read_report.places)["1"]
    with pytest.raises(TriaxError, match="has no split dev"):
        read_path("hf:org/name:dev")


@pytest.mark.parametrize(
    ("name", "kinds", "problems"),
    [
        (
            "power/新员工一级竞赛题库.xlsx",
            {"single": 2174, "multi": 1081, "boolean": 2058, "text": 808, "open": 720},
            ["option C is empty", "stored as the date"],
        ),
        ("aviation/maintenance.xlsx", {"single": 7890, "boolean": 75}, ["option C is empty"] * 4),
        ("steel/scgl.json", {"single": 99, "multi": 20, "boolean": 148}, []),
        ("safety/一般企业安全管理员.xlsx", {"single": 110, "multi": 60, "boolean": 129}, []),
        (
            "electrician/低压电工_questions.json",
            {"single": 303, "boolean": 319},
            ["are empty"] * 6,
        ),
        ("electrician/choose.csv", {"single": 1083}, ["the answer is 复位"]),
        ("electrician/judge.csv", {"boolean": 399}, []),
        (
            "hvac/题库.xlsx",
            {"single": 542, "multi": 184, "boolean": 308},
            [f"Sheet2, row {row}," for row in (324, 352, 928, 1273, 1443)],
        ),
    ],
)
def test_real_banks(name, kinds, problems, real_data):
    dataset = read_path(real_data / "zh_industry" / name, skip_bad_rows=True)
    assert Counter(question.kind for question in dataset.questions) == kinds
    for problem, expected in zip(dataset.read_report.problems, problems, strict=True):
        assert expected in problem
