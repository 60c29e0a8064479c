"""Requests for assets and their events, and for the state that tasks and assets keep."""

from datetime import datetime

from tradewind.model.assets import AssetEvent, AssetRecord, AssetSpec
from tradewind.model.records import TaskKey
from tradewind.model.requests import Request


class FindAsset(Request[AssetRecord | None], frozen=True):
    name: str = ""
    uri: str = ""


class AssetsOfAlias(Request[list[AssetRecord]], frozen=True):
    alias: str


class FindAssetEvents(Request[list[AssetEvent]], frozen=True, kw_only=True):
    name: str = ""
    uri: str = ""
    alias: str = ""
    after: datetime | None = None
    before: datetime | None = None
    partition_key: str | None = None
    ascending: bool = True
    limit: int | None = None


class EventsOfRun(Request[list[AssetEvent]], frozen=True):
    run: int


class GetState(Request[str | None], frozen=True):
    owner: TaskKey | AssetSpec
    key: str


class SetState(Request[None], frozen=True):
    owner: TaskKey | AssetSpec
    key: str
    value: str
    expires_at: datetime | None = None


class DeleteState(Request[None], frozen=True):
    owner: TaskKey | AssetSpec
    key: str | None
    """None for all."""
