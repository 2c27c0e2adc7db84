"""Asks the server at the first argument about the other arguments, in a process that a test can stop."""

import signal
import sys

from rater_audit.raters.protocols import Request
from rater_audit.raters.providers.hosted import HostedModel
from rater_audit.raters.providers.openai import OPENAI
from rater_audit.raters.runner.batch import Batch
from rater_audit.raters.settings import Settings

signal.signal(signal.SIGINT, signal.default_int_handler)
settings = Settings(sys.argv[1], workers=4)
Batch(
    HostedModel(OPENAI, "openai", "m", settings), [Request((case,)) for case in sys.argv[2:]], settings
).run()
