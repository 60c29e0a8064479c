HEADER = "from airflow.sdk import *\nfrom airflow.providers.standard.operators.empty import EmptyOperator\n"
REFUSALS = {
    "EmptyOperator(task_id='t', run_as_user='somebody')": "run_as_user='somebody'",
    "EmptyOperator(task_id='t', executor='KubernetesExecutor')": "executor='KubernetesExecutor'",
    "EmptyOperator(task_id='t', retry_policy=3)": "retry_policy takes a RetryPolicy",
    "EmptyOperator(task_id='t', outlets=Asset('a') | Asset('b'))": "not conditions",
    "Asset('airflow://a')": "reserved",
    "Asset('x' * 1301)": "at most 1300 bytes",
    "Asset(' ')": "not empty",
    "AssetAccessControl()": "does not support AssetAccessControl",
    "type('Own', (BaseDeadlineReference,), {})": "does not support BaseDeadlineReference",
    "type('Own', (PartitionMapper,), {})()": "only the built-in partition mappers",
    "RollupMapper(upstream_mapper=StartOfDayMapper(), window=WeekWindow())": "from a StartOfWeekMapper",
    "RetryRule(KeyError, RetryAction.RESCHEDULE)": "give max_reschedules or reschedule_timeout",
    "with DAG('d', deadline='soon'): pass": "deadline takes a DeadlineAlert",
    "with DAG('b', schedule=AssetTriggeredTimetable([Asset('a')] * 2, batch_asset_events=False)): pass": (
        "must batch them"
    ),
}


def test_what_cannot_run_is_an_import_error_that_names_it(home):
    for number, line in enumerate(REFUSALS):
        home.write(f"f{number}.py", f"with DAG('dag_{number}'):\n    {line}\n", header=HEADER)
    errors = {
        each["filepath"].rpartition("/")[2]: each["error"] for each in home.json("dags", "list-import-errors")
    }
    for number, message in enumerate(REFUSALS.values()):
        assert message in errors[f"f{number}.py"]


def test_a_password_in_a_uri_is_dropped(home):
    home.write("a.py", "with DAG('a', schedule=Asset('pg://ann:hunter2@db/t?b=1&a=2')): pass", header=HEADER)
    (asset,) = home.json("assets", "list")
    assert (asset["name"], asset["uri"]) == ("pg://db/t?b=1&a=2", "pg://db/t?a=2&b=1")
