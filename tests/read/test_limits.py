"""Small files that stand for huge tables are refused by a process short of memory and CPU time."""

import gzip
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from pyarrow import parquet

from audit_core.errors import InputError
from rater_audit.files import archive, limits
from rater_audit.files.table import read_table
from tests.read.builders import zipped

ROOT, MB = Path(__file__).parents[2], limits.MB

CAPPED_READER = """
import json, pathlib, resource, sys
import pyarrow.parquet
from audit_core.errors import InputError
from rater_audit.files import limits
from rater_audit.files.table import read_table

limits.MAX_PACKING_RATIO, limits.MAX_ROW_BYTES = 20, limits.MB
held = int(pathlib.Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (held + 600 * 1024**2,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
said = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    try:
        read_table(path.read_bytes(), path.name)
    except InputError as error:
        said[path.name] = str(error)
print(json.dumps(said))
"""


def zip_claiming(size):
    data = zipped({"t.csv": b"a\n" * 50_000})
    place = data.rindex(b"PK\x01\x02") + 24
    return data[:place] + size.to_bytes(4, "little") + data[place + 4 :]


def zip_of_many():
    data = zipped({"t.csv": ""})
    start, end = data.index(b"PK\x01\x02"), data.index(b"PK\x05\x06")
    directory = data[start:end] * 150_000
    return (
        data[:start]
        + directory
        + data[end : end + 12]
        + len(directory).to_bytes(4, "little")
        + data[end + 16 :]
    )


def sheet_of(rows):
    """A workbook with these rows of XML, and one long shared text."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.save(data)
    with zipfile.ZipFile(data) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    files["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{"x" * 30_000}</t></si></sst>'
    part = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/></Types>'
    files["[Content_Types].xml"] = files["[Content_Types].xml"].replace(b"</Types>", part.encode())
    head = files["xl/worksheets/sheet1.xml"].split(b"<sheetData>")[0]
    return zipped(
        files | {"xl/worksheets/sheet1.xml": head + b"<sheetData>" + rows + b"</sheetData></worksheet>"}
    )


def ods_repeating(rows, columns):
    cell = f'<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="{columns}"/>'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
    }
    return zipped(files | {"content.xml": f'<table:table table:name="s">{row}</table:table>'})


def parquet_repeating(value, rows):
    data = io.BytesIO()
    column = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), rows), [value])
    parquet.write_table(pa.table({"a": column}), data, store_schema=False)
    return data.getvalue()


HUGE = {
    "bomb.csv.gz": (lambda: gzip.compress(b"0" * MB) * 1_000, "times its size"),
    "bomb.zip": (lambda: zip_claiming(40 * MB), "times its size"),
    "understated.zip": (lambda: zip_claiming(100), "damaged"),
    "crowded.zip": (zip_of_many, "50,000 files"),
    "rows.csv": (lambda: b"a,b\n" + b'1,"2"\n' * 200_000, "100,000 rows"),
    "columns.csv": (lambda: b"a," * 2_000_000, "5,000 columns"),
    "one row.csv": (lambda: b"a,b\n" + b"1,2\n" * 99 + b"," * 2 * MB, "over 1 MB"),
    "far row.xlsx": (
        lambda: sheet_of(b'<row r="1048576"><c r="CZ1048576"><v>1</v></c></row>'),
        "limit for a workbook",
    ),
    "far column.xlsx": (lambda: sheet_of(b'<row><c r="XFD1"><v>1</v></c></row>' * 50_000), "5,000 columns"),
    "one text.xlsx": (
        lambda: sheet_of(b'<row><c t="s"><v>0</v></c></row>' * 200_000),
        "limit for a workbook",
    ),
    "repeats.ods": (lambda: ods_repeating(1_000_000, 90), "limit for a workbook"),
    "rows.parquet": (lambda: parquet_repeating("x", 3_000_000), "100,000 rows"),
    "one text.parquet": (lambda: parquet_repeating("x" * MB, 100_000), "1,024 MB"),
}


def run(code, *arguments, **variables):
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OMP_NUM_THREADS": "1"} | variables
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the caps on memory and CPU time need Linux")
    folder = tmp_path_factory.mktemp("huge")
    for name, (make, _) in HUGE.items():
        (folder / name).write_bytes(make())
    done = run(CAPPED_READER, folder, RATER_AUDIT_MAX_ROWS="100000")
    for path in folder.iterdir():
        path.unlink()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_table_is_refused_under_caps(name, refusals):
    assert HUGE[name][1] in refusals[name]


def test_a_table_of_counts_cannot_stand_for_more_cases_than_the_limit(ratings):
    with pytest.raises(InputError, match="2,000,000 cases"):
        ratings("ref,model,count\n0,0,9000000000\n1,1,1\n")


def test_a_long_table_cannot_hold_more_raters_than_the_limit_on_columns(ratings, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLUMNS", 50)
    rows = "".join(f"{n // 2},r{n},1,{n // 2 % 4}\n" for n in range(60))
    with pytest.raises(InputError, match="50 columns"):
        ratings(f"item,rater,score,ref\n{rows}")


def test_the_row_limit_is_exact(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    assert len(read_table(b"a,b\n" + b"1,2\n" * 100, "t.csv").frame) == 100
    with pytest.raises(InputError, match="RATER_AUDIT_MAX_ROWS"):
        read_table(b"a,b\n" + b"1,2\n" * 101, "t.csv")


def test_a_table_one_row_past_the_cell_limit_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 300)
    rows = b'1,"two\nlines",3\n' * 100
    assert len(read_table(b"a,b,c\n" + rows, "t.csv").frame) == 100
    monkeypatch.delattr("pyarrow.csv.read_csv")
    monkeypatch.delattr("pandas.json_normalize")
    for name, data in {
        "t.csv": b"a,b,c\n" + rows + b"1,2,3",
        "t.jsonl": b'{"a":1,"b":2,"c":3}\n' * 101,
    }.items():
        with pytest.raises(InputError, match="RATER_AUDIT_MAX_CELLS"):
            read_table(data, name)


def test_an_operator_can_lift_a_limit():
    code = "from rater_audit.files import limits; limits.check_table_shape('t', 3_000_000, 9)"
    assert run(code, RATER_AUDIT_MAX_ROWS="3000000").returncode == 0
    assert "must be a whole number" in run(code, RATER_AUDIT_MAX_ROWS="lots").stderr


def test_paths_in_a_zip_stay_inside_it():
    members = archive.zip_members(zipped({"../../a.csv": "", "/etc/b.csv": "", "c\\..\\d.csv": ""}), "t.zip")
    assert [member.name for member in members] == ["a.csv", "c/d.csv", "etc/b.csv"]
