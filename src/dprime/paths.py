"""Where the workflow's files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_CHECKOUT = PACKAGE.parents[1]
# An editable install holds a stale copy of the workflow, so a checkout's own comes first.
PIPELINE = _CHECKOUT if (_CHECKOUT / "Snakefile").is_file() and PACKAGE.parent.name == "src" else PACKAGE / "pipeline"
