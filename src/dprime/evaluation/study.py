"""Every observer on every version, and each version against the first."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dprime.core.observer import Observer
from dprime.evaluation.cases import Cases
from dprime.evaluation.observe import ChannelReader, Observed, Reader, reader_of
from dprime.evaluation.observer_names import named_observers
from dprime.evaluation.recommended import leading, recommended_for
from dprime.evaluation.regions import Region, Window
from dprime.evaluation.result import Evaluation
from dprime.evaluation.signal_checks import check_scores, check_signal_image, differences_elsewhere, level_difference
from dprime.evaluation.survey import Survey, survey
from dprime.evaluation.versions import ImageVersion, check_levels, in_mm
from dprime.observers.channelised import LaguerreGaussCHO
from dprime.statistics.summary import corrected_level, judged, performance

MOST_LISTED = 4  # centres


def evaluate_region(
    versions: Sequence[ImageVersion],
    region: Region,
    observers: Mapping[str, Observer],
    *,
    paired: bool,
    margin: float,
    seed: int,
    others: Sequence[Region] = (),
) -> Evaluation:
    """Without `observers`, the recommended one reads, and NPW too if the signal is known.

    `others` are the study's other regions, whose signals the same images may show.
    """
    first, labels = versions[0], [version.label for version in versions]
    windows = [Window(region, version, first) for version in versions]
    recommended = recommended_for(windows[0])
    defaults = [recommended] if windows[0].view.signal is None else [recommended, "npw"]
    observers = observers or named_observers(defaults, in_search=False)
    compared = sum(label.reference(labels) is not None for label in labels)
    lead, level = leading(observers, recommended), corrected_level((1 + len(others)) * len(observers) * compared)
    readers = [[reader_of(*each, window, region.learn_signal) for each in observers.items()] for window in windows]
    surveyed = _survey_all(windows, readers)
    is_checked = not first.has_twins  # a signal that was inserted is known to be as it was said to be
    if region.signal and is_checked:
        check_signal_image(*surveyed[0], region.signal.name)
    families = [version.label.dose if paired else id(version.source or version) for version in versions]
    cases_of = {
        family: Cases.of([each for each, its in zip(surveyed, families, strict=True) if its == family], seed)
        for family in dict.fromkeys(families)
    }
    all_cases = [cases_of[family] for family in families]
    notes = [[*_notes_on(window), *cases.notes] for window, cases in zip(windows, all_cases, strict=True)]

    for (window, found), cases, its in zip(surveyed, all_cases, notes, strict=True):
        if is_checked and (difference := level_difference(window, found, cases)):
            its.append(
                f"The present images are {abs(difference):.3g} grey levels "
                f"{'brighter' if difference > 0 else 'darker'} than the absent ones away from the signal too. That is "
                "no detection, so every region was read less the level of its own surround."
            )
            for each in windows:  # all alike, so that they can still be compared
                each.removes_level = True
    if windows[0].removes_level:
        surveyed = _survey_all(windows, readers)

    result = Evaluation(signal=_signal_used(windows[0]))
    is_first_in_place = False
    about: dict[str, dict[str, None]] = defaultdict(dict)  # the versions that each note is on, in order
    for index, ((window, found), cases) in enumerate(zip(surveyed, all_cases, strict=True)):
        name, pixel = window.version.name, window.view.spacing and window.view.spacing[1]
        label, like = labels[index], first.name if is_first_in_place else None
        elsewhere = []
        if is_checked:
            also = [Window(other, window.version, first) for other in others]
            elsewhere = differences_elsewhere(window, found, cases, like, also)
        is_first_in_place |= index == 0 and not elsewhere
        notes[index] += elsewhere
        result.observers[name] = {reader.name: reader.observer for reader in readers[index]}
        result.surveyed[name] = window, found
        result.scores[name] = {"label": cases.labels, "case": cases.clusters}
        for reader in readers[index]:
            observed = reader.observe(found.outputs.pop(reader.name, None), cases, seed)
            if is_checked and reader is readers[index][0]:
                notes[index] += check_scores(window, observed.scores)
            roc = result.curves[label, reader.name] = observed.roc
            result.scores[name][reader.name] = observed.scores
            row = {"images": label.name, "observer": reader.name} | label.cells | performance(roc)
            row |= {"learned": True, "saturated": roc.saturated, "recommended": reader.name == lead}
            row["trained_weights"] = observed.trained
            if isinstance(reader.observer, LaguerreGaussCHO):
                row["channel_width"] = reader.observer.width
            its = [*notes[index], *_notes_on_observer(reader, observed, len(cases.labels))]
            row |= {"pixel_mm": pixel, "signal_used": result.signal, "learned_signal_share": observed.reshaped}
            row |= {"level_removed": window.removes_level, "variance_inflation": cases.neighbours.inflation}
            result.detection.append(row | {"note": " ".join([*window.version.notes, *its])})
            for note in its:
                about[note][name] = None
    for (label, observer), roc in result.curves.items():
        if other := label.reference(labels):
            is_paired = families[labels.index(label)] == families[labels.index(other)]
            against = judged(
                roc, result.curves[other, observer], margin, paired=is_paired, level=level, regions=windows[0].cuts
            )
            names = {"observer": observer, "first": label.name, "second": other.name} | label.cells
            result.comparisons.append(names | against | {"learned": True, "recommended": observer == lead})
    result.notes = list(dict.fromkeys(note for version in versions for note in version.notes))
    result.notes += [f"{', '.join(names)}: {note}" if len(versions) > 1 else note for note, names in about.items()]
    return result


def _survey_all(windows: Sequence[Window], readers: Sequence[Sequence[Reader]]) -> list[tuple[Window, Survey]]:
    surveyed = []
    advice = "Give it the slope and offset that bring it to the same scale: slope x stored value + offset."
    for window, its in zip(windows, readers, strict=True):
        surveyed.append((window, found := survey(window, {each.name: each.respond for each in its if each.respond})))
        check_levels(window.version.name, found.level, windows[0].version.name, surveyed[0][1].level, advice)
    return surveyed


def _signal_used(window: Window) -> str:
    region, view, centres, is_inserted = window.region, window.view, window.centres, window.version.has_twins
    if view.signal is None or (region.learn_signal and not is_inserted):
        what = "the classes' mean difference, learned from the training cases"
    else:
        sign = "bright" if view.signal.flat[np.abs(view.signal).argmax()] > 0 else "dark"
        what = (
            f"a {sign} disc of diameter {region.disc:.4g} pixels"
            if region.disc
            else f"the image {region.signal and region.signal.name}"
        )
        if region.disc and view.spacing and view.spacing[0] == view.spacing[1]:
            what += f" ({region.disc * view.spacing[0]:.3g} mm)"
        if is_inserted:
            what += f" with a contrast of {region.contrast:g}, inserted" if region.disc else ", inserted"
    where = " and ".join(f"row {row:.5g}, column {column:.5g}" for row, column in centres[:MOST_LISTED].round(1))
    if window.has_places:
        where = "each image's own places" if window.cuts > 1 else "each image's own place"
    elif len(centres) > MOST_LISTED:
        where += f" and {len(centres) - MOST_LISTED} more places"
    return f"{what}, about {where}, in a region of {view.shape[0]} x {view.shape[1]} pixels"


def _notes_on(window: Window) -> Iterator[str]:
    version = window.version
    if version.places is not None and not window.has_places:
        yield "The places given for each image are not used, since the region has a centre."
    if version.spacing and not math.isclose(*version.spacing, rel_tol=1e-3):
        yield (
            f"The pixels are {in_mm(version.spacing)}. A disc and the channels are round in pixels, "
            "so give a signal that is round in mm as an image."
        )


def _notes_on_observer(reader: Reader, observed: Observed, regions: int) -> Iterator[str]:
    if not isinstance(reader, ChannelReader):
        yield (
            f"{reader.name} learns the signal and the background from three fifths of the cases at a time, so its AUC "
            "is lower than it would be with more. Its interval leaves out the variation between trainings."
        )
    elif 5 * observed.trained > regions:
        yield (
            f"{reader.name} learns {observed.trained:,} weights from few cases, so its AUC is lower than it would be "
            "with more."
        )
    if observed.reshaped:
        yield (
            f"{reader.name} used the learned signal in {max(observed.reshaped, 0.01):.0%} of its trainings, "
            "whose cases showed another shape than the known one."
        )
    if observed.roc.auc_high < 0.5:
        yield f"{reader.name} is under chance. If the signal is darker than its background, give a negative --contrast."
    elif observed.roc.auc_low <= 0.5:
        yield f"{reader.name} is at chance, as far as these cases can show. Check the signal with --plot-regions."
