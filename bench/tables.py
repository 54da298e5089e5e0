#!/usr/bin/env python3
"""Measures pinn beside its peers, and rewrites the tables of docs/performance.md. Needs an idle machine."""

import argparse
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORKLOADS = sorted(path.stem for path in HERE.glob("problems/*.yaml"))
PEERS = ("torch", "jax", "jax-taylor")
ONE_CORE = ("taskset", "--cpu-list", str(min(os.sched_getaffinity(0))))
# Without these, the peers spend up to half of a step in the allocator.
TUNED_MALLOC = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "4000000000", "MALLOC_ARENA_MAX": "1"}
# A step this small would otherwise time JAX's dispatch.
SCANNED = {"jax": "jvp,flat,scan=100", "jax-taylor": "vjp,T,flat,scan=100"}
MPIRUN = ("mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2")

Table = list[list[str]]


def run(*command: object, environment: dict[str, str] | None = None) -> dict[str, Any]:
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=os.environ | (environment or {}), capture_output=True, text=True, check=False
    )
    if done.returncode not in (0, 3):
        sys.exit(f"{' '.join(words)}: {done.stderr}")
    return json.loads(done.stdout)


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder

    def own_ms(self, workload: str, *words: object, launcher: Sequence[str] = ()) -> float:
        path = HERE / f"problems/{workload}.yaml"
        return run(*launcher, self.options.pinn, "bench", path, "--json", "--device", "cpu", *words)[
            "ms_per_step"
        ]

    def peer_ms(self, peer: str, workload: str, precision: str) -> float:
        words = ["--peer", peer, "--workload", workload, "--dtype", precision, "--seconds", "1"]
        if workload == "fokker_planck" and peer in SCANNED:
            words += ["--variant", SCANNED[peer]]
        script = HERE / "peers/step_time.py"
        return run(*ONE_CORE, self.options.python, "-B", script, *words, environment=TUNED_MALLOC)["ms"]

    def medians(self, measure: Callable[..., list[float]], *arguments: str) -> list[float]:
        rounds = [measure(*arguments) for _ in range(self.options.rounds)]
        return [statistics.median(column) for column in zip(*rounds, strict=True)]

    def race(self, workload: str, precision: str) -> list[float]:
        own = self.own_ms(workload, "--threads", 1, "--set", f"precision={precision}", launcher=ONE_CORE)
        return [own, *(self.peer_ms(peer, workload, precision) / own for peer in PEERS)]

    def peers(self, precision: str) -> Table:
        rows = [self.medians(self.race, workload, precision) for workload in WORKLOADS]
        means = [statistics.geometric_mean(column) for column in zip(*rows, strict=True)]
        return [
            [f"Workload, {precision}", "pinn, ms", *PEERS],
            *(
                [workload, f"{row[0]:.3g}", *(f"{ratio:.2f}×" for ratio in row[1:])]
                for workload, row in zip(WORKLOADS, rows, strict=True)
            ),
            ["Geometric mean", "", *(f"**{mean:.2f}×**" for mean in means[1:])],
        ]

    def share(self, workload: str) -> list[float]:
        one = self.own_ms(workload, "--threads", 1)
        threads = self.own_ms(workload, "--threads", 2)
        return [one / threads, one / self.own_ms(workload, "--threads", 1, launcher=MPIRUN)]

    def cores(self) -> Table:
        return [["Workload", "Two threads", "Two ranks"]] + [
            [workload, *(f"{ratio:.2f}×" for ratio in self.medians(self.share, workload))]
            for workload in WORKLOADS
        ]

    def points(self) -> Table:
        table = [["Points of poisson2d", "ms", "Peak memory, MB"]]
        for count in (10**4, 10**5, 10**6):
            memory = self.folder / "memory"
            measured = ("time", "--format", "%M", "--output", str(memory))
            settings = (
                "--set",
                f"sampling.points={count}",
                "--set",
                f"sampling.boundary_points={count // 8}",
            )
            ms = self.own_ms("poisson2d", "--threads", 1, *settings, launcher=measured)
            table.append([f"{count:,}", f"{ms:.0f}", f"{int(memory.read_text()) / 1024:.1f}"])
        return table

    def burgers(self) -> Table:
        table = [["Option", "Seconds", "Error"]]
        for words in (("--tolerance", "1e-3"), ("--time-limit", "2.3"), ("--tolerance", "3e-5"), ()):
            start = time.perf_counter()
            run(*ONE_CORE, self.options.pinn, "solve", ROOT / "problems/burgers.yaml", "--json", "--quiet",
                "--device", "cpu", "-o", self.folder / "burgers", *words)  # fmt: skip
            seconds = time.perf_counter() - start
            error = run(self.options.pinn, "verify", self.folder / "burgers", "--json")["difference"]["u"]
            table.append([f"`{' '.join(words)}`" if words else "none", f"{seconds:.1f}", f"{error:.0e}"])
        return table

    def start_up(self) -> Table:
        model = self.folder / "poisson"
        run(self.options.pinn, "solve", ROOT / "problems/poisson.yaml", "--json", "--quiet", "-o", model)
        times = []
        for _ in range(21):
            start = time.perf_counter()
            run(self.options.pinn, "eval", model, "--at", "x=0.3,y=0.4", "--json")
            times.append(time.perf_counter() - start)
        return [
            ["Command", "ms"],
            ["`pinn eval` of one point", f"{math.ceil(1e3 * statistics.median(times))}"],
        ]


def write_table(name: str, table: Table) -> None:
    """Replaces the table that follows the comment `<!-- name -->`."""
    lines = ["| " + " | ".join(row) + " |\n" for row in table]
    lines.insert(1, "|---" * len(table[0]) + "|\n")
    print("".join(lines), flush=True)
    page = ROOT / "docs/performance.md"
    marker = f"<!-- {name} -->\n"
    text = re.sub(marker + r"(\|.*\n)*", lambda _: marker + "".join(lines), page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")


def main() -> None:
    tables: dict[str, Callable[[Bench], Table]] = {
        "f32": lambda bench: bench.peers("f32"),
        "f64": lambda bench: bench.peers("f64"),
        "cores": Bench.cores,
        "points": Bench.points,
        "burgers": Bench.burgers,
        "start-up": Bench.start_up,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"some of: {' '.join(tables)}")
    parser.add_argument("--pinn", default=ROOT / "build/pinn")
    parser.add_argument("--python", default="python3", help="an interpreter that has jax, optax and torch")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if not set(options.tables) <= set(tables):
        parser.error(f"the tables are: {' '.join(tables)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.tables or tables:
            write_table(name, tables[name](Bench(options, Path(folder))))


if __name__ == "__main__":
    main()
