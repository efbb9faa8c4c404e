"""A study's findings, where its conditions are of several kinds."""

from collections import defaultdict

from dprime.evaluation.answer import as_text
from dprime.report.findings import findings, overall_answer

VARIABLES = ["dose", "trained_on"]


def study(**more):
    """At both doses, `mine` hurts an observer that is trained on it, and helps one that is trained on hr images."""
    detection, comparisons = [], []
    for dose in (25, 50):
        for trained_on, verdict, change in (("own", "worse", -0.2), ("hr", "better", 0.3)):
            shared = {"observer": "cho", "recommended": True, "dose": dose, "trained_on": trained_on}
            detection += [shared | {"images": name, "dprime": d} for name, d in (("lr", 1.0), ("mine", 1 + change))]
            ends = {"dprime_change": change, "dprime_change_low": change - 0.1, "dprime_change_high": change + 0.1}
            comparisons.append(shared | ends | {"first": "mine", "second": "lr", "verdict": verdict, "level": 0.95})
    tables = {"detection": detection, "comparisons": comparisons} | more
    return findings(defaultdict(list, {name: as_text(rows) for name, rows in tables.items()}), VARIABLES, 0.05)


def test_observers_trained_on_hr_images_are_second_opinions():
    found = study()
    assert "mine hurts detection at dose 25 and 50." in found.answer[0] and "helps" not in found.answer[0]
    assert {dose: lines[1][-1] for dose, lines in found.table.groups.items()} == {
        "At dose 25": "worse",
        "At dose 50": "worse",
    }
    assert "mine helps detection" in dict(found.further)["A second opinion: Gabor CHO, trained on HR images"][0]


def test_only_the_findings_that_tell_of_people_are_marked_as_readers():
    shared = {"first": "mine", "second": "lr", "verdict": "better", "level": 0.95, "dprime_change": 0.3}
    shared |= {"dprime_change_low": 0.2, "dprime_change_high": 0.4}
    observers = [{"observer": "cho", "recommended": True}, {"observer": "npw"}, {"observer": "humans", "n_readers": 3}]
    detection = [each | {"images": name, "dprime": 1.0} for each in observers for name in ("lr", "mine")]
    found = study(detection=detection, comparisons=[shared | each for each in observers])
    assert list(dict(found.further)) == ["A second opinion: NPW", "A second opinion: Humans"]
    assert found.of_readers == found.further[1:]


def test_the_answer_of_several_studies_counts_their_verdicts_and_says_where_to_look():
    assert overall_answer({"One": study(), "Two": study()}) == (
        "Of 4 comparisons with unrestored images, restoration helps detection in 0, hurts it in 4 and does neither "
        "in 0. The losses are under “One” and “Two”."
    )


def test_a_note_of_some_conditions_names_them():
    notes = [(25, "It is slow."), (50, "It is slow."), (50, "It has not learned.")]
    found = study(notes=[{"images": "mine", "dose": dose, "note": note} for dose, note in notes])
    assert found.notes == [("About mine", ["It is slow.", "At dose 50: It has not learned."])]
