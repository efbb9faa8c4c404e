"""One DICOM file: what it says about each of its frames, and their grey levels."""

import warnings
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dprime.errors import DprimeError
from dprime.io.arrays import Array, Index, grey

# The attributes that are looked for in an enhanced file's functional groups, and the sequences that hold them.
GROUPS = {
    "ImagePositionPatient": "PlanePositionSequence",
    "ImageOrientationPatient": "PlaneOrientationSequence",
    "PixelSpacing": "PixelMeasuresSequence",
    "SliceThickness": "PixelMeasuresSequence",
    "RescaleSlope": "PixelValueTransformationSequence",
    "RescaleIntercept": "PixelValueTransformationSequence",
    "EffectiveEchoTime": "MREchoSequence",
    "DiffusionBValue": "MRDiffusionSequence",
    "ComplexImageComponent": "MRImageFrameTypeSequence",
    "ConvolutionKernel": "CTReconstructionSequence",
    "KVP": "CTXRayDetailsSequence",
}
COMPONENTS = {"M": "magnitude", "P": "phase", "R": "real", "I": "imaginary", "W": "water", "F": "fat"}
GE_COMPONENTS = ("magnitude", "phase", "real", "imaginary")  # by the value of its private tag


@dataclass(frozen=True)
class Frame:
    """What the header says about one image. An attribute that it lacks is None."""

    header: Any  # pydicom's Dataset
    index: int

    def __getitem__(self, keyword: str) -> Any:
        places = []
        if keyword in GROUPS:
            for groups, index in (
                ("PerFrameFunctionalGroupsSequence", self.index),
                ("SharedFunctionalGroupsSequence", 0),
            ):
                for group in self.header.get(groups, [])[index : index + 1]:
                    places += group.get(GROUPS[keyword], [])
        values = (place.get(keyword) for place in (*places, self.header))
        return next((value for value in values if value not in (None, "")), None)

    def numbers(self, keyword: str) -> tuple[float, ...]:
        value = self[keyword]
        return () if value is None else tuple(np.array(value, float).ravel().tolist())

    @property
    def component(self) -> str:
        """Which part of a complex or a Dixon image it is, by the standard's attribute or by the makers' customs."""
        if stated := self["ComplexImageComponent"]:
            return stated.lower()
        if (0x0043, 0x102F) in self.header and self.header[0x0043, 0x102F].value in range(len(GE_COMPONENTS)):
            return GE_COMPONENTS[self.header[0x0043, 0x102F].value]
        details = np.ravel(self["ImageType"] or [])[2:].tolist()
        return "+".join(COMPONENTS.get(each, each.lower()) for each in details)

    def grey_levels(self) -> Any:
        """After its modality LUT or its rescale, higher for brighter. A viewer's window is not applied."""
        from pydicom.pixels.processing import apply_color_lut, apply_modality_lut
        from pydicom.pixels.utils import pixel_array

        header = self.header
        values = pixel_array(header, index=self.index)
        if header.PhotometricInterpretation == "PALETTE COLOR":
            values = apply_color_lut(values, header)
        if values.ndim == 3:
            values = grey(values)
        is_inverted = header.PhotometricInterpretation == "MONOCHROME1"
        if header.get("ModalityLUTSequence"):
            values = apply_modality_lut(values, header).astype(np.float64)
            return 2 ** header.ModalityLUTSequence[0].LUTDescriptor[2] - 1 - values if is_inverted else values
        values = values.astype(np.float64)
        if is_inverted:  # the lowest value that can be stored becomes the highest
            values = (-1 if header.get("PixelRepresentation") else 2**header.BitsStored - 1) - values
        (slope,), (intercept,) = self.numbers("RescaleSlope") or (1,), self.numbers("RescaleIntercept") or (0,)
        return values * slope + intercept


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def frames_in(path: Path) -> list[Frame]:
    """Without their pixels. There are none in a file that is no image, such as a report of the dose."""
    header = _dataset(path, defer_size="4 KB")
    if not any(keyword in header for keyword in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        kind = header.get("SOPClassUID")
        if kind and kind.type == "SOP Class" and "Image" not in kind.name:
            return []
        raise DprimeError("it is truncated, damaged or not an image.")
    if "MOSAIC" in np.ravel(header.get("ImageType") or []):
        raise DprimeError("it is a mosaic, with many slices in one picture. Convert it to NIfTI first.")
    return [Frame(header, index) for index in range(int(header.get("NumberOfFrames") or 1))]


def frames_array(path: Path, frames: list[Frame]) -> Array:
    """Some frames of one file, which share their orientation and their pixel size."""
    first, indices = frames[0], [frame.index for frame in frames]

    def read(index: Index) -> Any:
        dataset = _last_dataset(path, path.stat().st_mtime_ns)
        return np.stack([Frame(dataset, each).grey_levels() for each in indices[index[0]]])[:, *index[1:]]

    spacing = first.numbers("PixelSpacing") or first.numbers("ImagerPixelSpacing")
    cosines = first.numbers("ImageOrientationPatient")
    return Array(
        (len(frames), first["Rows"], first["Columns"]),
        read,
        "pages",
        (np.nan, *spacing) if spacing else (),
        ((0, 0, 0), cosines[3:], cosines[:3]) if cosines else (),  # slices are ordered by their own positions
    )


def _dataset(path: Path, **options: Any) -> Any:
    import pydicom

    warnings.filterwarnings("ignore", module="pydicom")  # of attributes that stray from the standard, as many do
    dataset = pydicom.dcmread(path, force=True, **options)  # some files lack the preamble, and with it their syntax
    dataset.file_meta.setdefault("TransferSyntaxUID", pydicom.uid.ImplicitVRLittleEndian)
    return dataset


@lru_cache(maxsize=1)  # the frames of one file are read in many parts
def _last_dataset(path: Path, _changed: int) -> Any:
    return _dataset(path)
