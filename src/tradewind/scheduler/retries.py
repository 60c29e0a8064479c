"""How long a failed task waits for its next try."""

import math
import zlib
from datetime import timedelta

from tradewind.model.records import TaskRecord
from tradewind.model.spec import TaskSpec
from tradewind.scheduler.timers import span


def retry_delay(spec: TaskSpec, task: TaskRecord) -> timedelta:
    if not spec.retry_backoff:
        return span(spec.retry_delay)
    longest = spec.max_retry_delay if spec.max_retry_delay is not None else math.inf
    try:
        least = max(math.ceil(spec.retry_delay * spec.retry_backoff ** (task.try_number - 1)), 1)
    except OverflowError:
        return span(longest)
    # Up to twice that, so that tasks which failed together do not come back together.
    jitter = zlib.crc32(repr((task.key, task.try_number)).encode()) % least
    return span(min(least + jitter, longest))
