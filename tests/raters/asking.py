"""Shorthand for asking the model that a SPEC names."""

from audit_core.progress import silent
from rater_audit.raters.clocks.scoring import DrawingRaters
from rater_audit.raters.protocols import Request
from rater_audit.raters.registry import resolve
from rater_audit.raters.runner.batch import Batch, check_connection


def batch(spec, requests, settings):
    return Batch(resolve(spec).language_model(settings), requests, settings)


def ask_texts(spec, prompts, settings, progress=silent):
    return batch(spec, [Request((prompt,)) for prompt in prompts], settings).run(progress)


def forecast_texts(spec, prompts, settings):
    return batch(spec, [Request((prompt,)) for prompt in prompts], settings).forecast()


def forecast(specs, drawings, settings):
    return DrawingRaters(specs, drawings, settings).forecast()


def greet(spec, settings):
    return check_connection(resolve(spec).language_model(settings))
