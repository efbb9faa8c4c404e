"""A compressed breast as attenuation on a grid."""

from dataclasses import dataclass

from torch import Tensor

# Per millimetre, at 20 keV.
FAT, GLAND, SKIN = 0.0511, 0.0776, 0.0703


@dataclass
class Volume:
    """Indexed [z, y, x]: up from the detector, along the chest wall, and away from it.

    It rests on z = 0, is centred on y = 0, and starts at x = 0.
    """

    attenuation: Tensor
    inside: Tensor  # where a lesion may lie: tissue under the skin
    spacing: tuple[float, float, float]  # millimetres

    @property
    def thickness(self) -> float:
        return len(self.attenuation) * self.spacing[0]
