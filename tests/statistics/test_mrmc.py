import json
import math
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from scipy import stats

from dprime.cli.mrmc import mrmc
from dprime.errors import DprimeError
from dprime.humans.analysis import analysis
from dprime.io.ratings import read_ratings
from dprime.statistics.jackknife import Merit, jackknife_auc, jackknife_pc
from dprime.statistics.mrmc import obuchowski_rockette, reader_mean, relative_change

HEADER = "reader,treatment,case,truth,rating"


def simulated(seed, treatments=2, readers=4, cases=24, shared=0.7, effect=0.4):
    """Roe and Metz's model, in whole ratings: (treatments, readers, cases), and the truth."""
    random, truth = np.random.default_rng(seed), np.arange(cases) % 2
    skill = 1.2 + effect * np.arange(treatments)[:, None] + random.normal(0, 0.2, (treatments, readers))
    noise = shared * (random.normal(size=cases) + random.normal(size=(treatments, 1, cases)))
    return (2 * (skill[..., None] * truth + noise + random.normal(0, 0.7, (*skill.shape, cases)))).round(), truth


def text(ratings, truth):
    rows = [f"r{r},t{t},c{c},{truth[c]},{value:g}" for (t, r, c), value in np.ndenumerate(ratings) if value == value]
    return "\n".join([HEADER, *rows]) + "\n"


@pytest.fixture
def analyse(tmp_path):
    def run(content, margin=None):
        (path := tmp_path / "ratings.csv").write_text(content, encoding="utf-8")
        return analysis(read_ratings(path), margin)

    return run


def plain_auc(ratings, truth):
    absent, present = (ratings[(truth == label) & ~np.isnan(ratings)] for label in (0, 1))
    return np.mean([(b > a) + (b == a) / 2 for a in absent for b in present])


def brute_force(ratings, truth, clusters=None):
    """The AUCs, their jackknife covariances by leaving each case out in turn, and Hillis's formulas in full."""
    t, r, cases = ratings.shape
    clusters = np.arange(cases) if clusters is None else clusters

    def aucs(kept):
        return np.array([plain_auc(each[kept], truth[kept]) for each in ratings.reshape(-1, cases)])

    left_out = np.array([aucs(clusters != each) for each in np.unique(clusters)])
    matrix = np.cov(left_out.T, bias=True) * (len(left_out) - 1)
    cells = list(product(range(t), range(r)))
    kinds = {}
    for (i, a), (j, b) in product(enumerate(cells), repeat=2):
        kinds.setdefault((a[0] == b[0], a[1] == b[1]), []).append(matrix[i, j])
    error, cov1, cov2, cov3 = (np.mean(kinds[key]) for key in ((1, 1), (0, 1), (1, 0), (0, 0)))
    theta = aucs(slice(None)).reshape(t, r)
    ms_t, ms_r = r * theta.mean(1).var(ddof=1), t * theta.mean(0).var(ddof=1)
    ms_tr = (theta.var() * t * r - (t - 1) * ms_t - (r - 1) * ms_r) / (t - 1) / (r - 1)
    denominator = ms_tr + r * max(cov2 - cov3, 0)
    df = denominator**2 / (ms_tr**2 / (t - 1) / (r - 1))
    interaction = ms_tr - error + cov1 + cov2 - cov3
    reader = (ms_r - error - (t - 1) * cov1 + cov2 + (t - 1) * cov3 - interaction) / t
    components = {
        "reader": reader,
        "treatment_reader": interaction,
        "error": error,
        "cov1": cov1,
        "cov2": cov2,
        "cov3": cov3,
    }
    f = ms_t / denominator
    return {"f": f, "df": df, "p": stats.f.sf(f, t - 1, df)}, components, theta, denominator


def agree(result, ratings, truth, clusters=None):
    test, components, theta, _ = brute_force(ratings, truth, clusters)
    assert {key: result[key] for key in test} == pytest.approx(test, rel=1e-9)
    assert result["components"] == pytest.approx(components, rel=1e-8)
    assert np.array([[*each["readers"].values()] for each in result["treatments"]]) == pytest.approx(theta)


@pytest.mark.parametrize(("seed", "treatments", "readers"), [(0, 2, 4), (1, 3, 3), (2, 4, 2)])
def test_the_analysis_is_that_of_a_brute_force_jackknife(analyse, seed, treatments, readers):
    ratings, truth = simulated(seed, treatments, readers)
    agree(analyse(text(ratings, truth)), ratings, truth)


