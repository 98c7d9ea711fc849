import csv
import io
import json
from contextlib import suppress
from pathlib import Path

import pytest
import tiny
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from triax import TriaxError
from triax.readers.bank import read_bank

HEADER = "question,A,B,C,D,answer\n"
CLEAN = (
    "question,A,B,C,D,answer,sector\n"
    "变压器的作用是什么？,改变电压,改变频率,储存电能,产生电能,A,电力\n"
    "下列哪种气体有臭鸡蛋气味？,甲烷,硫化氢,氮气,,B,安全\n"
)
any_file = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def read(content, suffix=".csv", encoding="utf-8"):
    path = Path(f"bank{suffix}")
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return read_bank(path.name, path).questions


def read_json(*rows):
    return read("\n".join(map(json.dumps, rows)), ".jsonl")


def test_the_plain_csv():
    first, second = read(CLEAN)
    assert (first.id, first.kind, first.gold, first.language) == ("1", "single", "A", "zh")
    assert (second.id, second.choices) == ("2", ("甲烷", "硫化氢", "氮气"))
    assert second.tags == {"sector": "安全"}


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "gb18030"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";"), "utf-8"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        (CLEAN.replace(",", ", "), "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("\n", ",,\n\n,,,,,,\n"), "utf-8"),
        ('"Exam, 2nd year",,,\n\n' + CLEAN, "utf-8"),
        (CLEAN.replace("A,B,C,D,answer,sector", "a,b,c,d, ANSWER ,Sector"), "utf-8"),
        (CLEAN.replace(",A,电", ",ａ,电").replace(",B,安", ",(b),安"), "utf-8"),
        (CLEAN.replace(",A,电", ",改变电压,电").replace(",B,安", ",硫化氢,安"), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(content, encoding):
    assert read(content, encoding=encoding) == read(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("option", ["25 °C", "3 m²", "5 µF", "café", "“x”", "± 2"])
def test_one_symbol_in_an_english_file_survives(option, encoding):
    content = tiny.EXAMPLE.read_text("utf-8").replace("5 V", option)
    assert read(content, encoding=encoding)[0].choices[0] == option


@pytest.mark.parametrize("option", ["ΔH = ΔU + PΔV", "10 Ω", "25 °C", "aaa压"])
def test_utf_8_is_never_taken_for_another_encoding(option):
    assert read(f"{HEADER}Which?,{option},b,c,d,A\n")[0].choices[0] == option


@pytest.mark.parametrize(("option", "encoding"), [("25 °C", "cp1252"), ("變壓器", "big5")])
def test_a_guessed_encoding_is_named_and_can_be_overruled(option, encoding, cli):
    Path("short.csv").write_text(f"{HEADER}Which?,{option},b,c,d,A\n", encoding=encoding)
    assert "use --encoding" in cli("preview", "short.csv").stderr
    told = cli("preview", "short.csv", "--encoding", encoding.upper())
    assert (f"A. {option}" in told.stdout, told.stderr) == (True, "")
    assert "not text in utf-8" in cli("preview", "short.csv", "--encoding", "utf-8", code=2).stderr


def test_text_stays_as_typed():
    assert read(HEADER + "q,None,NA,007,1.10,A\n")[0].choices == ("None", "NA", "007", "1.10")
    line = '{"id": 7, "question": "q", "choices": [1.10, "null", 2], "answer": "a", "year": 2020}'
    [question] = read(line, ".jsonl")
    assert (question.id, question.choices) == ("7", ("1.10", "null", "2"))
    assert question.tags == {"year": "2020"}


def test_kind_context_and_language_in_json_lines():
    first, second, third = read_json(
        {"question": "Water is wet.", "answer": True, "context": "A passage."},
        {"question": "x", "kind": "boolean", "choices": ["True", "False"], "answer": "B"},
        {"question": "x", "answer": "错", "language": "zh-CN", "context": "A passage."},
    )
    assert [(q.kind, q.gold) for q in (first, second, third)] == [
        ("boolean", True),
        ("boolean", False),
        ("boolean", False),
    ]
    assert (first.language, third.language) == ("en", "zh")
    assert first.cluster == third.cluster != second.cluster


def test_a_letter_that_is_also_an_options_text():
    blood = HEADER + "Which blood group?,O,A,B,AB,A\n"
    assert read(blood + "q,w,x,y,z,C\n")[0].gold == "A"
    with pytest.raises(TriaxError, match=r"row 2: .* also the text of option B"):
        read(blood + "q,w,x,y,z,y\n")


def test_a_number_is_an_options_text_only_where_it_cannot_be_a_position():
    unclear = HEADER + "1 + 1?,1,2,3,4,2\n"
    with pytest.raises(TriaxError, match="from 0 or from 1"):
        read(unclear)
    assert [q.gold for q in read(unclear + "9 + 9?,16,17,18,19,18\n")] == ["B", "C"]


def test_every_bad_row_is_listed_as_a_spreadsheet_numbers_it():
    content = (
        f"Title\n\nid,{HEADER}"
        '1,"two\nlines",a,b,c,d,A\n'
        "2,q,a,b,c,d,F\n"
        "\n"
        "3,q,a,,c,d,A\n"
        "4,,a,b,c,d,A\n"
        "5,q,a,b,c,d,\n"
        "6,q, with a comma,a,b,c,d,A\n"
        "1,q,a,b,c,d,A\n"
        "8,q,x,x,y,z,x\n"
    )
    with pytest.raises(TriaxError) as caught:
        read(content)
    heading, *lines = str(caught.value).splitlines()
    assert "7 of 8 rows" in heading
    expected = [
        "row 5: the answer is 'F', but the options are A-D",
        "row 7: option B is empty",
        "row 8: it has no question",
        "row 9: it has no answer",
        "row 10: it has more cells",
        "row 11: its id '1' is also that of row 4",
        "row 12: the answer is the text of A and B",
    ]
    for line, start in zip(lines, expected, strict=True):
        assert line.strip().startswith(start)


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        ("", ".csv", "holds no questions"),
        (HEADER, ".csv", "holds no questions"),
        ("q,a,b,c,d,A\n", ".csv", "no header"),
        ("question,A,a,answer\nq,x,y,A", ".csv", "two columns named"),
        ("question,A,B,D,answer\nq,x,y,z,A", ".csv", "option D but no C"),
        (HEADER + 'q,a,b,c,d,A\n"q,a,b,c,d,A\nq,a,b,c,d,A', ".csv", "row 3: .* quotation mark"),
        (HEADER + "q" * 200_000 + ",a,b,c,d,A", ".csv", "131,072 characters"),
        (CLEAN, ".xlsx", "Save the questions as CSV"),
        ('[{"question": "q"}]', ".jsonl", "JSON list"),
        ('\n{"question": "q",}', ".jsonl", "line 2: it is not JSON"),
        ("7", ".jsonl", "not a JSON object"),
        ('{"answer": "A", "Answer": "B"}', ".jsonl", "two fields"),
        ('{"question": "\\ud800"}', ".jsonl", "half a character"),
        ('{"a":' + "[" * 30 + "]" * 30 + "}", ".jsonl", "nested more than 20"),
        ('{"a":' + "[" * 100_000, ".jsonl", "nested more than 20"),
        ('{"question": "q", "choices": ["a", "b"], "answer": 1}', ".jsonl", "from 0 or from 1"),
        ('{"question": "q", "kind": "open", "answer": "x"}', ".jsonl", "its kind is 'open'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(content, suffix, message):
    with pytest.raises(TriaxError, match=message):
        read(content, suffix)


def test_a_file_over_the_limit_is_refused_unread():
    with Path("big.csv").open("wb") as file:
        file.truncate(201_000_000)
    with pytest.raises(TriaxError, match="limit of 200 MB"):
        read_bank("big.csv", Path("big.csv"))


cells = st.text('ab 电压,;"\n\t|', min_size=1).map(str.strip).filter(bool)


@any_file
@given(
    st.lists(st.tuples(cells, cells, cells, st.sampled_from("AB")), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_cells_come_back_as_they_were_written(rows, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(
        [("question", "A", "B", "answer"), *rows]
    )
    assert [(q.text, *q.choices, q.gold) for q in read(text.getvalue())] == rows


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "A", "x", "true", "boolean"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)
names = st.sampled_from(["id", "question", "choices", "answer", "kind", "language", "A", "B", "x"])


@any_file
@given(st.binary(), st.dictionaries(names, values))
def test_no_input_gives_anything_but_questions_or_a_clear_error(junk, row):
    for content, suffix in [
        (junk, ".csv"),
        (HEADER.encode() + junk, ".csv"),
        (junk, ".jsonl"),
        (json.dumps({"question": "q", "answer": "A"} | row), ".jsonl"),
    ]:
        with suppress(TriaxError):
            assert all(question.text for question in read(content, suffix))
