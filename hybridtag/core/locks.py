"""Locks that survive a fork. A forked child has no other threads, so a lock that one of them held would never open."""

import os
import threading
from enum import IntEnum
from typing import Any
from weakref import WeakSet


class Rank(IntEnum):
    """A thread that holds a lock may take only those of a later rank."""

    TAGGER = 0
    TABLE = 1
    COMPILER = 2


_locks: dict[Rank, WeakSet[Any]] = {rank: WeakSet() for rank in Rank}
_forking = threading.RLock()
_held: list[Any] = []


def new_lock(rank: Rank = Rank.TABLE) -> "threading.RLock":
    lock = threading.RLock()
    guard_forks(lock, rank)
    return lock


def guard_forks(lock: Any, rank: Rank) -> None:
    """Make a fork wait for the lock, so that what it protects is whole in the child."""
    _locks[rank].add(lock)


def _take_all() -> None:
    _forking.acquire()
    for rank in Rank:
        for lock in list(_locks[rank]):
            lock.acquire()
            _held.append(lock)


def _release_all() -> None:
    while _held:
        _held.pop().release()
    _forking.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_take_all, after_in_parent=_release_all, after_in_child=_release_all)
