"""Checks a PowerPoint file against the XSD schemas of ECMA-376."""

import zipfile
from collections import defaultdict
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from lxml import etree

SCHEMAS = Path(__file__).parent / "ecma_376/schemas.zip"
_XSD = '<schema xmlns="http://www.w3.org/2001/XMLSchema" {}>{}</schema>'
_NEEDS_DUBLIN_CORE = "docProps/core.xml"  # its schema imports others from the web


def schema_errors(deck: bytes) -> list[str]:
    """Each error in any XML part, after the part's name. A part of an unknown kind is an error too."""
    errors, schema = [], _schema()
    with zipfile.ZipFile(BytesIO(deck)) as package:
        for name in package.namelist():
            if name.endswith((".xml", ".rels")) and name != _NEEDS_DUBLIN_CORE:
                schema.validate(etree.fromstring(package.read(name)))
                errors += [f"{name}: {error.message}" for error in schema.error_log]
    return errors


@cache
def _schema() -> etree.XMLSchema:
    """All the files as one schema. libxml2 imports each namespace once, so one file must include all of its files."""
    with TemporaryDirectory() as name, zipfile.ZipFile(SCHEMAS) as archive:
        archive.extractall(folder := Path(name))
        includes = defaultdict(str)
        for file in sorted(archive.namelist()):
            namespace = etree.fromstring(archive.read(file)).get("targetNamespace")
            includes[namespace] += f'<include schemaLocation="{file}"/>'
        imports = ""
        for number, namespace in enumerate(
            sorted(includes, key=lambda each: not each.endswith("drawingml/2006/main"))
        ):
            (folder / f"{number}.xsd").write_text(
                _XSD.format(f'targetNamespace="{namespace}"', includes[namespace])
            )
            imports += f'<import namespace="{namespace}" schemaLocation="{number}.xsd"/>'
        (folder / "all.xsd").write_text(_XSD.format("", imports))
        return etree.XMLSchema(file=str(folder / "all.xsd"))
