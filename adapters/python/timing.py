"""Under `timed`, a case's reply is how long the library took, and the cases are repeated."""

from __future__ import annotations

import collections
import itertools
import time
from collections.abc import Iterator
from typing import Any

from observe import Observer

FIRST_ROUND_SECONDS = 0.25
ALL_ROUNDS_SECONDS = 0.5
MOST_ROUNDS = 5
MOST_ITEMS = 100_000


def in_rounds(requests: list[Any]) -> Iterator[Any]:
    """As many as the first round has time for, at least twice. The first is free: it may load more of the library."""
    yield from requests[:1]
    start = time.process_time()
    taken = requests[:1]
    for request in requests[1:]:
        if time.process_time() - start > FIRST_ROUND_SECONDS:
            break
        taken.append(request)
        yield request
    for _ in range(MOST_ROUNDS - 1):
        yield from taken
        if time.process_time() - start > ALL_ROUNDS_SECONDS:
            return


class Stopwatch(Observer):
    """Runs only while the library does. Of the two clocks, one counts waits for a processor and one is slow to read."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.since: tuple[float, float] | None = None

    def begin(self, call: Any, results: list[Any]) -> None:
        self.stop()

    def calling(self) -> None:
        self.since = time.process_time(), time.perf_counter()

    def stop(self) -> dict[str, Any]:
        if self.since:
            self.seconds += min(time.perf_counter() - self.since[1], time.process_time() - self.since[0])
        self.since = None
        return {"ms": self.seconds * 1000}

    def returned(self, result: Any) -> dict[str, Any]:
        if isinstance(result, Iterator):
            collections.deque(itertools.islice(result, MOST_ITEMS), 0)
        return self.stop()

    def raised(self, error: BaseException) -> dict[str, Any]:
        return self.stop()
