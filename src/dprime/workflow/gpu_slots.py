"""Places on GPUs. Snakemake gives a local job no card, so jobs share them out by file locks, which a kill releases.

A card's free memory is cut into seats. A job takes one, on the card with the fewest jobs, or else a whole card.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import BaseFileLock, Timeout

from dprime.core.digest import digest
from dprime.errors import DprimeError
from dprime.io.locks import NO_FLOCK, file_lock

SEAT_MB = 9000
MOST_SEATS = 8
CONTEXT_MB = 1000  # what a process takes of a card outside torch's allocator


@dataclass(frozen=True)
class Card:
    name: str  # as CUDA_VISIBLE_DEVICES has it
    key: str  # the same for every process
    total_mb: int = 0  # 0 if unknown, as for a MIG instance
    free_mb: int = 0


def visible_cards(given: str | None) -> list[Card]:
    """The cards that CUDA_VISIBLE_DEVICES, as `given`, allows. Asking CUDA itself would fix that set for good."""
    query = ["nvidia-smi", "--query-gpu=index,uuid,memory.total,memory.free", "--format=csv,noheader,nounits"]
    try:
        lines = subprocess.run(query, capture_output=True, text=True, check=True, timeout=60).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        lines = []
    rows = [row for line in lines if len(row := line.split(", ")) == 4]
    cards = []
    for name in [row[1] for row in rows] if given is None else map(str.strip, given.split(",")):
        if not (name.isdigit() or name.startswith(("GPU-", "MIG-"))):
            break  # as CUDA does, at "-1" or the like
        _, key, *memory = next((row for row in rows if name == row[0] or row[1].startswith(name)), ["", name])
        cards.append(Card(name, key, *(int(each) if each.isdigit() else 0 for each in memory)))
    return cards


class Seat:
    """One job's place."""

    def __init__(self) -> None:
        self.cards = partial(visible_cards, os.environ.get("CUDA_VISIBLE_DEVICES"))
        self.folder = Path(tempfile.gettempdir(), f"dprime-gpus-{digest(str(Path.home()))}")
        self.card: Card | None = None
        self.share: float | None = None  # of the card's memory; None if the job has the card to itself
        self._held: list[BaseFileLock] = []

    def take(self, *, whole: bool, when_waiting: Callable[[], None] = lambda: None) -> Card | None:
        """Wait for a place. Taken again, it is on the same card, since a process cannot move."""
        self.leave()
        if not (cards := self.cards()):
            return None
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self._check_locks()
        # Whoever waits holds up those behind it, so small jobs cannot keep a whole card from ever coming free.
        with file_lock(self.folder / f"{digest([card.key for card in cards])}.queue"):
            while not self._try([card for card in cards if not self.card or card.key == self.card.key], whole):
                when_waiting()
                time.sleep(0.5)
                cards = self.cards() or cards
        return self.card

    def leave(self) -> None:
        while self._held:
            self._held.pop().release()

    def _check_locks(self) -> None:
        try:
            with file_lock(self.folder / "counting"):
                pass
        except OSError as error:
            if error.errno not in NO_FLOCK:
                raise
            raise DprimeError(
                f"Jobs share out GPUs by file locks, which {self.folder.parent} does not have. Set TMPDIR to a "
                "folder on a local disk."
            ) from None

    def _try(self, cards: list[Card], whole: bool) -> bool:
        with file_lock(self.folder / "counting"):
            vacant = {card: self._vacant(card) for card in cards}
            jobs = {card: MOST_SEATS - len(locks) for card, locks in vacant.items()}
            room = {card: self._room(card, is_idle=not jobs[card]) for card in cards}
            seats = {card: 1 if whole else min(max(room[card] // SEAT_MB, 1), MOST_SEATS) for card in cards}
            # A card that other programs have nearly filled is used only if all are so.
            roomy = [card for card in cards if room[card] >= min(SEAT_MB, card.total_mb / 2)] or cards
            if open_cards := [card for card in roomy if jobs[card] < seats[card]]:
                self.card = card = min(open_cards, key=lambda card: (jobs[card], -room[card]))
                self.share = (room[card] / seats[card] - CONTEXT_MB) / card.total_mb if seats[card] > 1 else None
                self._held = vacant[card][: 1 if self.share else None]
            for lock in (lock for locks in vacant.values() for lock in locks if lock not in self._held):
                lock.release()
        return bool(open_cards)

    def _vacant(self, card: Card) -> list[BaseFileLock]:
        """Takes every seat that is not taken."""
        locks = [file_lock(self.folder / f"{digest(card.key)}.{n}") for n in range(MOST_SEATS)]
        for lock in locks:
            with suppress(Timeout):
                lock.acquire(blocking=False)
        return [lock for lock in locks if lock.is_locked]

    def _room(self, card: Card, *, is_idle: bool) -> int:
        """The memory that was free when no job was on the card: those on it now may not have taken theirs yet."""
        note = self.folder / f"{digest(card.key)}.room"
        if is_idle or not note.exists():
            note.write_text(str(card.free_mb))
        return int(note.read_text())
