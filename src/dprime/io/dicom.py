"""A set of DICOM images: which frames of which files belong to it, and in what order."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path

import numpy as np

from dprime.errors import DprimeError
from dprime.io.arrays import Array
from dprime.io.dicom_frames import Frame, frames_array, frames_in
from dprime.io.dicom_frames import is_dicom as is_dicom
from dprime.io.orientation import turn_of
from dprime.io.stack import Stack, joined, reading, stack_from

# Images that differ in one of these show different things, even within one series.
TRAITS = {
    "echo": "EchoNumbers",
    "te": "EffectiveEchoTime",
    "ti": "InversionTime",
    "flip": "FlipAngle",
    "b": "DiffusionBValue",
    "kernel": "ConvolutionKernel",
    "kv": "KVP",
}
# Series that agree in these, and in their dose, are taken for repeats of one scan.
PROTOCOL = ("Modality", "SeriesDescription", "ProtocolName", "SliceThickness", "RepetitionTime")
DOSE_TOLERANCE = 1.15  # a scanner that sets its own current varies it by less from one repeat to the next


@dataclass(eq=False)
class Slice:
    """One frame, with what is needed to choose it and to put it in order."""

    stack: Stack  # its pixels
    series: str
    names: tuple[str, str]  # the series' number and description
    protocol: tuple[str, ...]
    dose: float
    traits: dict[str, str]
    patient: str
    position: float  # along the slices' normal
    instance: float

    @classmethod
    def of(cls, path: Path, frame: Frame, *, orient: bool) -> "Slice":
        cosines, corner = frame.numbers("ImageOrientationPatient"), frame.numbers("ImagePositionPatient")
        traits = {name: _text(frame[keyword]) for name, keyword in TRAITS.items()}
        traits |= {"te": traits["te"] or _text(frame["EchoTime"]), "type": frame.component, "plane": ""}
        position = 0.0
        if cosines:
            turn = turn_of(cosines[3:], cosines[:3])
            traits["plane"] = turn.plane
            normal = turn.normal if orient else np.cross(cosines[:3], cosines[3:])
            position = round(float(np.dot(corner or (0, 0, 0), normal)), 3)
        return cls(
            stack_from(str(path), frames_array(path, [frame]), 0, orient=orient),
            _text(frame["SeriesInstanceUID"]),
            (_text(frame["SeriesNumber"]), _text(frame["SeriesDescription"])),
            tuple(_text(frame[keyword]) for keyword in PROTOCOL),
            (frame.numbers("Exposure") or frame.numbers("XRayTubeCurrent") or (0,))[0],
            traits,
            _text(frame["PatientID"]),
            position,
            (frame.numbers("InstanceNumber") or (0,))[0],
        )


def dicom(path: Path, dataset: str | None) -> Array:
    """One file's frames, as they are stored."""
    if not (frames := frames_in(path)):
        raise DprimeError("it is not an image.")
    return frames_array(path, frames)


def dicom_stack(name: str, files: Sequence[Path], choice: str | None, *, orient: bool) -> Stack:
    """The frames that `choice` names: scan after scan, and within a scan by position. `files` are in order of name."""
    slices, notes = [], []
    for file in files:
        with reading(str(file)):
            frames = frames_in(file)
            slices += [Slice.of(file, frame, orient=orient) for frame in frames]
        if not frames:
            notes.append(f"{file.name} is no image, and was left out.")
    if not slices:
        raise DprimeError("it holds no images.")
    slices = _chosen(slices, choice or "")
    scans = _scans(slices) if orient or len(files) > 1 else [slices]
    kept = [each for scan in scans for each in scan]
    if len(kept) < len(slices):
        notes.append(f"Copies of slices were left out: {len(slices) - len(kept)} of {len(slices)}.")
    if len(scans) > 1 and len(scans) < len(kept):
        notes.append(f"Its {len(scans)} scans have one protocol, and were read as one set.")
    stack = joined(f"{name}:{choice}" if choice else name, [each.stack for each in kept])
    sizes = [len(scan) for scan in scans] if len(scans) < len(kept) else [len(kept)]
    patients = np.array([each.patient for each in kept])
    return replace(
        stack,
        volumes=np.repeat(np.arange(len(sizes)), sizes),
        patients=patients if len({*patients}) > 1 and all(patients) else None,
        notes=(*stack.notes, *notes),
    )


