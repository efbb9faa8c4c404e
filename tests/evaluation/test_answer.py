"""The sentences and the small table, for results of every kind."""

import random
import re
from itertools import product

import pytest

from dprime.evaluation.answer import answer, as_text
from dprime.evaluation.condition_words import condition_in_words, conditions_in_words
from dprime.evaluation.small_table import MOST_LINES, verdict_table

CHANGES = {"better": 0.2, "worse": -0.2, "equivalent": 0.01, "undecided": 0.03}


def tables(verdicts, variables=("signal_length",), **more):
    """`verdicts` has the verdict on the version `mine` at each value of the variables."""
    detection, comparisons = [], []
    for values, verdict in verdicts.items():
        shared = {"observer": "cho", "recommended": True, "learned": True} | dict(zip(variables, values, strict=True))
        change = CHANGES[verdict]
        for images, dprime in (("lr", 1), ("mine", 1 + change)):
            ends = {"dprime": dprime, "dprime_low": dprime - 0.1, "dprime_high": dprime + 0.1}
            detection.append(shared | {"images": images} | ends)
        ends = {"dprime_change": change, "dprime_change_low": change - 0.02, "dprime_change_high": change + 0.02}
        names = {"first": "mine", "second": "lr", "verdict": verdict, "level": 0.95, "difference": change / 4}
        comparisons.append(shared | names | ends | more)
    return as_text(detection), as_text(comparisons), variables


@pytest.mark.parametrize(
    ("verdict", "more", "expected"),
    [
        ("better", {}, "mine helps detection. Detectability d′ changes by +20.0% (95% interval +18.0% to +22.0%)."),
        ("worse", {}, "mine hurts detection. Detectability d′ changes by −20.0% (95% interval −22.0% to −18.0%)."),
        ("equivalent", {}, "mine neither helps nor hurts detection. Detectability d′ changes by +1.0% (95% interval"),
        ("undecided", {"cases_needed_in_all": 9000, "cases_in_all": 400}, "About 9,000 test images would decide it"),
        ("undecided", {"learned": False}, "has not learned"),
        ("undecided", {"saturated": True}, "try a fainter one"),
        ("worse", {"dprime_change_high": float("inf")}, "The AUC changes by −0.050."),
    ],
)
def test_one_condition(verdict, more, expected):
    (paragraph,) = answer(*tables({(7,): verdict}, **more), 0.05)
    assert expected in paragraph and ("cannot tell" in paragraph) == (verdict == "undecided")


def test_a_signal_that_nobody_can_detect_is_called_too_faint():
    detection, comparisons, variables = tables({(7,): "equivalent"})
    assert "stronger signal" not in answer(detection, comparisons, variables, 0.05)[0]
    assert "stronger signal" in answer([row | {"dprime": "0.05"} for row in detection], comparisons, variables, 0.05)[0]


def test_each_verdict_names_its_conditions():
    verdicts = {(5,): "undecided", (6,): "equivalent", (7,): "worse", (8,): "equivalent", (9,): "better"}
    assert answer(*tables(verdicts), 0.05) == [
        "Compared with the unrestored images (LR), mine hurts detection at signal length 7. "
        "It helps detection at signal length 9. It neither helps nor hurts detection at signal length 6 or 8. "
        "These cases cannot tell either way at signal length 5. "
        "Over the conditions, detectability d′ changes by −20.0% to +20.0%."
    ]


def test_the_words_pick_out_exactly_the_chosen_conditions():
    """Any subset of a grid is read back from its words."""
    draws, inserts, doses = random.Random(0), ["3", "5", "7"], ["25", "50", "100"]
    grid = [{"insert": insert, "dose": dose} for insert, dose in product(inserts, doses)]
    for _ in range(300):
        chosen = [row for row in grid if draws.random() < 0.6] or grid[:1]
        read = set()
        for phrase in re.split("(?=for the)", conditions_in_words(chosen, grid, ["insert", "dose"])):
            sizes, _, levels = phrase.partition("at dose")
            if phrase:
                sizes = [] if "all 9" in phrase else re.findall(r"\d+", sizes)
                read |= {*product(sizes or inserts, re.findall(r"\d+", levels) or doses)}
        assert read == {tuple(row.values()) for row in chosen}


def test_the_table_has_the_reference_and_the_ceiling_beside_the_verdict():
    detection, comparisons, variables = tables({(7,): "worse"})
    for row in detection:
        row |= {"ceiling": "exact", "ceiling_dprime": "1.5"}
    detection.append(detection[0] | {"images": "hr", "dprime": "2", "dprime_low": "1.9", "dprime_high": "inf"})
    assert verdict_table(detection, comparisons, variables).groups == {
        "At signal length 7": [
            ["Ideal observer", "1.50", "", "ceiling"],
            ["HR", "at least 1.90", "", ""],
            ["LR", "1.00 (0.90 to 1.10)", "", "baseline"],
            ["mine", "0.80 (0.70 to 0.90)", "−20.0% (−22.0% to −18.0%)", "worse"],
        ]
    }


def test_a_large_study_shows_some_conditions_whatever_their_results():
    shown = []
    for verdict in ("better", "worse"):
        table = verdict_table(*tables({(n,): verdict if n % 3 else "equivalent" for n in range(30)}))
        assert sum(map(len, table.groups.values())) == MOST_LINES and "8 of the 30 conditions" in table.caption
        shown.append(list(table.groups))
    assert shown[0] == shown[1] and shown[0][-1] == "At signal length 29"


def test_a_condition_of_two_variables_reads_as_one_phrase():
    row = {"blocks": "2", "training_images": "5000", "dose": "25"}
    assert condition_in_words(row, ["blocks", "training_images"]) == "with 2 residual blocks and 5,000 training images"
    assert condition_in_words(row, ["blocks", "dose"]) == "with 2 residual blocks at dose 25"
