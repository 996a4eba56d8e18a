"""JSON, JSON Lines and Python literals, as values. `records` finds the deals in them.

A file with a whole value on its first line, and another after it, is streamed a line at a time. Any other
is one document. Comments, and a code fence with whatever lies outside it, are passed over.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from osama.deals.formats.text.passed_over import PassedOver
from osama.deals.sources import each_line
from osama.errors import LimitError, MalformedError, Place

LARGEST_DOCUMENT = 32_000_000
LARGEST_LITERAL = 1_000_000  # Python's parser takes hundreds of bytes for each character
MOST_CONTAINERS = 2_000_000
DEEPEST_NESTING = 20
TOO_DEEP = f"the JSON is nested more than {DEEPEST_NESTING} deep"

_BETWEEN = r"(?:\s*+(?:;|(?:#|//|```).*+|/\*(?s:.*?)\*/))*+\s*+"
_PREAMBLE = re.compile(rf"(?P<prose>(?:[^\[{{\n]{{0,200}}\n){{0,20}}?(?=```))?{_BETWEEN}(?:\w+ *= *(?=\[[\[{{(]|\{{))?")
_GAP = re.compile(_BETWEEN)
# Lists of bare cards, like [3C, TC], ['3C', 'TC'] or NumPy's [[3 10 ..., are plain text.
_OPENING = re.compile(r"""\{\s*(?:["}]|'[^'\n]*'\s*:)|\[\s*["\[{\]]|[\[(]\s*\((?=[^()]*['"])(?:[^(),]*,){2}""")
_MATRIX = re.compile(r"\[\[(?: *[0-9.]+ ){3}")
# A first line that leaves nothing open for the second, and a second that opens a value of its own.
_VALUE_A_LINE = re.compile(r'[\[{(].*[^\s,:\[{(][ \t]*\n\s*[\[{(]|\{".*\n\{".*\}[ \t]*(\n\s*\{|\s*$)')
_PROSE = re.compile(r"\n[A-Za-z][^\[\]{}0-9]{0,500}")
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"')
_LITERAL_PARTS = re.compile(
    r"""(?x) "(?:[^"\\\n]|\\.)*+"? | [bu]?'(?:[^'\\\n]|\\.)*+'? | (?:\#|//).* | /\*(?s:.*?)\*/ | [0-9][\w.+-]*
    | true | false | null | True | False | None | NaN | Infinity | (?P<name> [A-Za-z_]\w* | [=<] )"""
)
_CLOSED = re.compile(r"[\]}]\s*\n(?=[`A-Za-z])")  # what follows is a fence or prose
_LOOKED_AT = 300
_ONLY_IN_PYTHON = ("'", "(", "True", "False", "None")
_decode = json.JSONDecoder().raw_decode


def is_document(head: str) -> bool:
    """Does a file that begins like this hold JSON, or Python's lists and dictionaries?"""
    start = _start(head)
    return bool(_OPENING.match(head, start)) and not _MATRIX.match(head, start)


def is_code(head: str) -> bool:
    """Does what seems a document begin with names outside quotes, as JavaScript's objects and `Card(...)` do?"""
    start = _start(head)
    closed = _CLOSED.search(head, start, start + _LOOKED_AT)
    end = closed.end() if closed else start + _LOOKED_AT
    return any(part["name"] and part.end() < end for part in _LITERAL_PARTS.finditer(head, start, end))


def has_value_a_line(head: str) -> bool:
    return bool(_VALUE_A_LINE.match(head, _start(head)))


def value_lines(head: str, blocks: Iterable[str]) -> Iterator[tuple[int, Any]]:
    """The number and value of each line. A broken line has a MalformedError as its value. `blocks` include `head`."""
    start = _start(head)
    skipped, fences = head.count("\n", 0, start), re.findall(r"(?m)^```.*\n", head[:start])
    in_fence, in_prose, prose = True, False, PassedOver()
    prose.add(1, head[:start])
    for number, line in enumerate(each_line(blocks), 1):
        if number <= skipped:
            continue
        try:
            value, end = _decode(line)
            if end + 1 == len(line):
                yield number, value
                continue
        except (ValueError, RecursionError):
            pass
        if line.startswith("```"):
            in_fence = not in_fence
            in_prose = bool(fences) and not (in_fence and line == fences[0])
        elif in_prose:
            prose.add(number, line)
        elif not _GAP.fullmatch(line):
            try:
                yield from ((number, value) for value in _values(line.removesuffix("\n")))
            except MalformedError as error:
                yield number, error
    yield from prose.decks()


def document_values(blocks: Iterable[str]) -> list[Any]:
    """The values in one document: usually just one."""
    parts, size = [], 0
    for block in blocks:
        parts.append(block)
        if (size := size + len(block)) > LARGEST_DOCUMENT:
            raise LimitError(f"a JSON document may have {LARGEST_DOCUMENT:,} characters; use JSON Lines for more")
    text = "".join(parts)
    if _containers(text) > MOST_CONTAINERS and _containers(_STRING.sub("", text)) > MOST_CONTAINERS:
        raise LimitError(f"a JSON document may have {MOST_CONTAINERS:,} lists and objects; use JSON Lines for more")
    prose = PassedOver()
    if "```" in text[: _start(text)]:
        text = "".join(_fenced(text, prose))
    return [*_values(text), *(error.at(Place(line=number)) for number, error in prose.decks())]


def _fenced(text: str, prose: PassedOver) -> Iterator[str]:
    """The text with all but the documents in its code fences left blank."""
    number = 1
    for place, piece in enumerate(re.split(r"(?m)^```.*", text)):
        if place % 2 and is_document(piece):
            yield piece
        else:
            prose.add(number, piece)
            yield "\n" * piece.count("\n")
        number += piece.count("\n")


def _start(text: str) -> int:
    return match.end() if (match := _PREAMBLE.match(text)) else 0


def _containers(text: str) -> int:
    return text.count("[") + text.count("{")


def _values(text: str) -> list[Any]:
    try:
        return _json_values(text)
    except json.JSONDecodeError as error:
        if (literal := _literal(text)) is not None:
            return literal
        if len(text) > LARGEST_LITERAL and text.startswith(_ONLY_IN_PYTHON, error.pos):
            raise LimitError(f"a Python literal may have {LARGEST_LITERAL:,} characters; save it as JSON") from None
        place = Place(line=error.lineno if "\n" in text else None, column=error.colno)
        raise MalformedError(f"broken JSON at {place}: {_json_fault(text, error)}", place=place) from None


def _json_fault(text: str, error: json.JSONDecodeError) -> str:
    """Some of Python's own messages stop short, since it means to add the place."""
    if error.msg.startswith("Unterminated") or error.pos >= len(text.rstrip()):
        return "it ends too soon, and may have been cut off"
    return error.msg.removesuffix(" at")


def _json_values(text: str) -> list[Any]:
    decoder = json.JSONDecoder(parse_int=_integer) if re.search("[0-9]{100}", text) else json.JSONDecoder()
    values, at = [], _start(text)
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = gap.end() if (gap := _GAP.match(text, at)) else at
            if at < len(text) and text[at] not in "[{":
                if _PROSE.fullmatch(text, at - 1):
                    break
                raise json.JSONDecodeError("Extra data", text, at)
    except RecursionError:
        raise LimitError(TOO_DEEP) from None
    return values


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 100 else digits


def _literal(text: str) -> list[Any] | None:
    """The value of a Python literal, in a list, or None if the text is not one."""
    if "'" in text and '"' not in text and "\\" not in text:
        with suppress(json.JSONDecodeError):
            return _json_values(text.replace("'", '"'))  # most are JSON but for their quotes, and that is far quicker
    try:
        with warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(text[_start(text) :])] if len(text) <= LARGEST_LITERAL else None
    except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
        return None
