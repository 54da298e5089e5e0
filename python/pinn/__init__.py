"""Solves differential equations with physics-informed neural networks.

>>> import pinn
>>> model = pinn.solve(
...     {"domain": {"t": [0, 1]}, "unknowns": ["y"], "equations": ["y' = -y"], "conditions": ["y(0) = 1"]}
... )
>>> round(float(model(1.0)), 6)
0.367879
"""

from . import _library
from ._errors import (
    Error,
    InputError,
    Interrupted,
    MachineError,
    NoReferenceError,
    NotConvergedError,
    PinnWarning,
)
from ._model import Model, load
from ._progress import Progress
from ._solve import check, solve

__version__: str = _library.lib.pinn_version().decode()

__all__ = [
    "Error",
    "InputError",
    "Interrupted",
    "MachineError",
    "Model",
    "NoReferenceError",
    "NotConvergedError",
    "PinnWarning",
    "Progress",
    "check",
    "load",
    "solve",
]

# Tracebacks and help() then show the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
