"""The real window on a real daemon, as tests/bench_window measures it."""

import json
import os

from harness import QUICK, TOP, Row, run


def measure(part, **variables):
    program = TOP / "test-bin" / "bench-window"
    environment = os.environ | {"PADDOCK_TEST_PROGRAMS": str(TOP / "bin")} | variables
    return json.loads(run([program, f"--gtest_filter=Window.{part}"], env=environment))[part.lower()]


def worst(views, figure):
    return max(view[figure]["p99"] for view in views.values())


def live():
    delay = worst(measure("Steady"), "event_to_paint_ms")
    flood = measure("Flood")
    rate = min(view["events_per_second"] for view in flood.values())
    memory = max(max(view["window_mb_every_4s"]) for view in flood.values())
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


def slowest(history):
    searches = [found["ms"] for found in history["searches"].values()]
    return max(history["first_page"]["ms"], history["next_page"]["ms"]), max(searches)


def history():
    small = [] if QUICK else slowest(measure("History", BENCH_EVENTS="100000"))
    works = ("A million events: a page", "The same: the slowest of 11 searches")
    for at, took in enumerate(slowest(measure("History"))):
        tenfold = f"a tenth: {small[at]} ms" if small else ""
        yield Row(works[at], f"{took} ms", target="< 200 ms", held=took < 200, tenfold=tenfold)
