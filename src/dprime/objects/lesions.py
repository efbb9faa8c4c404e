"""What is sought in search."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, model_validator

from dprime.core.settings import Positive, Real, Section
from dprime.core.task import Signal
from dprime.errors import DprimeError
from dprime.objects.field_background import FieldBackground
from dprime.objects.spots import Disc, Gaussian, Spot

if TYPE_CHECKING:
    from torch import Generator, Tensor


class Lesion(Section):
    shape: Literal["disc", "gaussian", "sphere"]
    """`sphere` in a breast, and else `disc` or `gaussian`."""
    diameter: Positive = Field(ge=0.05, le=200)
    """Millimetres in a breast, and else pixels. A Gaussian's is at half its peak."""
    amplitude: Positive | None = None
    """The reference: its peak, or in a breast its added attenuation per mm. Null: set by `dprime`."""
    dprime: Positive | None = None
    """Sets the amplitude at which the observer `cho`, told the location, has this d' on validation hr images."""
    matched_pc: Annotated[Real, Field(ge=0.55, le=0.95)] | None = None
    """Find the amplitude at which each observer reaches this proportion correct. Null: test at the reference alone."""

    @model_validator(mode="after")
    def _check_amplitude(self) -> Self:
        if self.amplitude is None and self.dprime is None:
            raise ValueError("needs an amplitude or a dprime")
        return self

    def stamps(self, background: FieldBackground, centres: Tensor) -> Tensor:
        """Its picture at an amplitude of 1, for each of `centres`: rows of a depth, a row and a column."""
        if self.shape == "sphere":
            return background.spheres(centres, self.diameter)
        spot = Disc(diameter=self.diameter) if self.shape == "disc" else Gaussian(diameter=self.diameter)
        return spot.stamp(centres.device).expand(len(centres), -1, -1)


class Lesions(Signal):
    """The signal of a search: one of these lesions, by name, each as likely as the others."""

    kind: Literal["lesions"] = "lesions"
    lesions: dict[str, Lesion]

    def describe(self) -> str:
        return "a lesion"

    def describe_details(self) -> list[str]:
        sentences = []
        for name, lesion in self.lesions.items():
            unit = "mm" if lesion.shape == "sphere" else "pixels"
            shape = {"gaussian": "Gaussian spot", "disc": "disc", "sphere": "sphere"}[lesion.shape]
            width = "wide at half its peak" if lesion.shape == "gaussian" else "in diameter"
            amplitude = f"was {lesion.amplitude:g}" if lesion.amplitude else ""
            amplitude = amplitude or f"gave the scanning CHO a d′ of {lesion.dprime:g} when it was told the location"
            sentences.append(
                f"The {name} was a {shape}, {lesion.diameter:g} {unit} {width}, whose reference amplitude {amplitude}."
            )
            if lesion.matched_pc:
                sentences.append(
                    f"The {name}'s amplitude was varied to find a proportion correct of {lesion.matched_pc:g}."
                )
        return sentences

    def insert(self, backgrounds: Tensor, labels: Tensor, generator: Generator) -> Tensor:
        raise DprimeError("Lesions are searched for. For a known place, take a disc or a Gaussian.")


def lesions_of(signal: Signal) -> dict[str, Lesion]:
    if isinstance(signal, Lesions):
        return signal.lesions
    if not isinstance(signal, Spot) or signal.contrast < 0:
        raise DprimeError(f"A search is for a bright disc or Gaussian, not for {signal.describe()}.")
    shape: Literal["disc", "gaussian"] = "disc" if isinstance(signal, Disc) else "gaussian"
    return {"signal": Lesion(shape=shape, diameter=signal.diameter, amplitude=signal.contrast)}
