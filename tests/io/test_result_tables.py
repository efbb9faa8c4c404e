import csv

from dprime.io.result_tables import TABLES, merge_tables, read_table, write_table


def test_a_table_that_a_study_did_not_write_counts_as_empty(tmp_path):
    for study, table in (("one", "detection"), ("two", "search")):
        (tmp_path / study).mkdir()
        write_table(tmp_path / study / f"{table}.csv", [{"study": study, "auc": 0.75}])
    merge_tables([tmp_path / "one", tmp_path / "two"], tmp_path)
    filled = {name: rows for name in TABLES if (rows := read_table(tmp_path, name))}
    assert filled == {"detection": [{"study": "one", "auc": "0.75"}], "search": [{"study": "two", "auc": "0.75"}]}


def test_text_like_a_formula_stays_text_and_numbers_stay_numbers(tmp_path):
    formulas, others = ["=1+1", "@SUM(A1)", "-2+3", "+x", " =1"], ["-0.5", "-1e-05", "-inf", "'quoted", 'a,"b"\nc']
    write_table(tmp_path / "t.csv", [{"study": text} for text in formulas + others])
    with (tmp_path / "t.csv").open(newline="") as file:
        assert [row[0] for row in csv.reader(file)][1:] == [f"'{text}" for text in formulas] + others
    assert [row["study"] for row in read_table(tmp_path, "t")] == formulas + others
