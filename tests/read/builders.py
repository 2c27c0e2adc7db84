"""Builds the bytes of files in several formats."""

import io
import zipfile

import openpyxl


def text(frame, **options):
    return frame.to_csv(index=False, **options)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


def ods(rows, first_cell="", hidden=()):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}" {first_cell}/>'

    shown = ["filter" if number in hidden else "visible" for number in range(len(rows))]
    body = "".join(
        f'<table:table-row table:visibility="{visibility}">{"".join(map(cell, row))}</table:table-row>'
        for row, visibility in zip(rows, shown, strict=True)
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:document-content><table:table table:name="s">{body}</table:table></office:document-content>',
        }
    )
