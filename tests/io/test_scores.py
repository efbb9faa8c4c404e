import json
import random
import subprocess
import sys

import numpy as np
import openpyxl
import pytest
from typer.testing import CliRunner

from dprime import roc
from dprime.cli.app import app
from dprime.errors import DprimeError
from dprime.io.columns import Columns
from dprime.io.score_tables import read_scores

CLEAN = "label,a\n0,0.5\n1,1.25\n0,-2\n1,3\n"
EXPECTED = {"a": ([0, 1, 0, 1], [0.5, 1.25, -2, 3])}


def contents(table):
    return {name: (each.labels.tolist(), each.scores.tolist()) for name, each in table.sets.items()}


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
    assert contents(table) == EXPECTED
    with pytest.raises(DprimeError, match=r"a.xlsx: line 9, column 'a': the value is missing"):
        read_scores(workbook(tmp_path / "a.xlsx", scores=[*rows, [None, 1]]))
    with pytest.raises(DprimeError, match=r"the sheets \['one', 'two'\] each have"):
        read_scores(workbook(tmp_path / "a.xlsx", one=rows, two=rows))
    (tmp_path / "a.xlsx").write_bytes((tmp_path / "a.xlsx").read_bytes()[:2000])
    with pytest.raises(DprimeError, match="truncated"):
        read_scores(tmp_path / "a.xlsx")


