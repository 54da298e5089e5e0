"""Runs clang-tidy once on each of the project's C files that a build folder compiles.

Usage: tidy.py BUILD_FOLDER JOBS [FILE...]
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def first_commands(build: Path) -> dict[str, dict[str, str]]:
    """A file that several targets compile would otherwise be linted for each."""
    commands: dict[str, dict[str, str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if entry["file"].endswith(".c"):
            commands.setdefault(entry["file"], entry)
    return commands


def lint(database: str, file: str) -> bool:
    done = subprocess.run(
        ["clang-tidy", "--quiet", "-p", database, file], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> int:
    commands = first_commands(Path(sys.argv[1]).resolve())
    files = [str(Path(file).resolve()) for file in sys.argv[3:]] or list(commands)
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(int(sys.argv[2])) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))
        passed = list(pool.map(lambda file: lint(database, file), files))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
