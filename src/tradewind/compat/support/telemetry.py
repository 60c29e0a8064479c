"""Where providers report lineage and metrics. Both are dropped, as Airflow drops them by default."""

import time
from dataclasses import dataclass, field
from typing import Any, Self


def _drop(*args: object, **kwargs: object) -> None:
    pass


@dataclass
class AssetLineageInfo:
    asset: Any
    count: int
    context: Any


@dataclass
class HookLineage:
    inputs: list[AssetLineageInfo] = field(default_factory=list)
    outputs: list[AssetLineageInfo] = field(default_factory=list)
    extra: list[Any] = field(default_factory=list)


class NoOpCollector:
    add_input_asset = add_output_asset = add_input_dataset = add_output_dataset = _drop
    add_extra = create_asset = _drop
    has_collected = False
    _extra = None
    """common-compat patches the class unless it has this."""

    @property
    def collected_assets(self) -> HookLineage:
        return HookLineage()


def get_hook_lineage_collector() -> NoOpCollector:
    return NoOpCollector()


class Timer:
    duration: float | None = None
    """In milliseconds."""

    def start(self) -> Self:
        self._started = time.perf_counter()
        return self

    def stop(self, *args: object, **kwargs: object) -> None:
        self.duration = (time.perf_counter() - self._started) * 1000

    __enter__, __exit__ = start, stop


class Stats:
    incr = decr = gauge = timing = staticmethod(_drop)

    @staticmethod
    def timer(*args: object, **kwargs: object) -> Timer:
        return Timer()
