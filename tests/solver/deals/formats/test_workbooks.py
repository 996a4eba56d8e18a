"""A workbook is limited by what it really holds."""

import io
import random
import struct
import zipfile
import zlib
from types import SimpleNamespace

import openpyxl
import pytest
from openpyxl.styles import Font

import osama
from support import CLEAN, read
from workbooks import cell, edited, packed, parts, row, shared, workbook

DECKS = read("\n".join(CLEAN))
DECK = row(cell(CLEAN[0]))
LONG = "a long note " * 2500
SHEET = "xl/worksheets/s0.xml"


def saved(change):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for deck in CLEAN:
        book.active.append(deck.split())
    change(book)
    book.save(file)
    return file.getvalue()


def with_a_vast_hidden_sheet(book):
    sheet = book.create_sheet()
    sheet["A1"] = sheet["XFD1048576"] = "note"
    sheet.sheet_state = "hidden"


ORDINARY = {
    "a row's height": lambda book: setattr(book.active.row_dimensions[1_048_576], "height", 20),
    "a column's width": lambda book: setattr(book.active.column_dimensions["XFD"], "width", 20),
    "a bold empty cell": lambda book: setattr(book.active["XFD1048576"], "font", Font(bold=True)),
    "a formula with no value": lambda book: book.active.cell(1_048_576, 16_384, "=1+1"),
    "merged cells": lambda book: book.active.merge_cells("XFC1048576:XFD1048576"),
    "an empty sheet": lambda book: book.create_sheet(),
    "a chart sheet": lambda book: book.create_chartsheet(),
    "a hidden sheet": with_a_vast_hidden_sheet,
}


@pytest.mark.parametrize("change", ORDINARY)
def test_what_is_not_read_is_not_counted(change):
    assert read(saved(ORDINARY[change])) == DECKS


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<sheetData>", '<dimension ref="A1:XFD1048576"/><sheetData>'),
        ("<sst ", '<sst count="999999999999" uniqueCount="999999999999" '),
        ('Target="worksheets', 'Target="/xl/worksheets'),
        ("<v>0</v>", '<x:v xmlns:x="main">0</x:v>'),
    ],
)
def test_other_ways_to_write_a_workbook(old, new):
    assert read(packed(edited(parts(row(shared(0)), texts=[CLEAN[0], LONG]), old, new))) == DECKS[:1]


def test_a_long_text_costs_only_where_it_is_used():
    deals = read(workbook(row(shared(1)) * 20_000, texts=[LONG, CLEAN[0]]))
    assert deals == DECKS[:1] * 20_000


def test_rows_and_columns_keep_their_numbers():
    sheet = row(cell("deal", "C3"), cell("name", "D3")) + row(cell(CLEAN[0][3:], "C9"), cell("short", "D9"))
    (deal,) = read(workbook(sheet))
    assert (deal.name, deal.error) == ("short", "input sheet 's0' line 9: 51 cards, not 52: 3C is missing")


TOO_LARGE = {
    "shared text": (lambda: workbook(row(shared(0)) * 200_000, texts=[LONG]), "repeated text"),
    "shared text over sheets": (lambda: workbook(DECK, *[row(shared(0)) * 100] * 50, texts=[LONG]), "repeated text"),
    "shared text in runs": (
        lambda: packed(edited(parts(row(shared(0)) * 2000, texts=["*"]), "<t>*</t>", "<r><t>abc</t></r>" * 10_000)),
        "repeated text",
    ),
    "a number split in two": (lambda: workbook(row(shared("0&#49;")) * 2000, texts=[LONG, "a"]), "repeated text"),
    "inline text": (lambda: workbook(row(cell(LONG)) * 3000), "unpacked"),
    "padding": (lambda: workbook(DECK + " " * 30_000_000), "unpacked"),
    "one long cell": (lambda: workbook(row(cell(LONG * 40))), "a row"),
    "one long row": (lambda: workbook(row(shared(0) * 40), texts=[LONG]), "a row"),
    "a far cell": (lambda: workbook(DECK + row(cell("note", "XFD1048576"))), "cells"),
    "a far empty text": (lambda: workbook(DECK + row(cell("", "XFD1048576"))), "cells"),
    "a far cell with no name": (lambda: workbook(DECK + f'<row r="999999">{"<c/>" * 99}{cell(1)}</row>'), "cells"),
    "sparse sheets": (lambda: workbook(*[DECK + row(cell("note", "CU100000"))] * 10), "cells"),
    "many sheets": (lambda: workbook(*[DECK] * 1001), "1,000 sheets"),
}


@pytest.mark.parametrize("kind", TOO_LARGE)
def test_a_workbook_that_is_too_large_is_refused_before_the_library_opens_it(kind, monkeypatch):
    monkeypatch.setattr("python_calamine.CalamineWorkbook", SimpleNamespace(from_filelike=pytest.fail))
    build, limit = TOO_LARGE[kind]
    with pytest.raises(osama.LimitError, match=limit):
        read(build())


def test_a_larger_file_may_hold_more_but_not_without_end():
    def with_a_picture(size, rows):
        return packed(parts(rows, texts=[LONG]) | {"xl/media/1.png": random.Random(1).randbytes(size)})

    assert read(with_a_picture(400_000, DECK + " " * 30_000_000)) == DECKS[:1]
    with pytest.raises(osama.LimitError, match="256,000,000 bytes"):
        read(with_a_picture(4_000_000, row(shared(0)) * 10_000))


DAMAGED = {
    "sheets that share a part": lambda: packed(edited(parts(DECK, DECK), 'r:id="r1"', 'r:id="r0"')),
    "entities": lambda: packed(edited(parts(DECK), "<worksheet ", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet ')),
    "deep elements": lambda: workbook(DECK + "<a>" * 1000 + "</a>" * 1000),
    "texts inside texts": lambda: packed(edited(parts(DECK, texts=[LONG]), "</si>", "<si/></si>")),
    "a missing text": lambda: workbook(row(shared(7))),
    "bzip2": lambda: packed(parts(DECK), zipfile.ZIP_BZIP2),
    "an impossible duration": lambda: packed(
        parts(row('<c s="0"><v>-1e300</v></c>'))
        | {"xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="46"/></cellXfs></styleSheet>'}
    ),
    "also another format": lambda: packed(
        edited(parts(DECK), "</workbook>", "")
        | {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": "<a/>", "xl/workbook.bin": ""}
    ),
}


@pytest.mark.parametrize("kind", DAMAGED)
def test_a_damaged_workbook_is_refused(kind):
    with pytest.raises(osama.MalformedError, match=r"nor an \.xlsx workbook"):
        read(DAMAGED[kind]())


def test_nothing_is_read_past_the_size_that_the_archive_declares():
    files = parts(DECK + row(cell(CLEAN[1])))
    declared = files[SHEET].partition(DECK)[0].encode() + DECK.encode()
    content = bytearray(packed(files))
    entry = content.rindex(b"PK\x01\x02")  # the sheet's, in the archive's directory
    struct.pack_into("<I", content, entry + 16, zlib.crc32(declared))
    struct.pack_into("<I", content, entry + 24, len(declared))
    with pytest.raises(osama.MalformedError, match=r"nor an \.xlsx workbook"):
        read(bytes(content))
