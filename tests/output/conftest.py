"""Fixtures for the tests that open pinn's files with other people's readers."""

import io
import json
import os
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PINN_BUILD", ROOT / "build")).resolve()

Array = NDArray[np.float64]


def pinn(*arguments: object, statuses: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([BUILD / "pinn", *map(str, arguments)], capture_output=True, text=True, check=False)
    assert done.returncode in statuses, done.stderr
    return done


@dataclass(frozen=True)
class Run:
    folder: Path
    problem: Mapping[str, Any]

    def evaluate(self, names: list[str], points: Array) -> Array:
        """The unknowns, from `pinn eval`."""
        path = self.folder / "points.csv"
        np.savetxt(
            path, points, fmt="%.17g", delimiter=",", header=",".join(names), comments="", encoding="utf-8"
        )
        printed = pinn("eval", self.folder, "--points", path).stdout
        return np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1, ndmin=2)[:, len(names) :]

    def export(self, kind: str, name: str, *options: object) -> Path:
        pinn("export", self.folder, "--format", kind, "-o", self.folder / name, *options)
        return self.folder / name


Solver = Callable[[Mapping[str, Any]], Run]


@pytest.fixture(scope="session")
def solve(tmp_path_factory: pytest.TempPathFactory) -> Solver:
    """Solves each distinct problem once. A model need not converge to be exported."""
    runs: dict[str, Run] = {}

    def run(problem: Mapping[str, Any]) -> Run:
        written = json.dumps(problem, indent=1, ensure_ascii=False)
        if written not in runs:
            folder = tmp_path_factory.mktemp("run")
            (folder / "case.yaml").write_text(written, encoding="utf-8")
            pinn("solve", folder / "case.yaml", "-o", folder, "--device", "cpu", statuses=(0, 3))
            runs[written] = Run(folder, problem)
        return runs[written]

    return run
