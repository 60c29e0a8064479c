"""`db import-airflow`, on the columns and rows that Airflow 2.11 and 3.4 wrote for the DAG file below."""

import json
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tradewind.store.airflow import plain_pickle

KEY = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="
DAGS = """
    dates = {"start_date": datetime(2024, 1, 1), "end_date": datetime(2024, 1, 3)}
    with DAG("daily", schedule="0 0 * * *", catchup=True, **dates):
        task(task_id="make")(lambda: None)()
        task(task_id="each")(lambda x: x * 2).expand(x=task(task_id="items")(lambda: [1, 2])())
    idle = DAG("idle", schedule=None)
"""
READ_BACK = """
from airflow.hooks.base import BaseHook
from airflow.models import DagRun, Variable
(run,) = DagRun.find("daily", run_type="manual")
ti = run.get_task_instance("make")
print(Variable.get("region"), BaseHook.get_connection("warehouse").password, run.conf)
print(ti.xcom_pull("make")["when"].isoformat(), list(ti.xcom_pull("each")))
"""


def airflows_file(home, major, change=""):
    path = home.path / "airflow.db"
    tables = json.loads(Path(__file__).with_name(f"airflow_{major}_rows.json").read_text())
    with closing(sqlite3.connect(path)) as db, db:
        for name, table in tables.items():
            db.execute(f"create table {name} ({', '.join(map(' '.join, table['columns'].items()))})")
            for row in table["rows"]:
                values = [
                    bytes.fromhex(each["hex"]) if isinstance(each, dict) else each for each in row.values()
                ]
                db.execute(
                    f"insert into {name} ({', '.join(row)}) values ({', '.join('?' * len(row))})", values
                )
        db.execute(change)
    home.write("daily.py", DAGS)
    home.env["AIRFLOW__CORE__FERNET_KEY"] = KEY
    return path


@pytest.mark.parametrize("major", [2, 3])
def test_the_schedule_goes_on_where_airflow_stopped(home, major):
    source = airflows_file(home, major)
    before = source.read_bytes()
    home.env["AIRFLOW__TRADEWIND__DIALECT"] = str(major)
    counts = "1 Variables, 1 connections, 1 pools, 2 runs, 4 task instances, 4 XComs"
    assert counts in home.run("db", "import-airflow", source, "--dry-run").stdout
    assert counts in home.run("db", "import-airflow", source).stdout
    assert "0 pools, 0 runs" in home.run("db", "import-airflow", f"sqlite:///{source}").stdout
    assert source.read_bytes() == before
    read = subprocess.check_output([sys.executable, "-c", READ_BACK], env=home.env, text=True)
    assert read.splitlines() == ["north hunter22 {'a': 1}", "2024-01-01T00:00:00+00:00 [2, 4]"]
    assert {row["dag_id"]: row["is_paused"] for row in home.json("dags", "list")} == {
        "daily": "False",
        "idle": "True",
    }

    home.start("scheduler")
    assert home.finished("daily", "scheduled__2024-01-03T00:00:00+00:00") == "success"
    runs = sorted((run["logical_date"][:10], run["state"]) for run in home.json("dags", "list-runs", "daily"))
    assert runs == [("2024-01-01", "failed"), ("2024-01-02", "success"), ("2024-01-03", "success")]


def test_an_unfinished_run_is_taken_only_when_asked_and_can_go_on(home):
    source = airflows_file(home, 2, "update dag_run set state = 'running' where id = 1")
    with closing(sqlite3.connect(source)) as db, db:
        db.execute("update task_instance set state = 'running' where map_index = 1")
    assert "--fail-unfinished" in home.run("db", "import-airflow", source, check=False).stderr
    home.run("db", "import-airflow", source, "--fail-unfinished")
    run_id = "manual__2024-01-02T00:00:00+00:00"
    assert home.states("daily", run_id)["each[1]"] == "failed"
    home.run("tasks", "clear", "daily", "--only-failed", "--yes")
    home.start("scheduler")
    assert home.finished("daily", run_id) == "success"


def test_what_would_go_wrong_is_refused_with_its_cause(home):
    source = airflows_file(home, 3)
    assert "dialect = 3" in home.run("db", "import-airflow", source, check=False).stderr
    assert "unable to open" in home.run("db", "import-airflow", "nowhere.db", check=False).stderr
    del home.env["AIRFLOW__CORE__FERNET_KEY"]
    assert "fernet_key" in home.run("db", "import-airflow", source, check=False).stderr


PLAIN = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(PLAIN, st.sampled_from([3, 4, 5]))
def test_plain_data_is_read_from_a_pickle(value, protocol):
    assert plain_pickle.read(pickle.dumps([value, value], protocol)) == [value, value]


def test_an_object_in_a_pickle_is_refused():
    with pytest.raises(ValueError, match="plain data"):
        plain_pickle.read(pickle.dumps({"day": date(2024, 1, 1)}))