def test_two_treatments_interval_and_non_inferiority_follow_from_the_f_test(analyse):
    ratings, truth = simulated(0)
    result, (test, components, theta, denominator) = analyse(text(ratings, truth), 0.1), brute_force(ratings, truth)
    assert components["cov2"] > components["cov3"]
    difference = stats.t(test["df"], theta[0].mean() - theta[1].mean(), math.sqrt(2 * denominator / 4))
    (row,) = result["comparisons"]
    assert [row["low"], row["high"], row["p"]] == pytest.approx([*difference.interval(0.95), test["p"]])
    assert [each["p"] for each in result["non_inferiority"]] == pytest.approx(
        [difference.cdf(-0.1), difference.sf(0.1)]
    )
    for margin, shown in ((-row["low"] * 1.001, True), (-row["low"] * 0.999, False)):
        assert analyse(text(ratings, truth), margin)["non_inferiority"][0]["non_inferior"] is shown


def test_a_negative_covariance_difference_leaves_the_paired_t_test_over_readers(analyse):
    ratings, truth = simulated(3, readers=2, shared=0)
    ratings = np.stack([ratings[0], ratings[0, ::-1] + simulated(4, readers=2, shared=0)[0][0] / 4])  # readers swap
    result = analyse(text(ratings, truth))
    assert result["components"]["cov2"] < result["components"]["cov3"] - 1e-3
    paired = stats.ttest_rel(*([*each["readers"].values()] for each in result["treatments"]))
    assert [result["f"], result["df"], result["p"]] == pytest.approx([paired.statistic**2, 1, paired.pvalue])
    assert [result["comparisons"][0][key] for key in ("low", "high")] == pytest.approx(
        np.clip(paired.confidence_interval(), -1, 1)
    )


def test_missing_readings_are_left_out_of_their_own_aucs_alone(analyse):
    ratings, truth = simulated(5)
    whole = text(ratings, truth)
    ratings[0, 1, 3] = ratings[1, 2, 4:9] = np.nan
    result = analyse(text(ratings, truth))
    agree(result, ratings, truth)
    assert "6 of 192 readings are missing" in result["notes"][0]
    kept = set(text(ratings, truth).splitlines())
    blank = [line if line in kept else line.rpartition(",")[0] + ",NA" for line in whole.splitlines()]
    assert analyse("\n".join(blank))["f"] == pytest.approx(result["f"])


