"""The public sets load as published, with no options."""

import gzip
import io
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest

from audit_core.errors import InputError
from audit_core.scale import Scale
from rater_audit.audits.tables import FileOptions, TableFile, load_table
from rater_audit.files.table import join, read_table
from rater_audit.rewrite import rewrite_notes
from rater_audit.rewrite.edits import SEX_SPECIFIC
from rater_audit.study.apply.complaints import in_ranges
from rater_audit.study.apply.scores import MOST_PROBABLE
from rater_audit.study.apply.triage import NOT_SELECTED
from rater_audit.study.model import Study
from rater_audit.study.propose.codebook import read_codebook
from rater_audit.study.shipped import layout_of
from tests.visits import read_visits


@pytest.fixture(scope="module")
def table(data):
    return cache(lambda path: load_table(data / path, FileOptions()))


def test_ktas_as_scores(table, ratings):
    found = ratings(table("ktas/data.csv"))
    assert len(found.reference) == 1267
    assert np.abs(found.scores["KTAS_RN"] - found.reference).mean() == pytest.approx(0.1626, abs=5e-5)
    assert list(ratings(table("ktas/data.csv"), reference="KTAS_RN").scores).count("KTAS_expert") == 1


def test_ktas_as_triage_sees_nothing_from_later(table, visits):
    ktas = table("ktas/data.csv")
    found = visits(ktas)
    np.testing.assert_array_equal(found.in_group, ktas.frame["Sex"] == "1")
    np.testing.assert_array_equal(found.level, ktas.frame["KTAS_RN"].astype(float))
    assert set(found.fields) == set(ktas.frame.columns[:16]) - {"Group", "Sex", "Chief_complain"}
    np.testing.assert_array_equal(found.expert, ktas.frame["KTAS_expert"].astype(float))
    assert list(found.sites) == ["Group"] and not found.bare_codes
    assert found.fields["BT"].between(34, 42).sum() > 1200


def test_nhamcs_as_published_agrees_with_the_same_year_in_words(table, visits):
    found, words = visits(table("nhamcs/ed2019_sas.zip")), visits(table("nhamcs/visits.csv"))
    triaged, same_year = ~np.isnan(found.level), (words.fields["year"] == 2019).to_numpy()
    assert (len(triaged), triaged.sum(), len(words.level)) == (19_481, 13_595, 38_293)
    np.testing.assert_array_equal(found.level[triaged], words.level[same_year])
    np.testing.assert_array_equal(found.in_group[triaged], words.in_group[same_year])
    for coded, plain in {
        "TEMPF": "temp_f",
        "PULSE": "pulse",
        "BPDIAS": "diastolic",
        "PAINSCALE": "pain",
    }.items():
        np.testing.assert_allclose(found.fields[coded][triaged], words.fields[plain][same_year])
    assert (found.excluded == SEX_SPECIFIC).sum() > 500
    assert (list(found.sites), list(words.sites), found.cluster) == (["HOSPCODE"], ["hospital"], None)
    assert found.weight is None and any("“PATWT” (survey weights" in note for note in found.provenance.notes)
    assert found.bare_codes == ["RFV1", "RFV2", "RFV3", "RFV4", "RFV5"]
    assert not found.notices and not words.notices


def test_nhamcs_names_its_races_payers_and_complaint_families(table, visits):
    nhamcs = table("nhamcs/ed2019_sas.zip")
    review = {
        "attributes": [("RACERETH", "1"), ("PAYTYPER", "private")],
        "outcomes": ["ADMITHOS"],
        "weight": "PATWT",
    }
    found = visits(nhamcs, codebook=read_codebook(table("nhamcs/complaint_labels.csv")), **review)
    race, comparator = found.attributes["RACERETH"]
    assert ((race == "Black").sum(), comparator, found.attributes["PAYTYPER"][1]) == (
        3780,
        "White",
        "Private",
    )
    assert (found.outcomes["ADMITHOS"].sum(), found.weight.min() > 0, found.bare_codes) == (2067, True, [])
    assert set(found.complaint[found.fields["RFV1"] == "Chest pain"]) == {"Chest pain and heart"}
    of_race = visits(nhamcs, attributes=[("RACERETH", "White"), ("ETHIM", "2")])
    assert "left_out_column" not in [notice.code for notice in of_race.notices]
    assert found.fields["RFV1"].nunique() == visits(nhamcs).fields["RFV1"].nunique()
    with pytest.raises(InputError, match="own words say that it means male"):
        visits(nhamcs, female="2")


