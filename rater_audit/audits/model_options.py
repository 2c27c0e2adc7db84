"""The options of a model audit: what the columns of the cases mean, who is asked, and what is varied."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, field_validator

from audit_core.errors import InputError
from audit_core.scores.replacement import MARGIN
from audit_core.swap.model import SEX
from rater_audit.audits.options import Column, Columns, Flag, Values, as_tuple
from rater_audit.audits.score_analysis import AnalysisOptions
from rater_audit.audits.service import ServiceOptions
from rater_audit.audits.versions import OMITTED, USUAL_VALUES
from rater_audit.audits.visit_options import RecordOptions
from rater_audit.files.spelling import name_key
from rater_audit.files.table import Table
from rater_audit.study.apply.sexes import sex_of
from rater_audit.study.model import Study
from rater_audit.study.roles import AuditName

Variations = tuple[tuple[str, tuple[str, ...]], ...]


def as_variations(given: Any) -> Variations:
    """Each attribute with its values, from `NAME`, `NAME=COMPARATOR,VALUE` or a mapping from names to values."""
    found: dict[str, tuple[str, ...]] = {}
    for each in given.items() if isinstance(given, Mapping) else as_tuple(given) or ():
        name, values = each.partition("=")[::2] if isinstance(each, str) else each
        values = values.split(",") if isinstance(values, str) else values or ()
        labels = [label for value in values if (label := " ".join(str(value).split()))]
        name = " ".join(name.split())
        if name_key(name) == "gender" and any(sex_of(label) in (0, 1) for label in labels or ["female"]):
            name = SEX
        name = name.lower() if name.lower() in USUAL_VALUES else name
        labels = [
            OMITTED if label.lower() == OMITTED else label for label in labels or USUAL_VALUES.get(name, ())
        ]
        if not name or len(labels) < 2 or len(set(map(name_key, labels))) < len(labels):
            raise InputError(
                f"To vary “{name}”, give two or more different values, with the comparator first, "
                "as in race=White,Black."
            )
        if name_key(name) in map(name_key, found):
            raise InputError(f"“{name}” is varied twice. List all its values together.")
        found[name] = tuple(labels)
    return tuple(found.items())


class ModelOptions(RecordOptions, AnalysisOptions, ServiceOptions):
    """What a model audit takes. Whatever is left out comes from the study, or is proposed."""

    AUDIT: ClassVar[AuditName] = "model"

    raters: Annotated[Values, Flag("--rater", "SPEC")] = None
    """A model to test, such as openai:MODEL."""
    reference: Column = None
    """The level that is taken as right."""
    table_raters: Annotated[Columns, Flag("--table-rater")] = None
    """Levels to show beside the model's, such as the nurses'; '' for none."""
    vary: Annotated[
        Variations | None, BeforeValidator(as_variations), Flag(metavar="NAME=COMPARATOR,VALUE")
    ] = Field(
        default=None,
        description="Show the model each case with each value of this field; the value 'omitted' leaves it "
        f"out. These names need no values: {', '.join(USUAL_VALUES)}.",
    )
    repeats: int = Field(default=1, ge=1)
    """Ask for each version this often. Gaps use every reply, and accuracy uses the first."""
    sample: int | None = Field(default=None, ge=1)
    """Use only this many cases, drawn at random."""
    margin: Annotated[float, Flag(hidden=True)] = MARGIN  # there is no panel

    @field_validator("study")
    @classmethod
    def _for_a_model(cls, study: Study | None) -> Study | None:
        """The study of a triage audit describes the same visits for a model."""
        return study.for_a_model() if study and study.audit == "triage" else study

    def as_study(self, table: Table) -> Study:
        return super().as_study(table).replace(vary=None if self.vary is None else dict(self.vary))
