"""`dags` and `tasks`."""

from tradewind.cli.grammar import DAG_ID, OUTPUT, RUN, YES, Command, arg, flag

_CONF = arg("-c", "--conf", default="{}", help="The run's conf, as a JSON object.")
_PAUSE = (DAG_ID, flag("--treat-dag-id-as-regex", help="Take all DAGs whose ids match."), YES, OUTPUT)

GROUPS = {"dags": "List, trigger, pause and test DAGs.", "tasks": "Look at tasks."}
COMMANDS = (
    Command("dags list", "List the DAGs.", "dags:list_dags", (OUTPUT,)),
    Command(
        "dags list-import-errors", "List the files that fail to load.", "dags:list_import_errors", (OUTPUT,)
    ),
    Command(
        "dags list-runs",
        "List a DAG's runs, newest first.",
        "dags:list_runs",
        (
            arg("dag_id", nargs="?", help="The DAG's id."),
            arg("-d", "--dag-id", dest="dag_id_option", help="The DAG's id, as Airflow 2 takes it."),
            arg(
                "--state", choices=("queued", "running", "success", "failed"), help="Only runs in this state."
            ),
            arg("-s", "--start-date", help="Only runs dated at or after this."),
            arg("-e", "--end-date", help="Only runs dated at or before this."),
            flag("--no-backfill", help="Leave out backfills' runs."),
            arg("--limit", type=int, help="At most this many."),
            OUTPUT,
        ),
        "dags list-runs sales --state failed",
    ),
    Command(
        "dags trigger",
        "Start a run.",
        "dags:trigger",
        (
            DAG_ID,
            _CONF,
            arg("-r", "--run-id", help="The run's id."),
            arg("-l", "--logical-date", "-e", "--exec-date", help="The run's logical date."),
            flag("--no-replace-microseconds", help="Keep the microseconds of the logical date."),
            OUTPUT,
        ),
        """dags trigger sales --conf '{"region": "north"}'""",
    ),
    Command("dags pause", "Start no more of a DAG's runs or tasks.", "dags:pause", _PAUSE),
    Command("dags unpause", "Let a DAG run.", "dags:unpause", _PAUSE),
    Command("dags reserialize", "Parse all DAG files now.", "dags:reserialize"),
    Command(
        "dags test",
        "Run a DAG once, here, and show its logs. Needs no scheduler.",
        "dags:test",
        (DAG_ID, arg("logical_date", nargs="?", help="The run's logical date. Default: now."), _CONF),
        "dags test sales 2026-03-01",
    ),
    Command("tasks list", "List a DAG's tasks.", "tasks:list_tasks", (DAG_ID,)),
    Command(
        "tasks states-for-dag-run", "List a run's task instances.", "tasks:states", (DAG_ID, RUN, OUTPUT)
    ),
)
