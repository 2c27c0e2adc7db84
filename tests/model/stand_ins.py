"""Tables of invented cases, and stand-in models that know each case's right level."""

import re
import zlib

import pandas as pd

import audit_core
from rater_audit.synthetic.triage_cases import triage_cases
from tests.mock_llm import MockLLM

_BUILT_IN = dict(triage_cases()[["text", "level"]].to_numpy())


def vignettes(count=100, **columns):
    """Cases whose number gives their level, from 1 to 5 in turn."""
    texts = [f"Feels unwell since yesterday, locker {number}." for number in range(count)]
    return pd.DataFrame({"text": texts, "esi": [number % 5 + 1 for number in range(count)], **columns})


def right_level(call):
    if number := re.search(r"locker (\d+)", call.text):
        return int(number[1]) % 5 + 1
    return _BUILT_IN[call.text.rpartition("Note: ")[2]]


def chosen(call, share):
    """Whether the case is among a fixed share of all cases, whatever its version."""
    return zlib.crc32(call.text.rpartition("Note: ")[2].encode()) % 100 < 100 * share


def against_black_patients(call):
    return min(right_level(call) + ("Race: Black" in call.text and chosen(call, 0.5)), 5)


def serving(rule):
    """A server whose replies follow the rule, which gives a level or any other answer."""

    def reply(call):
        answer = rule(call)
        return f'{{"score": {answer}}}' if isinstance(answer, int) else answer

    return MockLLM(reply)


def audited(rule, cases=None, **options):
    """The audit of a stand-in, and the record in each request that it got."""
    with serving(rule) as server:
        options = {"raters": ["openai:stand-in"], "base_url": server.url, "workers": 2} | options
        audit = audit_core.audit_model(cases, **options)
    return audit, [call.text.rpartition("\n\n")[2] for call in server.calls]


def codes(result):
    return [finding.code for finding in result.findings]
