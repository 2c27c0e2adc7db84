"""A script that reads a workbook from standard input and prints its visible sheets as JSON.

It runs as a process of its own because calamine aborts, rather than raises, when a tiny file stands for
more cells than fit in memory. It imports nothing of this project, so that it starts quickly.
"""

import io
import json
import re
import sys
import zipfile
from collections import defaultdict
from xml.parsers import expat

from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell, each as (row, column)
Hidden = dict[str, list[range]]  # the hidden rows of each sheet


def cell_text(value: object) -> str:
    """A cell as a spreadsheet shows it: numbers to 15 digits, and a date without its midnight."""
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def fill_merged(rows: list[list[str]], ranges: list[Range]) -> int:
    """Give each cell of a merged range its value, and count the ranges. A title alone in its row is left."""
    ranges = [((top, left), end) for (top, left), end in ranges if top < len(rows) and left < len(rows[top])]
    ranges = [((top, left), end) for (top, left), end in ranges if sum(map(bool, rows[top])) > 1]
    for (top, left), (bottom, right) in ranges:
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    return len(ranges)


def elements(xml: bytes, *tags: str) -> list[tuple[str, dict[str, str]]]:
    """The elements with these tags, in order, each with its attributes. Namespace prefixes are dropped."""
    found, parser = [], expat.ParserCreate()

    def keep(tag: str, attributes: dict[str, str]) -> None:
        if (tag := tag.rpartition(":")[2]) in tags:
            found.append((tag, {name.rpartition(":")[2]: value for name, value in attributes.items()}))

    parser.StartElementHandler = keep
    parser.Parse(xml, True)
    return found


def xlsx_hidden(book: zipfile.ZipFile) -> Hidden:
    """The hidden rows of an xlsx file, which calamine does not report."""
    links = elements(book.read("xl/_rels/workbook.xml.rels"), "Relationship")
    paths = {link["Id"]: "xl/" + link["Target"].lower().lstrip("/").removeprefix("xl/") for _, link in links}
    stored = {path.lower().replace("\\", "/"): path for path in book.namelist()}
    hidden: Hidden = defaultdict(list)
    for _, sheet in elements(book.read("xl/workbook.xml"), "sheet"):
        path = stored.get(paths.get(sheet.get("id", ""), ""))  # a sheet of macros may have no file
        xml, number = book.read(path) if path else b"", 0
        for _, row in elements(xml, "row") if re.search(rb"hidden=.[1t]", xml) else ():
            number = int(row.get("r", number + 1))
            if row.get("hidden") in ("1", "true"):
                hidden[sheet["name"]].append(range(number - 1, number))
    return hidden


def ods_hidden_and_merged(book: zipfile.ZipFile) -> tuple[Hidden, dict[str, list[Range]]]:
    """The hidden rows and the merged ranges of an ods file, neither of which calamine reports."""
    hidden, merged, xml = defaultdict(list), defaultdict(list), book.read("content.xml")
    tags = ("table", "table-row", "table-cell", "covered-table-cell")
    for tag, about in elements(xml, *tags) if re.search(rb"visibility=|-spanned=", xml) else ():
        if tag == "table":
            title, rows = about["name"], range(0)
        elif tag == "table-row":
            rows, column = range(rows.stop, rows.stop + int(about.get("number-rows-repeated", 1))), 0
            if about.get("visibility", "visible") != "visible":
                hidden[title].append(rows)
        else:
            down, across = (int(about.get(f"number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
            if down or across:
                merged[title].append(((rows.start, column), (rows.start + down, column + across)))
            column += int(about.get("number-columns-repeated", 1))
    return hidden, merged


def main(memory: int) -> None:
    """Read the workbook in at most `memory` bytes, where the system can enforce that."""
    if sys.platform == "linux":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        resource.setrlimit(resource.RLIMIT_DATA, (memory if inherited < 0 else min(memory, inherited),) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    file = io.BytesIO(sys.stdin.buffer.read())
    workbook, sheets = load_workbook(file), {}
    parts = zipfile.ZipFile(file).namelist() if file.getvalue().startswith(b"PK") else []
    is_ods = "content.xml" in parts
    hidden, merged = ods_hidden_and_merged(zipfile.ZipFile(file)) if is_ods else ({}, {})
    if "xl/workbook.xml" in parts:
        hidden = xlsx_hidden(zipfile.ZipFile(file))
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=not is_ods)
            rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            filled = fill_merged(rows, (merged.get(about.name) if is_ods else sheet.merged_cell_ranges) or [])
            spans = (range(span.start, min(span.stop, len(rows))) for span in hidden.get(about.name, []))
            sheets[about.name] = (rows, filled, [row for span in spans for row in span])
    sys.stdout.write(json.dumps(sheets))


if __name__ == "__main__":
    main(int(sys.argv[1]))