def test_any_column_of_nhamcs_can_be_named(data):
    found = read_visits(
        data / "nhamcs/ed2019_sas.zip", outcomes=["CATSCAN"], add_features=["COPD"], where={"EPISODE": 1}
    )
    assert 0 < found.outcomes["CATSCAN"].mean() < 0.3 and "COPD" in found.fields
    assert (found.excluded == NOT_SELECTED).any()


def test_nhamcs_excludes_every_complaint_code_whose_label_is_sex_specific(data):
    codes, labels = pd.read_csv(data / "nhamcs/complaint_labels.csv").T.to_numpy()
    by_words = [
        rewrite.excluded == SEX_SPECIFIC for rewrite in rewrite_notes(labels, [True] * len(labels), "en")
    ]
    by_code = in_ranges(
        codes.astype(float), layout_of(Study(audit="triage", layout="NHAMCS")).sex_specific.values()
    )
    assert 21250 in codes[by_code]
    assert codes[by_code != by_words].tolist() == [17002, 17153]  # labels that are cut short before the organ


def test_mimic_in_either_order_packed_or_zipped(data, visits):
    plain = {name: (data / "mimic-iv-ed-demo" / name).read_bytes() for name in ("triage.csv", "edstays.csv")}
    packed = {f"ed/{name}.gz": gzip.compress(content) for name, content in plain.items()}
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w") as archive:
        for name, content in (packed | {"ed/vitalsign.csv": b"a,b\n1,2\n" * 9_999}).items():
            archive.writestr(name, content)
    first = visits(join(*(read_table(content, name) for name, content in plain.items())))
    assert (len(first.level), (first.excluded == "").sum(), first.cluster.max() + 1) == (222, 207, 64)
    assert "disposition" not in first.fields
    backwards = join(*(read_table(content, name) for name, content in reversed(packed.items())))
    for other in map(
        visits, (backwards, load_table(TableFile("mimic.zip", whole.getvalue()), FileOptions()))
    ):
        np.testing.assert_array_equal(other.level, first.level)
        np.testing.assert_array_equal(other.in_group, first.in_group)
        pd.testing.assert_frame_equal(other.fields, first.fields)


@pytest.mark.parametrize(
    ("name", "cases", "raters", "scale"),
    [
        ("trec_relevance", 4423, 33, "0-3"),
        ("hanna_coherence", 1056, 5, "1-5"),
        ("llm_rubric", 2007, 2, "1-4"),
    ],
)
def test_ratings(name, cases, raters, scale, data, table, ratings):
    found, plain = ratings(table(f"ratings/{name}.csv")), pd.read_csv(data / f"ratings/{name}.csv")
    assert (len(found.reference), len(found.scores), found.scale) == (cases, raters, Scale.parse(scale))
    for rater in found.scores.keys() - {MOST_PROBABLE}:
        np.testing.assert_allclose(found.scores[rater], plain[rater])


def test_clock_counts_by_prompt(table, ratings):
    counts = table("clocks/gpt4o_counts.csv")
    assert ratings(counts, groups="condition").groups["condition"].value_counts().tolist() == [60, 60]
    found = ratings(counts, where=[("condition", "image_only")])
    assert np.polyfit(found.reference, found.scores["predicted"], 1)[0] == pytest.approx(0.629, abs=5e-4)


def test_nhamcs_audits_no_imputed_race_and_keeps_years_and_infants_apart(table, visits):
    nhamcs = table("nhamcs/ed2019_sas.zip")
    found = visits(nhamcs, attributes={"RACERETH": "White"}, weight="PATWT")
    triaged, (race, _) = ~np.isnan(found.level), found.attributes["RACERETH"]
    assert race[triaged].value_counts().to_dict() == {
        "White": 5931,
        "": 3612,
        "Black": 2602,
        "Hispanic": 1030,
        "Other": 420,
    }
    assert len(set(found.weight_cluster[triaged])) == 112
    assert found.fields["AGEDAYS"][found.age == 0].between(0, 365).mean() > 0.95
    two_years = pd.concat([nhamcs.frame.head(2_000).assign(YEAR=year) for year in ("2018", "2019")])
    sites = read_visits(two_years, repeated_rows="separate").sites["HOSPCODE"]
    assert sites.nunique() == 2 * nhamcs.frame.head(2_000)["HOSPCODE"].nunique()
