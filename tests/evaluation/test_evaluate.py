import numpy as np
import pytest
from scipy import ndimage, stats

from dprime.errors import DprimeError
from dprime.evaluation.api import evaluate
from dprime.evaluation.frequencies import frequency_rows
from dprime.evaluation.regions import Region, Window
from dprime.evaluation.survey import survey
from dprime.evaluation.versions import ImageVersion
from dprime.io.image_files import stack_of

Y, X = np.mgrid[-8:8, -8:8]
SPOT = 0.5 * np.exp(-(X**2 + Y**2) / 8)  # its d' in unit white noise is its norm, 1.77
BLUR = ndimage.gaussian_filter(np.eye(256).reshape(-1, 16, 16), (0, 2, 2)).reshape(256, 256)


def sets(cases, seed=0, signal=SPOT, lumps=0):
    rough, white = np.random.default_rng(seed).normal(size=(2, 2, cases, *signal.shape))
    if lumps:
        white += lumps * (rough.reshape(2, cases, -1) @ BLUR).reshape(white.shape)
    return white[0], white[1] + signal


def only(*images, **options):
    (row,) = evaluate(*images, **options).detection
    return row


def width(row):
    return row["auc_high"] - row["auc_low"]


def test_npw_is_the_mann_whitney_statistic_of_the_matched_filter():
    absent, present = sets(40)
    expected = stats.mannwhitneyu((present * SPOT).sum((1, 2)), (absent[:30] * SPOT).sum((1, 2))).statistic / 1200
    row = only(absent[:30], present, signal=SPOT, observers="npw")
    assert (row["auc"], row["n_absent"], row["n_present"]) == (pytest.approx(expected), 30, 40)


@pytest.mark.parametrize(
    ("observer", "learn", "noise"),
    [
        ("npw", False, 0),
        ("npw", True, 0),
        ("npw {internal_noise: 3}", False, 3),
        ("lg_cho", False, 0),
        ("lg_cho", True, 0),
        ("dog_cho", True, 0),
    ],
)
def test_observers_reach_their_closed_form_dprime(observer, learn, noise):
    signal, covariance = 1.5 * SPOT.ravel(), 36 * BLUR.T @ BLUR + np.eye(256)
    npw = signal @ signal / np.sqrt(signal @ covariance @ signal * (1 + noise))
    ideal = np.sqrt(signal @ np.linalg.solve(covariance, signal))  # radial channels lose little of it here
    assert ideal > 1.2 * npw
    row = only(*sets(6000, signal=1.5 * SPOT, lumps=6), signal=SPOT, learn_signal=learn, observers=observer)
    assert row["dprime"] == pytest.approx(npw if "npw" in observer else ideal, abs=0.07)


@pytest.mark.parametrize("observer", ["npw", "npwe", "dog_cho"])
def test_an_observer_learns_nothing_from_noise(observer):
    """Were any test case trained on, 12 cases would be told apart nearly always."""
    rows = [only(*sets(12, seed, 0 * SPOT), observers=observer) for seed in range(25)]
    assert np.mean([row["auc"] for row in rows]) == pytest.approx(0.5, abs=0.09)
    assert sum(row["auc_low"] < 0.5 < row["auc_high"] for row in rows) >= 22


def test_regions_of_one_patient_stay_together():
    """Each patient has a background of its own and one class, which an observer could learn by heart."""
    ids, aucs = np.random.default_rng(0).permuted(np.arange(20).repeat(8).reshape(2, 80), axis=1), []
    for seed in range(8):
        patients, noise = np.concatenate(sets(10, seed, 0 * SPOT))[ids], np.array(sets(80, seed + 99, 0 * SPOT))
        aucs.append([only(*patients + noise, observers="npw", cases=cases)["auc"] for cases in (None, ids)])
    assert np.mean(aucs, 0) == pytest.approx([1, 0.5], abs=0.12)


def test_a_table_of_cases_gives_clusters(tmp_path):
    patients = np.random.default_rng(0).permutation(50) % 10  # in no order, so that neighbours do not give them away
    absent, present = (each[patients] + 0.01 * other for each, other in zip(sets(10), sets(50, 1), strict=True))
    rows = (f"{label};P{label}{patient}" for patient in patients for label in ("present", "absent"))
    (tmp_path / "cases.csv").write_text("Label;Patient\n" + "\n".join(rows))
    naive, clustered = (
        only(absent, present, signal=SPOT, observers="npw", cases=cases) for cases in (None, tmp_path / "cases.csv")
    )
    assert clustered["auc"] == naive["auc"] and width(clustered) > 1.6 * width(naive)


