"""A wheel holds the whole product."""

from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def test_a_wheel_holds_every_file_of_the_packages_and_of_the_dashboard():
    packed = {file.distribution_path for file in WheelBuilder(str(ROOT)).recurse_included_files()}

    def files(*patterns):
        found = (path for pattern in patterns for path in ROOT.glob(pattern))
        return {path.relative_to(ROOT) for path in found if path.is_file() and path.suffix != ".pyc"}

    dashboard = files("app.py", ".streamlit/*", "pages/**/*", "sample_data/**/*")
    wanted = files("audit_core/**/*", "rater_audit/**/*") | {
        "rater_audit/_dashboard" / path for path in dashboard
    }
    assert set(map(Path, packed)) == wanted
    assert {".py", ".html", ".css", ".js", ".toml", ".csv", ".png"} <= {path.suffix for path in wanted}
