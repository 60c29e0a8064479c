"""Assets, the conditions that DAGs set on them, and their events."""

from datetime import datetime
from typing import Any

from msgspec import Struct


class TriggerSpec(Struct, frozen=True):
    classpath: str
    kwargs: str
    """JSON, in the encoding of XComs."""


class AssetSpec(Struct, frozen=True, omit_defaults=True, tag="asset"):
    """An asset. A reference to one has only its name or only its URI."""

    name: str = ""
    uri: str = ""
    group: str = "asset"
    extra: dict[str, Any] = {}
    watchers: tuple[TriggerSpec, ...] = ()


class AliasSpec(Struct, frozen=True, tag="alias"):
    name: str
    group: str = "asset"


class AllOf(Struct, frozen=True, tag="all"):
    parts: tuple["AssetCondition", ...]


class AnyOf(Struct, frozen=True, tag="any"):
    parts: tuple["AssetCondition", ...]


AssetCondition = AssetSpec | AliasSpec | AllOf | AnyOf


def leaves_of(condition: AssetCondition | None) -> list[AssetSpec | AliasSpec]:
    if isinstance(condition, AllOf | AnyOf):
        return [leaf for part in condition.parts for leaf in leaves_of(part)]
    return [condition] if condition else []


class AssetUpdate(Struct, frozen=True, omit_defaults=True):
    """A report that an asset has changed."""

    asset: AssetSpec
    extra: dict[str, Any] = {}
    aliases: tuple[str, ...] = ()
    partition_key: str | None = None


class AssetEvent(Struct, frozen=True, kw_only=True):
    id: int
    asset_id: int
    name: str
    uri: str
    group: str
    extra: dict[str, Any]
    aliases: list[str]
    timestamp: datetime
    partition_key: str | None = None
    source_dag_id: str | None = None
    source_run_id: str | None = None
    source_task_id: str | None = None
    source_map_index: int = -1
    source_interval_start: datetime | None = None
    source_interval_end: datetime | None = None
