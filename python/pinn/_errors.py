"""One exception for each status of the library."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._model import Model


class PinnWarning(UserWarning):
    """A warning from the library."""


class Error(Exception):
    """A failure, with the library's message."""


class MachineError(Error, RuntimeError):
    """The disk, the memory or a device failed."""


class InputError(Error, ValueError):
    """The problem, an option or an argument is wrong."""


class NotConvergedError(Error):
    """Training did not converge, or the reference disagrees. `model` is the best that was found."""

    model: Model


class NoReferenceError(Error):
    """No classical solution can be made for this kind of problem."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped training. `model` can be passed to `solve` as `resume`."""

    model: Model
