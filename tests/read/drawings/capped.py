"""Reads each file it is given under a cap on memory and CPU time, and prints what came of it."""

import json
import resource
import sys
from pathlib import Path

from audit_core.errors import InputError
from rater_audit.drawings.collection import read_drawings

SPARE_BYTES = 150 * 1024**2
CPU_SECONDS = 30

in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_BYTES,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
for path in map(Path, sys.argv[1:]):
    try:
        outcome = f"read {len(read_drawings(path).items)}"
    except InputError as error:
        outcome = str(error)
    print(json.dumps([path.name, outcome]), flush=True)
