"""The kinds of imaging system. A new one is a module, and its class here."""

from dprime.core.component import Kinds
from dprime.core.system import System
from dprime.systems.blur import ImagingSystem
from dprime.systems.user_system import PythonSystem

SYSTEMS = Kinds[System](ImagingSystem, PythonSystem, default="blur")
