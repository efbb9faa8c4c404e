import math

from dprime.io.result_tables import write_table
from dprime.report.figures.source import Source


def test_a_column_with_an_undefined_change_is_still_read_as_numbers(tmp_path):
    """As the relative change in d' is, for an observer at chance. A version named `null` stays a name."""
    write_table(tmp_path / "comparisons.csv", [{"first": "null", "change": value} for value in (0.5, math.nan)])
    table = Source({"rows": []}, [tmp_path]).table("comparisons")
    assert table["change"].fillna(0).tolist() == [0.5, 0] and table["first"].tolist() == ["null"] * 2
