"""Progress with an estimate, as whole lines, since jobs share a terminal."""

import logging
import time
from collections.abc import Iterable, Iterator

logger = logging.getLogger("dprime.progress")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.2g} min"
    return f"{seconds / 3600:.1f} h" if seconds < 360_000 else f"{seconds / 86_400:,.0f} days"


def size(count: float) -> str:
    """Of so many bytes."""
    unit, scale = ("TB", 1e12) if count >= 1e12 else ("GB", 1e9) if count >= 1e9 else ("MB", 1e6)
    return f"{count / scale:,.{int(unit != 'MB')}f} {unit}"


def track[Item](items: Iterable[Item], total: int, what: str) -> Iterator[Item]:
    """Yield `items`, and report after 10 s, then less and less often."""
    start = time.monotonic()
    due = 10.0
    for done, item in enumerate(items, 1):
        yield item
        elapsed = time.monotonic() - start
        if elapsed >= due and done < total:
            left = duration(elapsed * (total - done) / done)
            logger.info("%s: %d%%, about %s left", what, 100 * done // total, left)
            due = elapsed + min(max(15, elapsed / 4), 600)
