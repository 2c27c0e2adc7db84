"""Set everything up in .venv, then open the dashboard or run the tests. Needs only Python 3.11 or later.

python3 start.py [--port N]
python3 start.py test [pytest's options]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

# Before any annotation is evaluated, which an older Python could not do.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"Rater Audit needs Python 3.11 or later, and this is {sys.version_info[0]}.{sys.version_info[1]}."
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IN_PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]


def install(target: str) -> None:
    """Does nothing if this was installed here, for this pyproject.toml."""
    wanted = f"{ROOT} {target}".encode() + (ROOT / "pyproject.toml").read_bytes()
    done = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if done.exists():
        return
    print("Setting up .venv; the first time takes a few minutes.", flush=True)
    if not (VENV / "pyvenv.cfg").exists() or not any(PYTHON.parent.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-e", target], cwd=ROOT
    ):
        sys.exit("The installation failed; pip's message is above.")
    done.touch()


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    install(".[test]" if testing else ".")
    command = [str(PYTHON.with_stem("rater-audit")), "app", *arguments]
    if testing:
        command = [str(PYTHON), "-m", "pytest", *IN_PARALLEL, *arguments[1:]]
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # the workers already fill the cores
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.chdir(ROOT)
    if os.name == "posix":
        os.execv(command[0], command)
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
