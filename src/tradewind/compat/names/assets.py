"""Assets and datasets, partitions, deadlines, retry policies and the state stores."""

_ASSETS = "Asset AssetAlias AssetAll AssetAny AssetWatcher"
_DATASETS = "Dataset DatasetAlias=AssetAlias DatasetAll=AssetAll DatasetAny=AssetAny"
_SCHEDULES = "AssetAndTimeSchedule AssetOrTimeSchedule AssetTriggeredTimetable"
_CALLBACKS = "AsyncCallback=Callback SyncCallback=Callback"
_DEADLINES = "DeadlineAlert DeadlineReference"
_POLICIES = "ChainRetryPolicy ExceptionRetryPolicy RetryAction RetryDecision RetryPolicy RetryRule"
_PARTITIONED = "CronPartitionTimetable PartitionedAssetTimetable PartitionedAtRuntime"
_MAPPERS = """
    AllowedKeyMapper ChainMapper FanOutMapper FixedKeyMapper IdentityMapper PartitionMapper ProductMapper
    RollupMapper StartOfDayMapper StartOfHourMapper StartOfMonthMapper StartOfQuarterMapper StartOfWeekMapper
    StartOfYearMapper DayWindow HourWindow MonthWindow QuarterWindow SegmentWindow WeekWindow Window
    YearWindow MinimumCount WaitForAll
"""
_CUSTOM_DEADLINES = "BaseDeadlineReference deadline_reference"

MODULES: dict[str, dict[str, str]] = {
    "airflow": {".sdk.assets": "Asset Dataset"},
    "airflow.datasets": {
        ".sdk.assets": f"{_DATASETS} BaseDataset=BaseAsset expand_alias_to_datasets=expand_alias_to_assets"
    },
    "airflow.datasets.metadata": {".sdk.assets": "Metadata"},
    "airflow.models.asset": {".sdk.assets": "expand_alias_to_assets"},
    "airflow.models.slamiss": {".sdk.deadlines": "SlaMiss"},
    "airflow.models": {".sdk.deadlines": "SlaMiss"},
    "airflow.timetables.assets": {".sdk.asset_schedules": f"{_SCHEDULES} DatasetOrTimeSchedule"},
    "airflow.timetables.datasets": {".sdk.asset_schedules": "DatasetOrTimeSchedule"},
    "airflow.timetables.simple": {
        ".sdk.asset_schedules": "AssetTriggeredTimetable DatasetTriggeredTimetable"
    },
    "airflow.utils.context": {
        ".sdk.asset_events": """InletEventsAccessors=InletEvents OutletEventAccessor=OutletEvent
            OutletEventAccessors=OutletEvents"""
    },
    "airflow.sdk": {
        ".sdk.asset_decorator": "asset",
        ".sdk.asset_schedules": _SCHEDULES,
        ".sdk.assets": f"{_ASSETS} Metadata",
        ".sdk.deadlines": f"{_CALLBACKS} {_DEADLINES}",
        ".sdk.partitioned": _PARTITIONED,
        ".sdk.refused": f"AssetAccessControl LoopDecision {_CUSTOM_DEADLINES}",
        ".sdk.retry_policy": _POLICIES,
        ".sdk.state": "NEVER_EXPIRE",
        ".timetables.partitions": _MAPPERS,
    },
    "airflow.timetables.trigger": {".sdk.partitioned": "CronPartitionTimetable"},
    "airflow.sdk.definitions.timetables.trigger": {".sdk.partitioned": "CronPartitionTimetable"},
    "airflow.sdk.definitions.asset": {
        ".sdk.assets": f"{_ASSETS} AssetNameRef AssetRef AssetUriRef BaseAsset Dataset Model"
    },
    "airflow.sdk.definitions.asset.decorators": {".sdk.asset_decorator": "asset"},
    "airflow.sdk.definitions.asset.metadata": {".sdk.assets": "Metadata"},
    "airflow.sdk.definitions.callback": {".sdk.deadlines": f"{_CALLBACKS} Callback"},
    "airflow.sdk.definitions.deadline": {
        ".sdk.deadlines": f"{_CALLBACKS} {_DEADLINES} VariableInterval",
        ".sdk.refused": _CUSTOM_DEADLINES,
    },
    "airflow.sdk.definitions.retry_policy": {".sdk.retry_policy": _POLICIES},
    "airflow.sdk.definitions.timetables.assets": {
        ".sdk.asset_schedules": _SCHEDULES,
        ".sdk.partitioned": _PARTITIONED,
    },
    "airflow.sdk.execution_time.comms": {
        ".sdk.asset_events": "AssetEventDagRunReferenceResult=Event AssetEventResult=Event"
    },
    "airflow.sdk.execution_time.context": {
        ".sdk.asset_events": """InletEventsAccessor=EventHistory InletEventsAccessors=InletEvents
            OutletEventAccessor=OutletEvent OutletEventAccessors=OutletEvents
            TriggeringAssetEventsAccessor=TriggeringAssetEvents""",
        ".sdk.state": """AssetStateStoreAccessor=AssetStateStore AssetStateStoreAccessors=AssetStateStore
            NEVER_EXPIRE TaskStateStoreAccessor=TaskStateStore""",
    },
}
