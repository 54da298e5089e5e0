"""Training that Python can watch and stop."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass

from ._library import Context, ProgressCallback, decode, lib


@dataclass(frozen=True)
class Progress:
    """The state of a run. `fraction` is an estimate, from 0 to 1."""

    step: int
    fraction: float
    loss: float
    seconds: float
    activity: str


def _read(state: int) -> Progress:
    return Progress(
        lib.pinn_progress_step(state),
        lib.pinn_progress_fraction(state),
        lib.pinn_progress_loss(state),
        lib.pinn_progress_seconds(state),
        decode(lib.pinn_progress_activity(state)),
    )


def supervise(
    context: Context, train: Callable[[], int], watch: Callable[[Progress], object] | None
) -> tuple[int, BaseException | None]:
    """Runs `train`, and returns its status and the exception that stopped it, if any.

    Python raises the exceptions of signals wherever the main thread is, and ctypes swallows those that land
    in a callback. So training gets a thread of its own, and `watch` runs on the caller's.
    """
    news: queue.SimpleQueue[Progress | None] = queue.SimpleQueue()
    stop, done = threading.Event(), threading.Event()
    statuses: list[int] = []

    def report(_user: int, state: int) -> int:
        if watch and news.empty():
            news.put(_read(state))
        return stop.is_set()

    def work() -> None:
        try:
            statuses.append(train())
        finally:
            done.set()
            news.put(None)

    callback = ProgressCallback(report)
    context.keep_alive = callback
    context.call(lib.pinn_set_progress, callback, None)
    worker = threading.Thread(target=work, name="pinn")
    try:
        worker.start()
        while not (done.is_set() and news.empty()):
            try:
                # A signal that reaches another thread is only noticed when this one wakes.
                progress = news.get(timeout=0.1)
            except queue.Empty:
                continue
            if progress and watch:
                watch(progress)
    except BaseException as reason:
        stop.set()
        if worker.ident is None:
            raise
        done.wait()
        return statuses[0], reason
    return statuses[0], None
