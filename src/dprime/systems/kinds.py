"""The kinds of imaging system. A new one is a module, and its class here."""

from dprime.core.component import Kinds
from dprime.core.system import System
from dprime.systems.blur import ImagingSystem
from dprime.systems.ct import CT
from dprime.systems.mri import MRI
from dprime.systems.user_system import PythonSystem

SYSTEMS = Kinds[System](ImagingSystem, CT, MRI, PythonSystem, default="blur")