def read(tmp_path, text, *options, positive=None):
    (tmp_path / "scores.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_scores(tmp_path / "scores.csv", Columns.from_options(options, positive))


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
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Étude n° 1\r" + CLEAN.replace("\n", "\r")).encode("cp1252"),
        "# " + CLEAN.replace(",", " "),
        CLEAN.replace("0,-2", "label,a\n0,-2"),
        CLEAN.replace("0.5", "50%"),
        *(CLEAN.replace("label", name) for name in ("truth", "y_true", "Class", "Ground Truth")),
        *(
            CLEAN.replace("\n0,", f"\n{absent},").replace("\n1,", f"\n{present},")
            for absent, present in [("-1", "+1"), ("Benign", "Malignant"), ("signal-absent", "signal present")]
        ),
        "Unnamed: 0,label,a,age,fold,file,date\n"
        + "".join(f"{n},{row},7{n},{n % 2},00{n}.png,2024-03-0{n}\n" for n, row in enumerate(CLEAN.split()[1:], 1)),
        '"","a","Label"\n"1",0.5,0.0\n"2",1.25,1.0\n"3",−2,0.0\n"4",3e0,1.0',
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, text):
    assert contents(read(tmp_path, text)) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1.25", ""), "line 3, column 'a': the value is missing"),
        (CLEAN.replace("1.25", "NaN"), "line 3, column 'a': 'NaN' is not a number"),
        (CLEAN.replace("1.25", "1,25"), "line 3 has 3 cells"),
        (CLEAN[:-3], "line 5, column 'a': the value is missing"),
        (CLEAN.replace("\n1,3", "\n2,3"), "line 5, column 'label': the label '2'"),
        (CLEAN.replace("label", "Befund"), "no column 'label' among 'Befund', 'a'.*--column label=NAME"),
        ("label,a\n1,5\n2,6\n", "the labels '1' and '2'.*--positive"),
        ("label,a\n0,5\n1,6\n-1,7\n", "line 4.*the label '-1'"),
        ("class,target,a\n0,1,2\n", "is the label 'class' or 'target'"),
        ("label,a,b\n0,1,2\n1,2,\n", "line 3, column 'b': the value is missing"),
        ("case,label,model,score\n1,0,a,1\n2,1,a,2\n1,0,b,1\n3,1,b,2\n", "of which only 1 are the same"),
        ("label,net,score\n" + "".join(f"{n % 2},{'ab'[n // 10]},{n * n}\n" for n in range(20)), "treatment=net"),
        ("label,a,a\n0,1,2\n", "two columns are named 'a'"),
        ("label;a\n0;987\n1;1.234\n", "line 3.*decimals or for thousands"),
        ("label;a\n0;1.5\n1;2,5\n", "line 3.*one decimal mark"),
        ("label,a\n", "no rows"),
        ("label,id\n0,1\n", "no column of scores"),
        (bytes(range(256)), "not a table in text"),
        ("", "it is empty"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(DprimeError, match=f"scores.csv.*{message}"):
        read(tmp_path, text)


def test_what_is_left_out_is_noted(tmp_path):
    table = read(tmp_path, "case,label,a,remarks,age\n7,0,1,checked,50\n7,1,2,,50\n")
    assert (list(table.sets), table.sets["a"].clusters.tolist()) == (["a"], [0, 0])
    assert [note.partition(" ")[2][:13] for note in table.notes] == ["'case' has 1 ", "4 ('remarks')", "5 ('age') is "]


@pytest.mark.parametrize("name", ["case", "cluster", "patient_id", "Patient ID", "SubjectNo", "MRN", "exam"])
def test_every_name_for_a_patient_gives_clusters(tmp_path, name):
    rows = "".join(f"{n % 2},{n * n},{n // 4},{n}\n" for n in range(24))
    table = read(tmp_path, f"label,a,{name},counter\n{rows}")
    assert list(table.sets) == ["a"] and table.sets["a"].clusters.tolist() == [n // 4 for n in range(24)]


def test_the_user_can_say_which_column_is_which(tmp_path):
    text = "Befund,age,b,Tier\n2,50,1,x\n1,40,2,x\n2,70,3,y\n"
    table = read(tmp_path, text, "label=befund", "score=age", "patient=Tier", positive="2")
    assert contents(table) == {"age": ([1, 0, 1], [50, 40, 70])} and table.sets["age"].clusters.tolist() == [0, 0, 1]
    assert "column 3 ('b') is not read" in table.notes[-1]
    with pytest.raises(DprimeError, match="no column 'c' among 'Befund'"):
        read(tmp_path, text, "label=Befund", "score=c")


def test_a_column_named_like_a_role_may_hold_scores(tmp_path):
    table = read(tmp_path, "label,model,reader,volume\n0,0.1,1,2.5\n1,0.7,4,3.5\n0,0.2,2,1\n1,0.9,4,7\n")
    assert list(table.sets) == ["model", "reader", "volume"]


def test_long_and_wide_tables_give_the_same_tests_paired_only_by_their_cases(tmp_path):
    labels, (a, b) = np.arange(30) % 2, np.random.default_rng(0).normal(size=(2, 30)).round(2)
    a, b = a + labels, a + b

    def comparison(header, rows):
        (tmp_path / "s.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return json.loads(CliRunner().invoke(app, ["roc", str(tmp_path / "s.csv"), "--json"]).stdout)["comparisons"][0]

    long = [(f"c{n}", labels[n], "a", a[n]) for n in range(30)]
    long += [(f"c{n}", labels[n], "b", b[n]) for n in reversed(range(30))]
    wide = comparison("label,a,b", zip(labels, a, b, strict=True))
    assert comparison("case,label,method,score", long) == pytest.approx(wide) and wide["paired"]
    apart = comparison("label,method,score", [row[1:] for row in long])
    gaps = [(label, score, "") if name == "a" else (label, "NA", score) for _, label, name, score in long]
    assert comparison("label,a,b", gaps) == pytest.approx(apart) and not apart["paired"]
    first, second = roc(labels, a), roc(labels, b)
    assert apart["z"] == pytest.approx((first.auc - second.auc) / (first.variance + second.variance) ** 0.5)


def test_a_p_too_small_for_a_float_is_a_bound(tmp_path):
    noise = np.random.default_rng(0).normal(size=(4000, 2))
    read(tmp_path, "label,a,b\n" + "".join(f"{n % 2},{a + 4 * (n % 2)},{b}\n" for n, (a, b) in enumerate(noise)))
    assert "< 1e-300" in CliRunner().invoke(app, ["roc", str(tmp_path / "scores.csv")]).stdout


def test_damaged_tables_give_a_table_or_a_message(tmp_path):
    chance, outcomes = random.Random(0), set()
    for _ in range(300):
        text = list(CLEAN)
        for _ in range(chance.randint(1, 3)):
            text[chance.randrange(len(text))] = chance.choice(
                ['"', ",", ";", "\n", "\r", "", " ", "\0", "1", "e", "\t"]
            )
        try:
            table = read(tmp_path, "".join(text))
            outcomes.add(all(len(each.scores) == len(each.labels) for each in table.sets.values()))
        except DprimeError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_names_stay_text_in_the_printed_table(tmp_path):
    read(tmp_path, CLEAN.replace(",a", ",[bold]a:smile:[/x]"))
    assert "[bold]a:smile:[/x]" in CliRunner().invoke(app, ["roc", str(tmp_path / "scores.csv")]).stdout


def test_the_command_imports_no_torch_and_fails_in_one_line(tmp_path):
    read(tmp_path, "label,a\n1,1\n1,2\n")
    command = [sys.executable, "-X", "importtime", "-c", "from dprime.cli.app import main; main()", "roc", "scores.csv"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (message,) = [line for line in result.stderr.splitlines() if not line.startswith("import time")]
    assert result.returncode == 1 and message.startswith("Error: scores.csv") and "0 absent and 2 present" in message
    assert "numpy" in result.stderr and "torch" not in result.stderr