def test_copies_of_an_image_count_as_one_case():
    once = sets(12, signal=0 * SPOT)
    row = only(*(np.tile(each, (10, 1, 1)) for each in once), observers="npw")
    assert row["auc_low"] < 0.5 and "216 images" in row["note"]


def test_regions_are_cut_about_their_centres():
    absent, present = np.random.default_rng(0).normal(size=(2, 30, 40, 50))
    present[:, 2:18, 22:38] += SPOT
    present[:, 20:36, 5:21] += SPOT
    scores = [
        np.concatenate([(each[:, 2:18, 22:38] * SPOT).sum((1, 2)), (each[:, 20:36, 5:21] * SPOT).sum((1, 2))])
        for each in (present, absent)
    ]
    phantom = np.full((40, 50), 1000.0)
    phantom[2:18, 22:38] += SPOT
    phantom[20:36, 5:21] += SPOT
    for signal, tolerance in ((SPOT, 1e-9), (phantom, 2e-3)):
        row = only(absent, present, signal=signal, centres=[(10, 30), (28, 13)], size=16, observers="npw")
        assert row["auc"] == pytest.approx(stats.mannwhitneyu(*scores).statistic / 3600, abs=tolerance)


def test_a_disc_lies_between_pixels_and_may_be_dark():
    absent, present = sets(5)
    version = ImageVersion("a", [stack_of(absent, ""), stack_of(present, "")])
    disc = Window(Region(centres=[(7.5, 6.0)], size=12, disc=7, contrast=-2), version, version).view.signal
    assert disc.sum() == pytest.approx(-2 * np.pi * 3.5**2, rel=0.02)
    assert ndimage.center_of_mass(disc) == pytest.approx((5.5, 6))


@pytest.mark.parametrize("known", [{"signal": np.roll(SPOT, (1, -1), (0, 1))}, {"disc": 5}])
def test_a_version_on_finer_pixels_and_another_scale_is_the_same(known):
    coarse = sets(60, signal=np.roll(SPOT, (1, -1), (0, 1)))
    fine = [(each.repeat(2, 1).repeat(2, 2) - 1000) * 4 for each in coarse]
    versions = [{"coarse": a, "fine": b} for a, b in zip(coarse, fine, strict=True)]
    options = known | {"centres": [(9, 7)], "size": 11, "observers": ["npw", "lg_cho", "npwe"]}
    with pytest.raises(DprimeError, match="give each one's pixel size"):
        evaluate(*versions, **options)
    options["pixel"] = {"coarse": 1, "fine": 0.5}
    with pytest.raises(DprimeError, match=r"grey levels of fine \(mean -4000"):
        evaluate(*versions, **options)
    result = evaluate(*versions, **options, slope={"fine": 0.25}, offset={"fine": 1000})
    assert [row["difference"] for row in result.comparisons] == pytest.approx([0, 0, 0], abs=0.015)
    assert result.detection[0]["auc"] > 0.8


def test_tests_are_paired_only_if_the_user_says_so():
    clean, extra = sets(300), sets(300, 1, 0 * SPOT)
    versions = [{"clean": a, "noisy": a + 0.6 * b} for a, b in zip(clean, extra, strict=True)]
    unpaired, paired = (evaluate(*versions, signal=SPOT, paired=each) for each in (False, True))
    for apart, together in zip(unpaired.comparisons, paired.comparisons, strict=True):
        assert apart["difference"] == together["difference"] and abs(together["z"]) > 1.5 * abs(apart["z"])
        assert together["verdict"] == "worse"
    assert "the unpaired DeLong" in unpaired.methods and "the paired DeLong" in paired.methods
    versions[0]["noisy"] = versions[0]["noisy"][1:]
    with pytest.raises(DprimeError, match=r"noisy has \(299, 300\)"):
        evaluate(*versions, signal=SPOT, paired=True)


