"""The kinds of observer. A new one is a module, and its class here."""

from pathlib import Path

from dprime.core.component import Kinds
from dprime.core.messages import not_among
from dprime.core.observer import Observer
from dprime.errors import DprimeError
from dprime.io.records import read_record
from dprime.observers.channelised import DifferenceOfGaussiansCHO, GaborCHO, LaguerreGaussCHO
from dprime.observers.ideal import Ideal
from dprime.observers.linear import Hotelling, RegularisedHotelling
from dprime.observers.matched import NPW, NPWE
from dprime.observers.networks import ResNet
from dprime.observers.scanning import Prewhitening, ScanningCHO, ScanningNPWE, ScanningObserver
from dprime.observers.search_networks import ConvNet, MaskRCNN
from dprime.observers.user_observer import PythonObserver

OBSERVERS = Kinds[Observer](
    Hotelling,
    RegularisedHotelling,
    GaborCHO,
    LaguerreGaussCHO,
    DifferenceOfGaussiansCHO,
    NPW,
    NPWE,
    PythonObserver,
    ResNet,
    Ideal,
)
SEARCH_OBSERVERS = Kinds[Observer](Prewhitening, ScanningNPWE, ScanningCHO, ConvNet, MaskRCNN)


def load_observer(folder: Path | str, name: str | None = None) -> Observer:
    """Load a fitted observer.

    Args:
        folder: Where its `save` wrote it, or a run's folder in `work/linear_observers` or `work/network_observers`.
        name: Which one, if several were saved together.

    Examples:
        >>> import tempfile
        >>> import dprime as dp
        >>> task = dp.Task(dp.PowerLaw(size=16), dp.Disc(diameter=5))
        >>> images = dp.simulate(task, dp.ImagingSystem(blur_sd=0, sigma_p=0, sigma_g=5), training_images=500)
        >>> folder = tempfile.mkdtemp()
        >>> dp.NPW().fit(images).save(folder)
        >>> dp.load_observer(folder).kind
        'npw'
    """
    record = read_record(folder)
    if settings := record.get("network"):
        kinds = OBSERVERS if settings["kind"] in OBSERVERS.classes else SEARCH_OBSERVERS
        return kinds.from_record(settings).load(Path(folder), "")
    kinds, saved = (OBSERVERS, record["observers"]) if "observers" in record else (SEARCH_OBSERVERS, record["scanners"])
    if (name := name or (next(iter(saved)) if len(saved) == 1 else "")) not in saved:
        raise DprimeError(not_among("name", name, saved))
    settings = saved[name].get("settings")  # version 0.1 saved none for scanning observers
    return (kinds.from_record(settings) if settings else ScanningObserver()).load(Path(folder), name)
