"""Does a restoration network help or hurt a detection task? Each stage, for use from Python."""

import lazy_loader

# The names are in __init__.pyi. Each is loaded on first use, so that commands and the Snakefile start without torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
