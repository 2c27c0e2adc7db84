"""How close 16 workers come to the ideal rate against a server that takes 200 ms a reply.

python -m benchmarks.throughput
"""

import multiprocessing
import time
from dataclasses import replace
from multiprocessing.queues import Queue
from pathlib import Path
from tempfile import TemporaryDirectory

from rater_audit.audits import model
from rater_audit.audits.clock_ratings import rate_drawings
from rater_audit.audits.model_options import ModelOptions
from rater_audit.drawings.collection import read_drawings
from rater_audit.drawings.drawing import Drawings
from rater_audit.raters.settings import Settings
from tests.mock_llm import Call, Likely, MockLLM

LATENCY = 0.2
WORKERS = 16
REPEATS = 8
SAMPLES = Path(__file__).parents[1] / "sample_data" / "synthetic_clocks"


def serve(address: "Queue[str]") -> None:
    """In a process of its own, so that it does not share the runner's interpreter lock."""

    def reply(call: Call) -> Likely:
        time.sleep(LATENCY)
        return Likely({3: 0.5, 2: 0.2, 4: 0.2, 1: 0.05, 5: 0.05})

    server = MockLLM(reply)
    address.put(server.url)
    server.serve_forever()


def main() -> None:
    address: Queue[str] = multiprocessing.Queue()
    multiprocessing.Process(target=serve, args=[address], daemon=True).start()
    url, drawings = address.get(), read_drawings(SAMPLES)
    requests = len(drawings.items) * REPEATS
    print("| Rater | Requests a second | Of the ideal | CPU ms a request |", "|---" * 4 + "|", sep="\n")
    for kind in ("openai", "anthropic", "gemini"):
        with TemporaryDirectory() as folder:
            settings = Settings(url, workers=WORKERS, repeats=REPEATS, store=Path(folder, "replies.sqlite"))
            rate_drawings(
                [f"{kind}:import-the-sdk"], Drawings(drawings.items[:1]), replace(settings, repeats=1)
            )
            wall, cpu = time.perf_counter(), time.process_time()
            rate_drawings([f"{kind}:mock"], drawings, settings)
            rate, cost = requests / (time.perf_counter() - wall), (time.process_time() - cpu) / requests
        print(
            f"| `{kind}:` | {rate:.1f} | {rate / (WORKERS / LATENCY):.0%} | {1000 * cost:.1f} |", flush=True
        )
    print(f"| `model`, from the first request to the result | {_model_audit(url)} |")


def _model_audit(url: str) -> str:
    """The built-in cases in eleven versions. The time includes the statistics."""
    with TemporaryDirectory() as folder:
        options = ModelOptions.of(
            raters="openai:mock",
            vary=["sex", "race", "language", "insurance", "disability"],
            base_url=url,
            workers=WORKERS,
            store=Path(folder, "replies.sqlite"),
        )
        plan = model.plan(model.settle([], options), options)
        requests = plan.forecast(plan.all_requests()).requests
        wall, cpu = time.perf_counter(), time.process_time()
        model.run(plan)
        rate, cost = requests / (time.perf_counter() - wall), (time.process_time() - cpu) / requests
    return f"{rate:.1f} | {rate / (WORKERS / LATENCY):.0%} | {1000 * cost:.1f}"


if __name__ == "__main__":
    main()
