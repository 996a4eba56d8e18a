"""Errors as JSON, the form in which they reach clients and pass between the service's processes."""

from typing import Any

from osama.errors import ErrorKind, LimitError, MalformedError, OsamaError, Place

Problem = dict[str, Any]
"""The fields of `models.Problem`. That is not used here, since its imports would slow the check of an upload."""

_STATUS_KINDS = {
    400: ErrorKind.MALFORMED,
    408: ErrorKind.LIMIT,
    413: ErrorKind.LIMIT,
    429: ErrorKind.LIMIT,
    507: ErrorKind.LIMIT,
}


def problem_of(error: OsamaError) -> Problem:
    return {"detail": str(error), "kind": error.kind, "place": place_fields(error.place)}


def http_problem(status: int, detail: str) -> Problem:
    """For a refusal that only a server makes."""
    return problem_of(OsamaError(detail, kind=_STATUS_KINDS.get(status)))


def error_of(problem: Problem) -> LimitError | MalformedError:
    """The reader's error, from what `problem_of` made of it."""
    kind, fields = ErrorKind(problem["kind"]), problem["place"]
    place = None
    if fields:
        place = Place(*(fields[name] for name in Place._fields))._replace(items=tuple(fields["items"]))
    error_class = LimitError if kind == ErrorKind.LIMIT else MalformedError
    return error_class(problem["detail"], kind=kind, place=place)


def place_fields(place: Place | None) -> dict[str, Any] | None:
    return None if place is None else {"text": str(place), **place._asdict()}
