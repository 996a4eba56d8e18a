"""Run the benchmarks, or those named: `make bench ONLY=solving`. Keep the machine otherwise idle."""

import importlib
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

SUITES = ["solving", "roads", "reading", "playing", "plugins", "judging", "learning", "serving", "cluster"]

if __name__ == "__main__":  # Dask's workers import this file too
    if len(sys.argv) != 2:
        # A process each, because a child's peak memory starts from its parent's.
        for name in sys.argv[1:] or SUITES:
            subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
        sys.exit()
    print(f"{sys.argv[1]}: {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        for measure, figure in importlib.import_module(f"benchmarks.{sys.argv[1]}").measures(Path(folder)):
            print(f"  {measure:<52} {figure}", flush=True)
