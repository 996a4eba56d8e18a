"""Run the benchmarks, or those named: `make bench ONLY=solving`. Keep the machine otherwise idle."""

import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

SUITES = ["solving", "playing"]

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or SUITES:
    print(f"\n{name}")
    with tempfile.TemporaryDirectory() as folder:
        for measure, figure in importlib.import_module(f"benchmarks.{name}").measures(Path(folder)):
            print(f"  {measure:<52} {figure}", flush=True)
