"""Airflow's core and its task SDK."""

_EXCEPTIONS = """
    AirflowBadRequest AirflowConfigException AirflowDagCycleException AirflowException AirflowFailException
    AirflowNotFoundException AirflowOptionalProviderFeatureException AirflowProviderDeprecationWarning
    AirflowRescheduleException AirflowRuntimeError AirflowSensorTimeout AirflowSkipException
    AirflowTaskTerminated AirflowTaskTimeout AirflowTimetableInvalid DagNotFound DagRunAlreadyExists
    DagRunNotFound DuplicateTaskIdFound FailFastDagInvalidTriggerRule
    FailStopDagInvalidTriggerRule=FailFastDagInvalidTriggerRule ParamValidationError RemovedInAirflow3Warning
    RemovedInAirflow4Warning TaskAlreadyInTaskGroup TaskDeferralError TaskDeferralTimeout TaskDeferred
    TaskInstanceNotFound TaskNotFound UnmappableXComLengthPushed UnmappableXComTypePushed
    XComForMappingNotPushed XComNotFound
"""
_CHAINS = "chain chain_linear cross_downstream"
_STATES = "DagRunState=RunState TaskInstanceState=TaskState"

MODULES: dict[str, dict[str, str]] = {
    "airflow": {
        ".compat.version": "__version__=version",
        ".sdk.dag": "DAG",
        ".sdk.exceptions": "AirflowException",
        ".sdk.xcom_arg": "XComArg",
    },
    "airflow.version": {".compat.version": "version"},
    "airflow.configuration": {".config": "AirflowConfigParser conf"},
    "airflow.exceptions": {".sdk.exceptions": _EXCEPTIONS},
    "airflow.decorators": {
        ".operators.decorators": "TaskDecoratorCollection task",
        ".sdk.decorators.dag": "dag",
        ".sdk.decorators.group": "task_group",
    },
    "airflow.decorators.base": {
        ".sdk.decorators.base": """DecoratedMappedOperator DecoratedOperator Task TaskDecorator _TaskDecorator=Task
            get_unique_task_id task_decorator_factory""",
        ".sdk.calling": "determine_kwargs is_async_callable",
    },
    "airflow.macros": {
        ".sdk.macros": "datetime datetime_diff_for_humans dateutil ds_add ds_format json random time timedelta uuid"
    },
    "airflow.models": {
        ".sdk.connection": "Connection",
        ".sdk.dag": "DAG",
        ".sdk.dag_run": "DagRun",
        ".sdk.mapped": "MappedOperator",
        ".sdk.operator": "BaseOperator BaseOperatorLink Operator=BaseOperator",
        ".sdk.params": "Param",
        ".sdk.skip": "SkipMixin",
        ".sdk.task_instance": "TaskInstance",
        ".sdk.variable": "Variable",
        ".sdk.xcom": "XCom=BaseXCom",
    },
    "airflow.models.baseoperator": {".sdk.operator": "BaseOperator BaseOperatorLink", ".sdk.edges": _CHAINS},
    "airflow.models.dag": {".sdk.dag": "DAG", ".sdk.decorators.dag": "dag"},
    "airflow.models.param": {".sdk.params": "DagParam Param ParamsDict"},
    "airflow.models.variable": {".sdk.variable": "Variable"},
    "airflow.models.xcom": {".sdk.xcom": "BaseXCom MAX_XCOM_SIZE XCOM_RETURN_KEY XCom=BaseXCom"},
    "airflow.models.xcom_arg": {".sdk.xcom_arg": "PlainXComArg XComArg"},
    "airflow.timetables.base": {".timetables.base": "DagRunInfo DataInterval TimeRestriction Timetable"},
    "airflow.timetables.events": {".timetables.simple": "EventsTimetable"},
    "airflow.timetables.interval": {
        ".timetables.interval": "CronDataIntervalTimetable DeltaDataIntervalTimetable"
    },
    "airflow.timetables.simple": {".timetables.simple": "ContinuousTimetable NullTimetable OnceTimetable"},
    "airflow.timetables.trigger": {
        ".timetables.trigger": "CronTriggerTimetable DeltaTriggerTimetable MultipleCronTriggerTimetable"
    },
    "airflow.triggers.base": {
        ".sdk.triggers": """BaseEventTrigger BaseTrigger StartTriggerArgs TaskFailedEvent TaskSkippedEvent
            TaskSuccessEvent TriggerEvent"""
    },
    "airflow.utils.context": {".sdk.context": "Context context_merge"},
    "airflow.utils.dates": {".sdk.timezone": "days_ago"},
    "airflow.utils.decorators": {".sdk.defaults": "apply_defaults"},
    "airflow.utils.edgemodifier": {".sdk.edges": "EdgeModifier Label"},
    "airflow.utils.log.logging_mixin": {".sdk.log": "LoggingMixin"},
    "airflow.utils.log.secrets_masker": {".sdk.log": "mask_secret redact"},
    "airflow.utils.state": {".model.states": _STATES},
    "airflow.utils.task_group": {".sdk.task_group": "MappedTaskGroup TaskGroup"},
    "airflow.utils.template": {".sdk.templating": "LiteralValue literal"},
    "airflow.utils.timezone": {
        ".sdk.timezone": """coerce_datetime convert_to_utc datetime from_timestamp is_localized is_naive
            local_timezone make_aware make_naive parse parse_timezone utc utc_epoch utcnow"""
    },
    "airflow.utils.trigger_rule": {".model.states": "TriggerRule"},
    "airflow.utils.weight_rule": {".model.states": "WeightRule"},
    "airflow.sdk": {
        ".config": "conf",
        ".model.states": f"{_STATES} TriggerRule WeightRule",
        ".operators.decorators": "task",
        ".sdk.connection": "Connection",
        ".sdk.context": "Context",
        ".sdk.dag": "DAG",
        ".sdk.decorators.dag": "dag",
        ".sdk.decorators.group": "task_group",
        ".sdk.edges": f"{_CHAINS} EdgeModifier Label",
        ".sdk.macros": "macros=",
        ".sdk.operator": "BaseOperator BaseOperatorLink",
        ".sdk.params": "Param ParamsDict",
        ".sdk.scope": "get_current_context get_parsing_context",
        ".sdk.skip": "SkipMixin",
        ".sdk.task_group": "TaskGroup",
        ".sdk.task_instance": "TaskInstance",
        ".sdk.templating": "literal",
        ".sdk.variable": "Variable",
        ".sdk.xcom": "BaseXCom",
        ".sdk.xcom_arg": "XComArg",
    },
    "airflow.sdk.bases.decorator": {"airflow.decorators.base": "*"},
    "airflow.sdk.bases.operator": {"airflow.models.baseoperator": "*"},
    "airflow.sdk.exceptions": {"airflow.exceptions": "*"},
    "airflow.sdk.timezone": {"airflow.utils.timezone": "*"},
}
