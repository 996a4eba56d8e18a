"""A strategy's errors, as its author wants to read them."""

import os
import traceback
from pathlib import Path

from osama.engine import views
from osama.engine.view import View


def own_traceback(error: BaseException) -> str:
    """The error with the strategy's own frames, and not the arena's above them."""
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parents[1]) + os.sep, views.__file__, "<frozen ")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    text = "".join(report.format()).rstrip()
    if isinstance(error, AttributeError) and isinstance(error.obj, View) and hasattr(views.Views, error.name or ""):
        return f"{text} (Views have it: is @osama.batched missing?)"
    return text
