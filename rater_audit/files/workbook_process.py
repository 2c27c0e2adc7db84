"""A script that reads a workbook from standard input and prints its visible sheets as JSON.

It runs as a process of its own because calamine aborts, rather than raises, when a tiny file stands for
more cells than fit in memory. It imports nothing of this project, so that it starts quickly.
"""

import io
import json
import sys

from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook


def cell_text(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def fill_merged(rows: list[list[str]], ranges: list[tuple[tuple[int, int], tuple[int, int]]]) -> int:
    """Give each cell of a merged range its value, and count the ranges. A title alone in its row is left."""
    ranges = [((top, left), end) for (top, left), end in ranges if top < len(rows) and left < len(rows[top])]
    ranges = [((top, left), end) for (top, left), end in ranges if sum(map(bool, rows[top])) > 1]
    for (top, left), (bottom, right) in ranges:
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    return len(ranges)


def main(memory: int) -> None:
    if sys.platform == "linux":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_DATA)[0]
        resource.setrlimit(resource.RLIMIT_DATA, (memory if inherited < 0 else min(memory, inherited),) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    workbook, sheets = load_workbook(io.BytesIO(sys.stdin.buffer.read())), {}
    for about in workbook.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name)
            rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            sheets[about.name] = (rows, fill_merged(rows, sheet.merged_cell_ranges or []))
    sys.stdout.write(json.dumps(sheets))


if __name__ == "__main__":
    main(int(sys.argv[1]))
