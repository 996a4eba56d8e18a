"""Measure everything again, or just the parts named, and redraw the page: `make results ONLY=clock`.

`ONLY=page` measures nothing.
"""

import json
import sys
import time
from pathlib import Path

from results.make.measures import MEASURES

HOME = Path(__file__).parent.parent

for name in [name for name in sys.argv[1:] or MEASURES if name != "page"]:
    start = time.monotonic()
    (HOME / "data" / f"{name}.json").write_text(json.dumps(MEASURES[name](), indent=1) + "\n")
    print(f"{name}: {time.monotonic() - start:.0f} s", flush=True)

from results.make.page import write_page  # noqa: E402

write_page(HOME, {name: json.loads((HOME / "data" / f"{name}.json").read_text()) for name in MEASURES})
