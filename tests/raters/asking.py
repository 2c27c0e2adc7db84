"""Shorthand for asking the model that a SPEC names."""

from functools import cache

from audit_core.progress import silent
from rater_audit.audits import triage
from rater_audit.raters.clocks.scoring import DrawingRaters
from rater_audit.raters.protocols import Request
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.batch import Batch, check_connection
from rater_audit.synthetic.visits import visit_table


def batch(spec, requests, settings):
    return Batch(resolve(spec).language_model(settings), requests, settings)


def ask_texts(spec, prompts, settings, progress=silent):
    return batch(spec, [Request((prompt,)) for prompt in prompts], settings).run(progress)


def forecast_texts(spec, prompts, settings):
    return batch(spec, [Request((prompt,)) for prompt in prompts], settings).forecast()


def forecast(specs, drawings, settings):
    return DrawingRaters(specs, drawings, settings).forecast()


def settle_visits(table, **options):
    return triage.settle([table], triage.TriageOptions.of(**options))


@cache
def twelve_visits():
    """Reading a table takes longer than asking about it, so the tests share this one."""
    return settle_visits(visit_table(12, 0))


def run_triage(server, settled=None, said=None, **options):
    """A triage run against the server. What the command would print on standard error is added to `said`."""
    chosen = triage.TriageOptions.of(base_url=server.url, workers=1, **options)
    return triage.run(settled or twelve_visits(), chosen, announce=([] if said is None else said).append)


def greet(spec, settings):
    return check_connection(resolve(spec).language_model(settings))
