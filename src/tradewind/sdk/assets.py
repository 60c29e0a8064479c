"""Assets, which Airflow 2 calls datasets, and schedules that wait for them."""

from collections.abc import Iterable
from typing import Any

from tradewind.model.assets import AllOf, AnyOf, AssetCondition, AssetSpec
from tradewind.timetables.simple import NullTimetable


class BaseAsset:
    def to_spec(self) -> AssetCondition:
        raise NotImplementedError

    def __and__(self, other: "BaseAsset") -> "AssetAll":
        return AssetAll(self, other)

    def __or__(self, other: "BaseAsset") -> "AssetAny":
        return AssetAny(self, other)


class Asset(BaseAsset):
    def __init__(
        self,
        name: str | None = None,
        uri: str | None = None,
        *,
        group: str = "asset",
        extra: dict[str, Any] | None = None,
    ) -> None:
        if not (name or uri):
            raise TypeError("An asset needs a name or a URI.")
        self.name, self.uri = name or uri or "", uri or name or ""
        self.group, self.extra = group, extra or {}

    def to_spec(self) -> AssetSpec:
        return AssetSpec(self.name, self.uri, self.group, self.extra)


class _Combination(BaseAsset):
    def __init__(self, *objects: BaseAsset) -> None:
        for each in objects:
            if not isinstance(each, BaseAsset):
                raise TypeError(f"A schedule's list holds only assets, not {each!r}.")
        self.objects = objects


class AssetAll(_Combination):
    def to_spec(self) -> AllOf:
        return AllOf(tuple(each.to_spec() for each in self.objects))


class AssetAny(_Combination):
    def to_spec(self) -> AnyOf:
        return AnyOf(tuple(each.to_spec() for each in self.objects))


class AssetTriggeredTimetable(NullTimetable):
    def __init__(self, assets: BaseAsset | Iterable[BaseAsset]) -> None:
        self.asset_condition = assets if isinstance(assets, BaseAsset) else AssetAll(*assets)
