"""Every option that has an effect here."""

from typing import NamedTuple


class Option(NamedTuple):
    section: str
    key: str
    default: str | None
    """None leaves the choice to the dialect."""
    doc: str
    moved_from: tuple[tuple[str, str], ...] = ()
    airflow_defaults: tuple[str, ...] = ()
    """What Airflow writes into the file that it generates. There, these count as unset."""


_TABLE = [
    Option("core", "dags_folder", "{AIRFLOW_HOME}/dags", "Where DAG files are."),
    Option("core", "plugins_folder", "{AIRFLOW_HOME}/plugins", "Where plugins are."),
    Option(
        "core", "default_timezone", "utc", "The zone of dates that name none: a zone's name, or `system`."
    ),
    Option("core", "parallelism", "32", "Tasks that run at once; 0 for no limit."),
    Option("core", "max_active_tasks_per_dag", "16", "A DAG's default `max_active_tasks`."),
    Option("core", "max_active_runs_per_dag", "16", "A DAG's default `max_active_runs`."),
    Option("core", "max_consecutive_failed_dag_runs_per_dag", "0", "Failed runs in a row that pause a DAG."),
    Option("core", "dags_are_paused_at_creation", "True", "Whether a new DAG starts paused."),
    Option("core", "default_pool_task_slot_count", "128", "The slots that `default_pool` starts with."),
    Option("core", "max_map_length", "1000000", "The most instances of a map.", airflow_defaults=("1024",)),
    Option("core", "max_templated_field_length", "4096", "Characters kept of each rendered field."),
    Option("core", "default_task_retries", "0", "A task's default `retries`."),
    Option("core", "default_task_retry_delay", "300", "A task's default `retry_delay`, in seconds."),
    Option("core", "max_task_retry_delay", "86400", "The longest that back-off may grow, in seconds."),
    Option("core", "default_task_weight_rule", "downstream", "A task's default `weight_rule`."),
    Option("core", "default_task_execution_timeout", "", "A task's default time limit, in seconds."),
    Option("core", "killed_task_cleanup_time", "60", "Seconds from a task's SIGTERM to its SIGKILL."),
    Option("core", "task_success_overtime", "20", "Seconds that a task's process may live on after success."),
    Option("core", "dag_run_conf_overrides_params", "True", "Whether a run's conf overrides params."),
    Option("core", "dag_discovery_safe_mode", "True", "Parse only files that mention Airflow and a DAG."),
    Option(
        "core",
        "dag_ignore_file_syntax",
        None,
        "How `.airflowignore` is read: `regexp` or `glob`.",
    ),
    Option("core", "dagbag_import_timeout", "30", "Seconds that importing one DAG file may take."),
    Option(
        "core", "fernet_key", "", "Keys that encrypt secrets, newest first. Default: one made on first start."
    ),
    Option(
        "core", "hide_sensitive_var_conn_fields", "True", "Whether values with sensitive names are masked."
    ),
    Option("core", "sensitive_var_conn_names", "", "More words that make a name sensitive, comma-separated."),
    Option(
        "core", "allowed_deserialization_classes", "airflow.*", "Classes that an XCom may hold, as globs."
    ),
    Option("core", "allowed_deserialization_classes_regexp", "", "The same, as regular expressions."),
    Option("core", "xcom_backend", "airflow.models.xcom.BaseXCom", "The class that stores and loads XComs."),
    Option("core", "unit_test_mode", "False", "Use the test configuration and a store of its own."),
    Option("core", "security", "", "`kerberos`, or nothing."),
    Option(
        "database",
        "sql_alchemy_conn",
        "sqlite:///{AIRFLOW_HOME}/tradewind.db",
        "The store.",
        moved_from=(("core", "sql_alchemy_conn"),),
    ),
    Option("logging", "base_log_folder", "{AIRFLOW_HOME}/logs", "Where logs are written."),
    Option("logging", "logging_level", "INFO", "The least level that is logged."),
    Option(
        "scheduler",
        "catchup_by_default",
        None,
        "A DAG's default `catchup`.",
        airflow_defaults=("True", "False"),
    ),
    Option(
        "scheduler",
        "create_cron_data_intervals",
        None,
        "Whether a cron string gives runs with data intervals.",
        airflow_defaults=("True", "False"),
    ),
    Option(
        "scheduler",
        "create_delta_data_intervals",
        None,
        "Whether a timedelta gives runs with data intervals.",
        airflow_defaults=("True", "False"),
    ),
    Option(
        "scheduler",
        "batch_asset_events",
        None,
        "Whether asset events that wait together share one run.",
        airflow_defaults=("False",),
    ),
    Option(
        "scheduler",
        "ignore_first_depends_on_past_by_default",
        None,
        "Whether `depends_on_past` lets a task run that has never run before.",
        airflow_defaults=("True",),
    ),
    Option("scheduler", "use_job_schedule", "True", "Whether schedules create runs."),
    Option("scheduler", "allowed_run_id_pattern", "^[A-Za-z0-9_.~:+-]+$", "What a chosen run id must match."),
    Option(
        "dag_processor",
        "min_file_process_interval",
        "30",
        "Seconds between parses of a file that reaches outside, or that failed.",
        moved_from=(("scheduler", "min_file_process_interval"),),
    ),
    Option(
        "dag_processor",
        "parsing_processes",
        "2",
        "Files parsed at once.",
        moved_from=(("scheduler", "parsing_processes"),),
    ),
    Option("operators", "default_owner", "airflow", "A task's default `owner`."),
    Option("operators", "default_queue", "default", "A task's default `queue`."),
    Option("operators", "default_deferrable", "false", "Whether operators that can defer do so by default."),
    Option("sensors", "default_timeout", "604800", "A sensor's default `timeout`, in seconds."),
    Option("email", "default_email_on_failure", "True", "A task's default `email_on_failure`."),
    Option("email", "default_email_on_retry", "True", "A task's default `email_on_retry`."),
    Option(
        "api",
        "base_url",
        "http://localhost:8080",
        "The address at which people reach the server.",
        moved_from=(("webserver", "base_url"),),
    ),
    Option("tradewind", "dialect", "", "Read every DAG as Airflow `2` or `3`. Default: tell from the file."),
    Option("tradewind", "shutdown_grace", "30", "Seconds that a stopping scheduler waits for running tasks."),
    Option("tradewind", "reuse_process", "False", "Run many attempts of a DAG in one process."),
    Option("tradewind", "call_timeout", "300", "Seconds that a callback or a custom timetable may take."),
    Option("tradewind", "quiet_file_process_interval", "300", "Seconds between parses of an unchanged file."),
    Option("tradewind", "template_memory_mb", "1024", "Memory for processes that hold libraries ready."),
    Option("tradewind", "max_xcom_mb", "256", "The largest XCom, as JSON."),
]
OPTIONS = {(option.section, option.key): option for option in _TABLE}
