"""The real window on a real daemon, as tests/ui/bench measures it."""

import json
import os
from statistics import median

from harness import QUICK, TOP, Row, run


def measure(part, **variables):
    program = TOP / "test-bin" / "bench-window"
    environment = os.environ | {"PADDOCK_TEST_PROGRAMS": str(TOP / "bin")} | variables
    return json.loads(run([program, f"--gtest_filter=Window.{part}"], env=environment))[part.lower()]


def repeated(part, **variables):
    return [measure(part, **variables) for _ in range(1 if QUICK else 3)]


def worst(runs, figure):
    return median(max(view[figure]["p99"] for view in views.values()) for views in runs)


def live():
    delay = worst(repeated("Steady"), "event_to_paint_ms")
    flood = repeated("Flood")
    rate = median(min(view["events_per_second"] for view in views.values()) for views in flood)
    memory = median(max(max(view["window_mb_every_4s"]) for view in views.values()) for views in flood)
    yield Row(
        "Event to window at p99, 100 a second",
        f"{delay} ms",
        target="< 50 ms",
        held=delay < 50,
    )
    wait = worst(flood, "input_wait_ms")
    yield Row(
        "Input's wait at p99, in a flood of events",
        f"{wait} ms at {rate:,} a second; events show in {worst(flood, 'event_to_paint_ms')} ms; {memory} MB",
        target="< 100 ms at 10,000 a second",
        held=rate >= 10_000 and wait < 100,
    )


def review_waits(files):
    runs = [found["longest_input_wait_ms"] for found in repeated("Review", BENCH_FILES=str(files))]
    keys = median(max(waits["step"], waits["mark"], waits["filter"]) for waits in runs)
    loading = median(max(waits["open"], waits["reload"]) for waits in runs)
    return f"{keys} ms at a key, {loading} ms as the list loads"


def review():
    tenfold = "" if QUICK else f"a tenth: {review_waits(3_000)}"
    yield Row("Input's longest wait, in a review of 30,000 files", review_waits(30_000), tenfold=tenfold)


def slowest(history):
    searches = [found["ms"] for found in history["searches"].values()]
    return max(history["first_page"]["ms"], history["next_page"]["ms"]), max(searches)


def history():
    small = [] if QUICK else slowest(measure("History", BENCH_EVENTS="100000"))
    works = ("A million events: a page", "The same: the slowest of 11 searches")
    for at, took in enumerate(slowest(measure("History"))):
        tenfold = f"a tenth: {small[at]} ms" if small else ""
        yield Row(works[at], f"{took} ms", target="< 200 ms", held=took < 200, tenfold=tenfold)