def test_a_users_observer_gives_scores_or_channels(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def match(images, signal, sign=1):\n    return sign * (images * signal).sum((1, 2))\n"
        "def rows(images):\n    return images[:, 6:11, 6:11].sum(2) * [1, -1, 1, -1, 1]\n"
    )
    match, rows = (f"{tmp_path}/mine.py:{name}" for name in ("match", "rows"))
    result = evaluate(*sets(500), signal=SPOT, observers=["npw", match, match + " {options: {sign: -1}}", rows])
    npw, same, flipped, channels = (row["auc"] for row in result.detection)
    assert same == pytest.approx(npw) == 1 - flipped
    assert channels == pytest.approx(stats.norm.cdf(np.linalg.norm(SPOT[6:11, 6:11].sum(1)) / 10**0.5), abs=0.03)


ABSENT, PRESENT = sets(12)


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        (
            (ABSENT, PRESENT),
            {"observers": "cho"},
            r"cho needs \d+ independent cases a class.*12 and 12 images.*up to 12 channels",
        ),
        ((ABSENT[:4], PRESENT), {"observers": "npw"}, "needs 5 independent cases a class.*with a known signal"),
        ((ABSENT, PRESENT), {"cases": [[1, 2] * 6] * 2}, "as few as 2 distinct cases"),
        ((ABSENT[:1], PRESENT), {"disc": 4}, "needs 2 cases of each class"),
        ((ABSENT, PRESENT[:, 1:]), {}, r"\(16, 16\), but images \(present\) has \(15, 16\)"),
        ((ABSENT, ABSENT), {}, "the same images"),
        ((np.zeros_like(ABSENT), PRESENT), {}, "no noise"),
        ((ABSENT, 255 * PRESENT), {}, "Both classes must be on one scale"),
        ((ABSENT, PRESENT), {"centres": [(2, 8)], "size": 8}, "about row 2, column 8 leaves"),
        ((ABSENT, PRESENT), {"centres": [(2, 8), (3, 3)]}, "^several centres need a size"),
        ((ABSENT, PRESENT), {"signal": SPOT[1:]}, "one image of"),
        ((ABSENT, PRESENT), {"signal": 0 * SPOT}, "no signal"),
        ((ABSENT, PRESENT), {"disc": float("nan")}, "'disc' cannot be nan"),
        ((ABSENT, PRESENT), {"cases": [[1, 2], [3]]}, "2 and 1 case ids"),
        ((ABSENT, PRESENT), {"offset": {"other": 1}}, "offset names the versions"),
        ((ABSENT, PRESENT), {"observers": "lg_ch"}, "nearest valid value is 'lg_cho'"),
        ((ABSENT, PRESENT), {"observers": "lg_cho {chanels: 3}"}, "nearest valid one is 'channels'"),
        ((ABSENT, PRESENT), {"observers": [np.sum]}, r"gave the shape \(\)"),
    ],
)
def test_bad_input_is_named(images, options, message):
    with pytest.raises(DprimeError, match=message):
        evaluate(*images, **options)


def test_the_spectrum_and_the_transfer_are_those_of_the_blur():
    signal = np.zeros((32, 32))
    signal[16, 16] = 40
    blurred = [ndimage.gaussian_filter(3 * each, (0, 1, 1), mode="wrap") for each in sets(400, signal=signal / 3)]
    version = ImageVersion("a", [stack_of(each, "") for each in blurred])
    window = Window(Region(signal=stack_of(signal[None], "")), version, version)
    rows = list(frequency_rows(window, survey(window, {}).means, pixel=0.5))[:9]
    gain = np.exp(-2 * (np.pi * 0.5 * np.array([row["frequency"] for row in rows])) ** 2)
    assert [row["nps"] for row in rows] == pytest.approx(9 * 0.25 * gain**2, rel=0.15)
    errors = (np.array([row["transfer"] for row in rows]) - gain) / [row["transfer_se"] for row in rows]
    assert 0.4 < errors.std() < 1.8 and rows[0]["transfer_se"] < 0.1


def test_a_cho_with_a_known_signal_is_not_misled_by_a_smoothing_that_reshapes_it():
    """The smoothing can be undone, so a Hotelling observer loses little."""
    disc = np.hypot(*np.mgrid[-16:16, -16:16]) <= 2.5
    images = np.random.default_rng(0).normal(size=(2, 200, 32, 32)) + [[[[0]]], [[[0.4]]]] * disc
    smooth = ndimage.gaussian_filter(images, (0, 0, 3, 3))
    (row,) = evaluate(*smooth, disc=5, observers=["lg_cho"]).detection
    assert row["auc"] == pytest.approx(stats.norm.cdf(0.4 * (disc.sum() / 2) ** 0.5), abs=0.06)
