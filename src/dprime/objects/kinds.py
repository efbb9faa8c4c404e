"""The kinds of background and of signal. A new one is a module, and its class here."""

from dprime.core.component import Kinds
from dprime.core.task import Background, Signal
from dprime.objects.breast_slices import BreastSlices, VolumeSlices
from dprime.objects.calcifications import CalcificationSignal
from dprime.objects.ellipses import RandomEllipses
from dprime.objects.low_contrast import Insert, LowContrastPhantom
from dprime.objects.lumpy import ClusteredLumpy
from dprime.objects.power_law import PowerLaw
from dprime.objects.rayleigh import RayleighSignal
from dprime.objects.simple_lumpy import Lumpy
from dprime.objects.spots import Disc, Gaussian
from dprime.objects.user_functions import PythonBackground, PythonSignal
from dprime.objects.user_images import ImageBackground
from dprime.objects.user_slices import UserSlices

BACKGROUNDS = Kinds[Background](
    ClusteredLumpy,
    Lumpy,
    PowerLaw,
    LowContrastPhantom,
    RandomEllipses,
    BreastSlices,
    VolumeSlices,
    UserSlices,
    ImageBackground,
    PythonBackground,
)
SIGNALS = Kinds[Signal](Disc, Gaussian, Insert, RayleighSignal, CalcificationSignal, PythonSignal)
