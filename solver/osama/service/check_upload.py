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
from osama.game.words import in_seconds, printable
from osama.service.limits import Limits
from osama.service.problems import error_of, problem_of

if TYPE_CHECKING:  # FastAPI would double the time that the process takes to start
    from osama.service.models import Upload


def check_upload(path: Path, options: "Upload", limits: Limits) -> None:
    """Raise the reader's error if it refuses the whole file, or LimitError if its ranges stand for too many deals."""
    request = {"path": str(path), "options": options.model_dump(), "limits": asdict(limits)}
    command = [sys.executable, "-P", "-m", __name__]
    place = osama.Place(printable(options.name))
    try:
        check = subprocess.run(
            command, input=json.dumps(request).encode(), capture_output=True, timeout=limits.check_seconds
        )
    except subprocess.TimeoutExpired:
        reason = f"an upload may take at most {in_seconds(limits.check_seconds)} to check"
        raise osama.LimitError(reason).at(place) from None
    if check.returncode:
        logging.getLogger("osama").error("The check of an upload crashed.\n%s", check.stderr.decode(errors="replace"))
        raise osama.MalformedError(f"it cannot be read (the reader ended with status {check.returncode})").at(place)
    if check.stdout:
        raise error_of(json.loads(check.stdout))


def _check(upload: Renamed, rules: osama.Rules, limits: Limits) -> None:
    with upload.path.open("rb") as file:
        deals = size = 0
        is_workbook = file.peek(4).startswith(workbooks.SIGNATURE)  # the reader measures those itself
        for block in () if is_workbook else decoded(file):
            size += len(block)
            if ":" in block:
                deals += deals_in_ranges(block)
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
        json.dump(problem_of(error), sys.stdout)


if __name__ == "__main__":
    _main()
