"""Everyone's workspaces, each under its tab's secret token. They expire when idle and share a memory budget."""

import os
import secrets
import threading
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from kmapp.io import Table
from kmapp.ui.shell.workspace import Workspace


@dataclass
class _Entry:
    workspace: Workspace
    used: float = 0.0
    nbytes: int = 0
    session: str | None = None  # the connection that last claimed it


class Store:
    def __init__(self, budget: float, idle_seconds: float, clock: Callable[[], float] = time.time) -> None:
        self.budget, self.idle_seconds, self._clock = budget, idle_seconds, clock
        self.preloaded: tuple[Table, Path] | None = None  # open in every new workspace
        self._entries: OrderedDict[str, _Entry] = OrderedDict()  # the longest idle comes first
        self._lock = threading.Lock()

    def get(self, token: str) -> tuple[Workspace, bool]:
        """The token's workspace, and whether it had to be made."""
        with self._lock:
            new = token not in self._entries
            if new:
                self._entries[token] = _Entry(Workspace())
                if self.preloaded:
                    self._entries[token].workspace.open(*self.preloaded)
            self._entries.move_to_end(token)
            self._entries[token].used = self._clock()
            return self._entries[token].workspace, new

    def claim(self, token: str, session: str, is_connected: Callable[[str], bool]) -> str:
        """The token for a new connection. A duplicated tab arrives with one that is in use, and gets a copy."""
        with self._lock:
            if (entry := self._entries.get(token)) is None:
                return token
            if entry.session not in (None, session) and is_connected(entry.session or ""):
                token = secrets.token_hex(len(token) // 2)
                entry = self._entries[token] = _Entry(entry.workspace.copy(), self._clock())
            entry.session = session
            return token

    def weigh(self, token: str) -> None:
        """Take note of what a workspace holds after a run, and make room for it."""
        if entry := self._entries.get(token):
            entry.nbytes = entry.workspace.nbytes(shared=self.preloaded[0] if self.preloaded else None)
            self.trim(spare=token)

    def trim(self, spare: str | None = None) -> None:
        """Close idle workspaces, then the longest idle until the rest fit. The latest one always stays."""
        with self._lock:
            held = sum(entry.nbytes for entry in self._entries.values())
            kept = (spare, next(reversed(self._entries), None))
            for token, entry in list(self._entries.items()):
                in_the_way = held > self.budget and entry.nbytes > 0 and token not in kept
                if in_the_way or self._clock() - entry.used > self.idle_seconds:
                    held -= entry.nbytes
                    self._entries.pop(token).workspace.close()  # widgets' callbacks may still refer to it


STORE = Store(
    budget=float(os.environ.get("KMAPP_MEMORY_MB", 4096)) * 2**20,
    idle_seconds=float(os.environ.get("KMAPP_IDLE_MINUTES", 480)) * 60,
)
