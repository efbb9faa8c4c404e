import random
import subprocess
import sys

import openpyxl
import pytest
from typer.testing import CliRunner

from dprime.cli import app
from dprime.errors import DprimeError
from dprime.readers.scores import read_scores

CLEAN = "label,a\n0,0.5\n1,1.25\n0,-2\n1,3\n"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_reads_as_the_clean_table_or_names_its_fault(tmp_path):
    rows = [["Label"], [], [None, "Label", "a"], [None, False, 0.5], [], [None, 1, "1.25"], [None, 0, -2], [None, 1, 3]]
    table = read_scores(workbook(tmp_path / "a.xlsx", notes=[["Round 1"]], scores=rows))
    assert (table.labels.tolist(), table.scores["a"].tolist()) == ([0, 1, 0, 1], [0.5, 1.25, -2, 3])
    with pytest.raises(DprimeError, match=r"a.xlsx: line 9, column 'a': the value is missing"):
        read_scores(workbook(tmp_path / "a.xlsx", scores=[*rows, [None, 1]]))
    with pytest.raises(DprimeError, match=r"the sheets \['one', 'two'\] each have"):
        read_scores(workbook(tmp_path / "a.xlsx", one=rows, two=rows))
    (tmp_path / "a.xlsx").write_bytes((tmp_path / "a.xlsx").read_bytes()[:2000])
    with pytest.raises(DprimeError, match="truncated"):
        read_scores(tmp_path / "a.xlsx")


def read(tmp_path, text):
    (tmp_path / "scores.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_scores(tmp_path / "scores.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("label", "LABEL"),
        CLEAN.replace(",", " , ").replace("\n", "\n\n,\n"),
        CLEAN.replace("\n0,", "\nFALSE,").replace("\n1,", "\nPresent,"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n0,", "\n0.000e+00,").replace("\n1,", "\n1E+00,"),
        "Reader study, first round\n\n" + CLEAN,
        '"","a","Label"\n"1",0.5,0.0\n"2",1.25,1.0\n"3",−2,0.0\n"4",3e0,1.0',
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, text):
    table = read(tmp_path, text)
    assert table.labels.tolist() == [0, 1, 0, 1]
    assert {name: scores.tolist() for name, scores in table.scores.items()} == {"a": [0.5, 1.25, -2, 3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1.25", ""), "line 3, column 'a': the value is missing"),
        (CLEAN.replace("1.25", "NaN"), "line 3, column 'a': 'NaN' is not a number"),
        (CLEAN.replace("1.25", "1,25"), "line 3 has 3 cells"),
        (CLEAN[:-3], "line 5 has 1 cells"),
        (CLEAN.replace("\n1,3", "\n2,3"), "line 5: the label '2'"),
        (CLEAN.replace("label", "truth"), "no header has a column 'label'"),
        ("label,a,a\n0,1,2\n", "two columns are named 'a'"),
        ("label;a\n0;987\n1;1.234\n", "line 3.*decimals or for thousands"),
        ("label;a\n0;1.5\n1;2,5\n", "line 3.*one decimal mark"),
        ("label,a\n", "no rows"),
        ("label,id\n0,1\n", "no column of scores"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(DprimeError, match=f"scores.csv.*{message}"):
        read(tmp_path, text)


def test_what_is_left_out_is_noted(tmp_path):
    table = read(tmp_path, "case,label,a,remarks\n7,0,1,checked\n7,1,2,\n")
    assert (list(table.scores), table.cases) == (["a"], ["7", "7"])
    assert "column 1 ('case')" in table.notes[0] and "column 4 ('remarks')" in table.notes[1]


def test_damaged_tables_give_a_table_or_a_message(tmp_path):
    chance, outcomes = random.Random(0), set()
    for _ in range(500):
        text = list(CLEAN)
        for _ in range(chance.randint(1, 3)):
            text[chance.randrange(len(text))] = chance.choice(
                ['"', ",", ";", "\n", "\r", "", " ", "\0", "1", "e", "\t"]
            )
        try:
            table = read(tmp_path, "".join(text))
            outcomes.add(all(len(scores) == len(table.labels) for scores in table.scores.values()))
        except DprimeError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_names_stay_text_in_the_printed_table(tmp_path):
    read(tmp_path, CLEAN.replace(",a", ",[bold]a:smile:[/x]"))
    assert "[bold]a:smile:[/x]" in CliRunner().invoke(app, ["roc", str(tmp_path / "scores.csv")]).stdout


def test_the_command_imports_no_torch_and_fails_in_one_line(tmp_path):
    read(tmp_path, "label,a\n1,1\n1,2\n")
    command = [sys.executable, "-X", "importtime", "-c", "from dprime.cli import main; main()", "roc", "scores.csv"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (message,) = [line for line in result.stderr.splitlines() if not line.startswith("import time")]
    assert result.returncode == 1 and message.startswith("Error: scores.csv") and "0 absent and 2 present" in message
    assert "numpy" in result.stderr and "torch" not in result.stderr
