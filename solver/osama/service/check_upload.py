"""The first look at an upload. It has a process of its own, so that no file can bring the server down."""

import json
import logging
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import osama
from osama.deals.formats import workbooks
from osama.deals.numbered import deals_in_ranges
from osama.deals.sources import Renamed, decoded
from osama.game.words import printable
from osama.service.limits import Limits

if TYPE_CHECKING:  # FastAPI would double the time that the process takes to start
    from osama.service.models import Upload


def check_upload(path: Path, options: "Upload", limits: Limits) -> None:
    """Raise now what the reader would raise outright, and LimitError for ranges that stand for too many deals."""
    request = {"path": str(path), "options": options.model_dump(), "limits": asdict(limits)}
    command, name = [sys.executable, "-P", "-m", __name__], printable(options.name)
    try:
        check = subprocess.run(
            command, input=json.dumps(request).encode(), capture_output=True, timeout=limits.check_seconds
        )
    except subprocess.TimeoutExpired:
        raise osama.LimitError(
            f"{name}: an upload may take at most {limits.check_seconds:g} seconds to check"
        ) from None
    if check.returncode:
        logging.getLogger("osama").error("The check of an upload crashed.\n%s", check.stderr.decode(errors="replace"))
        raise osama.MalformedError(f"{name}: it cannot be read (the reader ended with status {check.returncode})")
    if check.stdout:
        refusal = json.loads(check.stdout)
        raise (osama.LimitError if refusal["is_limit"] else osama.MalformedError)(refusal["reason"])


def _check(upload: Renamed, rules: osama.Rules, limits: Limits) -> None:
    with upload.path.open("rb") as file:
        deals = size = 0
        for block in () if file.peek(4).startswith(workbooks.SIGNATURE) else decoded(file):
            deals, size = deals + (deals_in_ranges(block) if ":" in block else 0), size + len(block)
            if deals > limits.deals_per_job:
                raise osama.LimitError(f"a job may have at most {limits.deals_per_job:,} deals")
            if size > limits.upload_bytes:
                raise osama.LimitError(f"an upload may have at most {limits.upload_bytes:,} bytes, unpacked")
    next(iter(osama.read_deals(upload, rules=rules)))


def _main() -> None:
    request = json.load(sys.stdin)
    options = request["options"]
    try:
        rules = osama.Rules.parse(options["targets"], options["jokers"])
        _check(Renamed(Path(request["path"]), options["name"]), rules, Limits(**request["limits"]))
    except osama.OsamaError as error:
        json.dump({"reason": str(error), "is_limit": isinstance(error, osama.LimitError)}, sys.stdout)


if __name__ == "__main__":
    _main()