def test_clusters_are_left_out_whole(analyse):
    ratings, truth = simulated(6)
    head, *rows = text(ratings, truth).splitlines()
    rows = [f"{row},p{int(row.split(',')[2][1:]) // 3}" for row in rows]
    for name in ("cluster", "patient", "Subject ID"):
        agree(analyse("\n".join([f"{head},{name}", *rows])), ratings, truth, np.arange(24) // 3)


def test_one_reader_gets_the_paired_t_test_of_the_cases_pseudovalues(analyse):
    ratings, truth = simulated(7, readers=1)
    pseudovalues = [
        [24 * plain_auc(each, truth) - 23 * plain_auc(np.delete(each, c), np.delete(truth, c)) for c in range(24)]
        for each in ratings[:, 0]
    ]
    result, paired = analyse(text(ratings, truth)), stats.ttest_rel(*pseudovalues)
    assert [result["f"], result["df"], result["p"]] == pytest.approx([paired.statistic**2, 23, paired.pvalue])
    assert result["comparisons"][0]["p"] == pytest.approx(paired.pvalue) and "that reader alone" in result["notes"][0]


def test_what_the_design_cannot_show_is_null_and_said(tmp_path, capsys):
    ratings, truth = simulated(8)
    for content, note in (
        (text(ratings[:1], truth), "one treatment"),
        (text(np.broadcast_to(truth, ratings.shape), truth), "no interval and no test"),
        (text(ratings[[0, 0]], truth), "no interval and no test"),
    ):
        (path := tmp_path / "ratings.csv").write_text(content)
        mrmc(path, 0.05, as_json=True)
        output = capsys.readouterr()
        result = json.loads(output.out, parse_constant=pytest.fail)
        assert result["f"] is result["p"] is None and note in output.err
        assert not any(row["non_inferior"] for row in result["non_inferiority"])
        mrmc(path, 0.05)
        assert "nan" not in capsys.readouterr().out


def test_the_test_holds_its_level_and_the_ratio_its_coverage():
    rejected = covered = 0
    for seed in range(400):
        ratings, truth = simulated(seed, readers=5, cases=80, effect=0)
        merit = Merit.stack(
            [Merit.stack([jackknife_auc(truth, each, np.arange(80), 80) for each in rows]) for rows in ratings]
        )
        rejected += obuchowski_rockette(merit).p < 0.05
        covered += (change := relative_change(merit[0], merit[1])).low < 0 < change.high
    assert 8 <= rejected <= 32 and 368 <= covered <= 392  # 20 and 380, within 2.75 SDs


def test_a_proportions_jackknife_variance_is_the_binomial():
    correct = np.arange(40) < 30
    mean = reader_mean(Merit.stack([jackknife_pc(np.ones(40, int), correct, np.arange(40), 40)]))
    assert (mean.value, mean.standard_error**2) == pytest.approx((0.75, 0.75 * 0.25 / 39))


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_rows_the_scale_of_ratings_and_the_way_of_saving_change_nothing(analyse, seed):
    ratings, truth = simulated(seed)
    head, *rows = text(np.exp(ratings / 4), truth).splitlines()
    np.random.default_rng(seed).shuffle(rows)
    rows[:9] = [row.upper() for row in rows[:9]]
    saved = "\ufeffReader study\r\n\r\n" + "\r\n".join([head.title(), *rows]).replace(",", ";").replace(".", ",")
    assert analyse(saved)["f"] == pytest.approx(analyse(text(ratings, truth))["f"])


def test_other_names_and_layouts_give_the_long_tables_result(analyse):
    ratings, truth = simulated(0)
    expected, rows = analyse(text(ratings, truth)), text(ratings, truth).splitlines()[1:]
    cells = [row.split(",") for row in rows]
    imrmc = [f"{reader},{case},{treatment},{rating}" for reader, treatment, case, _, rating in cells]
    layouts = [
        ["Observer,Modality,Case ID,Label,Score", *rows],
        ["readerID,caseID,modalityID,score", *(f"truth,c{n},truth,{label}" for n, label in enumerate(truth)), *imrmc],
        ["A pilot", "NR: 4", "BEGIN DATA:", *imrmc, *(f"-1,c{n},0,{label}" for n, label in enumerate(truth))],
        ["case,truth,treatment,r0,r1,r2,r3"]
        + [f"c{n},{truth[n]},t{t},{','.join(map(str, ratings[t, :, n]))}" for t in range(2) for n in range(24)],
        ["reader,case,truth,t0,t1"]
        + [f"{r},c{n},{truth[n]},{ratings[0, r, n]},{ratings[1, r, n]}" for r in range(4) for n in range(24)],
    ]
    for lines in layouts:
        found = analyse("\n".join(lines))
        assert [found[key] for key in ("f", "df", "n_readers")] == pytest.approx([expected["f"], expected["df"], 4])
    one = analyse(
        "\n".join(["reader,case,truth,rating", *(",".join([r, *rest]) for r, t, *rest in cells if t == "t0")])
    )
    assert one["treatments"][0]["auc_low"] == pytest.approx(expected["treatments"][0]["auc_low"])


def test_a_standalone_model_is_fixed_and_its_cases_are_random(analyse):
    ratings, truth = simulated(1)
    rows = [f"net,alone,c{n},{truth[n]},{rating}" for n, rating in enumerate(ratings[1, 0])]
    result = analyse("\n".join([*text(ratings[:1], truth).splitlines(), *rows]))
    ratings[1] = ratings[1, 0]  # the model in each reader's place, which is Hillis's form of this test
    assert result["comparisons"][0]["p"] == pytest.approx(brute_force(ratings, truth)[0]["p"])
    model = result["treatments"][1]
    pseudovalues = [23 * plain_auc(np.delete(ratings[1, 0], n), np.delete(truth, n)) for n in range(24)]
    assert list(model["readers"]) == ["net"] and model["standard_error"] == pytest.approx(stats.sem(pseudovalues))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [rows[0].replace("truth", "state"), *rows[1:]], "no column 'truth'"),
        (lambda rows: [*rows, rows[1]], "lines 2 and 194 have the same reader, treatment and case"),
        (lambda rows: [*rows[:-1], "r3,t1,c23,0,1"], "lines 25 and 193 give one case two values of 'truth'"),
        (lambda rows: [*rows[:-1], "r3,t1,c23,1,high"], "line 193, column 'rating'"),
        (lambda rows: [*rows[:-1], ",t1,c23,1,1"], "line 193, column 'reader'"),
        (lambda rows: rows[:-24], "reader 'r3' rated 0 absent and 0 present cases in treatment 't1'"),
        (lambda rows: rows[:-21], "reader 'r3' rated 2 absent and 1 present"),
        (lambda rows: [rows[0], "r,t,c,1,"], "rated 0 absent"),
        (lambda rows: [rows[0], *(f"r,{n},c,1,1" for n in range(51))], "limits are 50 treatments"),
    ],
)
def test_bad_tables_are_refused_by_cause(analyse, change, message):
    with pytest.raises(DprimeError, match=message):
        analyse("\n".join(change(text(*simulated(0)).splitlines())))


def test_it_needs_neither_torch_nor_flask(tmp_path):
    (path := tmp_path / "ratings.csv").write_text(text(*simulated(0)))
    code = (
        "import pathlib, sys; from dprime.cli.mrmc import mrmc; mrmc(pathlib.Path(sys.argv[1]));"
        "assert not {'torch', 'flask'} & {*sys.modules}"
    )
    assert (
        "F = " in subprocess.run([sys.executable, "-c", code, path], check=True, capture_output=True, text=True).stdout
    )