def _chosen(slices: list[Slice], choice: str) -> list[Slice]:
    """`choice` has terms between commas: series by number, description or UID, and traits such as echo=2."""
    terms = [term.strip() for term in choice.split(",") if term.strip()]
    if any(_is_named(each, choice) for each in slices):  # a description may hold commas too
        terms = [choice]
    traits = dict(term.lower().split("=", 1) for term in terms if term.partition("=")[0].lower() in slices[0].traits)
    names = [term for term in terms if term.partition("=")[0].lower() not in traits]

    for name in names:
        if not any(_is_named(each, name) for each in slices):
            raise DprimeError(f"there is no series {name!r}. {_listing(slices)}")
    if names:
        slices = [each for each in slices if any(_is_named(each, name) for name in names)]
    for trait, value in traits.items():
        values = _values(slices, trait)
        if not (slices := [each for each in slices if fnmatchcase(each.traits[trait].lower(), value)]):
            raise DprimeError(f"no image has {trait}={value}. There are: {', '.join(values) or 'none'}.")
    # Several series are pooled if the user has asked for them by a list or a pattern, or if they are repeats.
    is_asked_for = len(names) > 1 or any("*" in name for name in names)
    if not is_asked_for and not _are_repeats(slices):
        raise DprimeError(f"which series is meant? {_listing(slices)}")
    for trait in slices[0].traits:
        if trait not in traits and len(values := _values(slices, trait)) > 1:
            example = ",".join([*terms, f"{trait}={values[0]}"])
            raise DprimeError(
                f"it mixes images of different kinds, whose {trait} is {' or '.join(map(repr, values[:8]))}. Choose "
                f"one, as in PATH:{example}."
            )
    return slices


def _is_named(each: Slice, name: str) -> bool:
    names = [known.lower() for known in (each.series, *each.names)]
    return bool(name) and any(known == name.lower() or fnmatchcase(known, name.lower()) for known in names)


def _values(slices: list[Slice], trait: str) -> list[str]:
    return list(dict.fromkeys(each.traits[trait] for each in slices))


def _by_series(slices: list[Slice]) -> list[list[Slice]]:
    """In order of their numbers, or else of their files' names."""
    series = defaultdict(list)
    for each in slices:
        series[each.series].append(each)
    return sorted(series.values(), key=lambda members: members[0].names[0].zfill(12))


def _are_repeats(slices: list[Slice]) -> bool:
    series = _by_series(slices)
    if len(series) in (1, len(slices)):  # in radiography each image is a series, with an exposure of its own
        return len({each.protocol[:3] for each in slices}) == 1 or len(series) == 1
    doses = [np.median([each.dose for each in members]) for members in series]
    protocols = {(members[0].protocol, members[0].stack.shape, members[0].stack.spacing) for members in series}
    return len(protocols) == 1 and bool(max(doses) <= DOSE_TOLERANCE * min(doses))


def _listing(slices: list[Slice]) -> str:
    series = _by_series(slices)
    numbers = Counter(members[0].names[0] for members in series)
    handles = [
        first.names[0] if numbers[first.names[0]] == 1 and first.names[0] else first.series for first, *_ in series
    ]
    entries = [
        " ".join(filter(None, [handle, members[0].names[1], str((len(members), *members[0].stack.shape))]))
        for handle, members in zip(handles[:12], series, strict=False)
    ]
    return (
        f"Name one by its number or description, as in PATH:{handles[0]}, of: {'; '.join(entries)}"
        f"{'; ...' if len(series) > 12 else ''}. To pool several, list them, or use * as a wildcard."
    )


def _scans(slices: list[Slice]) -> list[list[Slice]]:
    """Each in order of position. A series that covers its positions several times holds that many scans."""
    scans: list[list[Slice]] = []
    for members in _by_series(slices):
        passes = defaultdict(list)
        members.sort(key=lambda each: (each.position, each.instance))  # stable, so ties keep their files' order
        for _, at_one_position in groupby(members, lambda each: each.position):
            for number, each in enumerate(_without_copies(list(at_one_position))):
                passes[number].append(each)
        scans += passes.values()
    return scans


def _without_copies(slices: list[Slice]) -> list[Slice]:
    if len(slices) == 1:
        return slices
    firsts: dict[bytes, Slice] = {}
    for each in slices:
        firsts.setdefault(hashlib.sha256(each.stack.read(0, 1).tobytes()).digest(), each)
    return list(firsts.values())


def _text(value: object) -> str:
    if value is None:
        return ""
    return f"{value:g}" if isinstance(value, float) else "+".join(map(str, np.ravel(np.array(value, object)))).strip()
