import numpy as np
import pytest
import torch
from scipy import signal, special

from dprime import power_law_noise
from dprime.observers.trials import run_trials
from dprime.simulation.spectra import measured_spectra
from dprime.statistics.comparison import compare
from dprime.statistics.roc import roc

# Known-location d' per unit amplitude on the paper's field, from an independent implementation.
REFERENCE = {
    "calcification": {"ideal": 1.2386, "cho": 0.7567, "npwe": 0.2184},
    "mass": {"ideal": 0.1039, "cho": 0.1016, "npwe": 0.1038},
}


@pytest.mark.parametrize("lesion", REFERENCE)
def test_known_location_dprime_matches_the_reference_analytically_and_by_simulation(lesion, noise, scanner):
    version = noise(lesion, (820, 1024))
    cases, (amplitude,) = version.simulator.cases("test", 0, version.simulator.chunk), version.simulator.amplitudes
    for name, expected in REFERENCE[lesion].items():
        observer = scanner(name, version)
        assert observer.dprimes.item() / amplitude == pytest.approx(expected, rel=0.01)
        row, column = cases.locations[1]
        shift = (observer.respond(cases.objects()[1:2]) - observer.respond(cases.backgrounds[1:2]))[0, 0, row, column]
        # Noise is stationary, so every location of every image is a sample of the response to noise.
        assert shift / observer.respond(cases.backgrounds).std() / amplitude == pytest.approx(expected, rel=0.02)


def test_the_noise_has_its_mean_sd_and_slope(noise):
    assert noise("mass", (820, 1024)).simulator.background.spectrum((820, 1024)).mean().sqrt() == pytest.approx(30)
    images = power_law_noise(2000, seed=0, height=32, width=64, reference_size=(32, 64))
    assert images.mean() == pytest.approx(128, abs=1) and images.std() == pytest.approx(30, rel=0.02)
    power = np.mean(np.abs(np.fft.rfft2(images.numpy() - 128)) ** 2, 0)[0]
    assert power[4] / power[16] == pytest.approx(4**2.8, rel=0.1) and power[0] == pytest.approx(power[1], rel=0.12)


def test_a_small_field_keeps_the_large_ones_spectrum_level(noise, scanner):
    version = noise("calcification")
    assert scanner("ideal", version).dprimes.item() / version.simulator.amplitudes[0] == pytest.approx(1.2386, rel=0.01)


def test_the_lesions_have_their_sizes(noise):
    disc, mass = (noise(name).spectra().signals[0] for name in REFERENCE)
    assert (disc > 0).sum() == 29
    assert 2 * torch.sqrt((mass >= mass.max() / 2).sum() / torch.pi) == pytest.approx(25, abs=0.2)


def test_locations_are_uniform_to_the_pixel_and_half_the_cases_hold_a_lesion(noise):
    task = noise("calcification", (32, 32), margin=12).simulator
    cases = [task.cases("test", chunk, 250) for chunk in range(40)]
    peaks = torch.cat(
        [each.signals[each.present].flatten(1).argmax(1) + 3 * 32 for each in cases]
    )  # the disc's top pixel
    counts = torch.bincount(peaks, minlength=32**2).view(32, 32)
    assert counts[12:20, 12:20].sum() == 5000 and not any(each.signals[~each.present].any() for each in cases)
    assert ((counts[12:20, 12:20] - 5000 / 64) ** 2 / (5000 / 64)).sum() < 103  # chi-squared's 99.9% point


def test_scores_equal_a_direct_computation_at_every_amplitude(noise, scanner):
    version = noise("mass", (64, 64), margin=8)
    observer, cases = scanner("ideal", version), version.simulator.cases("test", 0, 4)
    trials, template = run_trials(observer, version, "test", 4, [0.5, 2.0]), observer.templates[0].numpy()
    for column, gain in enumerate(trials.gains):
        dprime = gain * observer.dprimes.item()
        for case, image in enumerate(cases.objects(gain).double().numpy() - 128):
            responses = signal.correlate(np.pad(image, (32, 31), "wrap"), template, "valid")[8:-8, 8:-8]
            expected = special.logsumexp(dprime * responses - dprime**2 / 2) - np.log(48**2)
            assert trials.scores[case, column] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("lesion", "gain"), [("calcification", 0.8), ("mass", 0.6), ("either", 0.7)])
def test_the_ideal_score_is_a_likelihood_ratio_and_no_observer_beats_it(lesion, gain, noise, scanner):
    version = noise(lesion, (64, 64), margin=12)
    trials = {
        name: run_trials(scanner(name, version), version, "test", 20_000, [gain])
        for name in ("ideal", "ideal_max", "cho", "npwe")
    }
    labels, scores = trials["ideal"].labels, trials["ideal"].scores[:, 0]
    # A true log likelihood ratio is calibrated: its posterior is right as often as it says.
    for among in (scores < -0.7, abs(scores) <= 0.7, scores > 0.7):
        assert labels[among].mean() == pytest.approx(special.expit(scores[among]).mean(), abs=0.03)
    for name in ("ideal_max", "cho", "npwe"):
        assert compare(roc(labels, trials[name].scores[:, 0]), roc(labels, scores)).z < 2.5


def test_spectra_measured_from_patches_give_nearly_the_known_observer(noise, scanner):
    version = noise("calcification", (128, 128))
    measured = measured_spectra(version, version.simulator, "train", 64)
    assert measured.exponent(0.06, 0.3) == pytest.approx(2.8, abs=0.1)
    assert scanner("ideal", version, measured).dprimes == pytest.approx(scanner("ideal", version).dprimes, rel=0.03)
    known, estimated = (
        run_trials(scanner("cho", version, each), version, "test", 1000, [1.6]) for each in (None, measured)
    )
    assert estimated.hits.mean() == pytest.approx(known.hits.mean(), abs=0.02) and known.hits.mean() > 0.2
