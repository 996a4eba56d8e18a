"""Workbooks built from their XML, in ways that no spreadsheet would write them."""

import io
import zipfile

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def cell(text, place=None):
    reference = f' r="{place}"' if place else ""
    return f'<c{reference} t="inlineStr"><is><t>{text}</t></is></c>'


def row(*cells):
    return f"<row>{''.join(cells)}</row>"


def shared(number):
    return f'<c t="s"><v>{number}</v></c>'


def links(kind, targets):
    each = (f'<Relationship Id="r{n}" Type="{_OFFICE}/{kind}" Target="{to}"/>' for n, to in enumerate(targets))
    return f"<Relationships>{''.join(each)}</Relationships>"


def parts(*sheets, texts=()):
    """The files of a workbook. Each sheet is the XML of its rows."""
    numbers = range(len(sheets))
    listed = "".join(f'<sheet name="s{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in numbers)
    files = {
        "_rels/.rels": links("officeDocument", ["xl/workbook.xml"]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_OFFICE}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": links("worksheet", [f"worksheets/s{n}.xml" for n in numbers]),
        "xl/sharedStrings.xml": f"<sst {_MAIN}>{''.join(f'<si><t>{text}</t></si>' for text in texts)}</sst>",
    }
    for number, rows in enumerate(sheets):
        files[f"xl/worksheets/s{number}.xml"] = f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>"
    return files


def edited(files, old, new):
    assert any(old in text for text in files.values())
    return {name: text.replace(old, new) for name, text in files.items()}


def packed(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method, compresslevel=1) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


def workbook(*sheets, texts=()):
    return packed(parts(*sheets, texts=texts))
