"""Branches and sensors, on a real scheduler."""

import pytest

DAG = """
from datetime import time
from airflow.decorators import setup, teardown
from airflow.exceptions import AirflowFailException
from airflow.operators.datetime import BranchDateTimeOperator
from airflow.operators.empty import EmptyOperator
from airflow.operators.weekday import BranchDayOfWeekOperator
from airflow.sensors.base import PokeReturnValue
from airflow.sensors.date_time import DateTimeSensorAsync
from airflow.sensors.filesystem import FileSensor
from airflow.sensors.python import PythonSensor
from airflow.sensors.time_delta import WaitSensor
from airflow.sensors.weekday import DayOfWeekSensor

HOME = os.environ["AIRFLOW_HOME"]

def empty(name, **more):
    return EmptyOperator(task_id=name, **more)

def either(kind, name, **more):
    yes, no = f"{name}_yes", f"{name}_no"
    kind(
        task_id=name, follow_task_ids_if_true=yes, follow_task_ids_if_false=no,
        use_task_logical_date=True, **more,
    ) >> [empty(yes), empty(no)]

def broken():
    raise OSError("no route")

def hopeless():
    raise AirflowFailException("never")

with DAG("flow", schedule=None, default_args={"poke_interval": 0.1}):
    task.branch(lambda: "left", task_id="choose")() >> [empty("left"), empty("right")]
    task.branch(lambda: "lefft", task_id="misspelt")() >> empty("unreached")
    stop = task.short_circuit(lambda: False, task_id="stop")
    stop() >> empty("near") >> empty("far", trigger_rule="all_done")
    gentle = stop.override(task_id="gentle", ignore_downstream_trigger_rules=False)
    gentle() >> empty("gentle_near") >> empty("gentle_far", trigger_rule="all_done")
    either(BranchDayOfWeekOperator, "friday", week_day={"Friday", "sunday"})
    either(BranchDateTimeOperator, "night", target_lower=time(22), target_upper=time(2))
    either(BranchDateTimeOperator, "evening", target_lower=time(18), target_upper=time(23))

    @setup
    def open_up(): pass
    @task
    def work(): raise ValueError
    @teardown
    def close_down(): pass
    open_up() >> work() >> close_down()

    @task.sensor(mode="reschedule")
    def third(task_reschedule_count, ti):
        return PokeReturnValue(task_reschedule_count == 2, [task_reschedule_count, ti.try_number])
    kept("third_gave", third())

    PythonSensor(task_id="raises", python_callable=broken, soft_fail=True)
    PythonSensor(task_id="never_fails", python_callable=broken, never_fail=True)
    PythonSensor(task_id="silent", python_callable=broken, silent_fail=True, soft_fail=True, timeout=0.3)
    PythonSensor(task_id="gives_up", python_callable=hopeless, soft_fail=True)
    DayOfWeekSensor(task_id="weekday", week_day="friday", use_task_logical_date=True)

    wait = WaitSensor(task_id="wait", time_to_wait=timedelta(seconds=1), deferrable=True)
    wait >> task.bash(lambda: f"touch {HOME}/arrived.csv", task_id="deliver")()
    FileSensor(task_id="file", filepath=f"{HOME}/arr*.csv", deferrable=True)
    FileSensor(task_id="no_file", filepath=f"{HOME}/absent", deferrable=True, timeout=0.3, retries=3)
    FileSensor(task_id="no_file_soft", filepath=f"{HOME}/none", deferrable=True, timeout=0.3, soft_fail=True)
    DateTimeSensorAsync(
        task_id="soon", end_from_trigger=True,
        target_time="{{ ti.start_date + macros.timedelta(seconds=2) }}",
    )
"""

EXPECTED = {
    "success": """left friday_yes night_yes evening_no gentle_far close_down third weekday wait file soon""",
    "skipped": """right near far gentle_near friday_no night_no evening_yes never_fails silent gives_up
        no_file_soft""",
    "failed": "misspelt work raises no_file",
}


@pytest.fixture(scope="module")
def states(bench):
    return bench.play("flow", DAG, "--logical-date", "2024-03-15T01:30:00+00:00")


@pytest.mark.parametrize("state", EXPECTED)
def test_tasks_end_in_the_right_state(states, state):
    names = EXPECTED[state].split()
    assert {name: states[name] for name in names} == dict.fromkeys(names, state)


def test_a_rescheduled_sensor_uses_one_try_and_gives_its_value(states, bench):
    assert bench.notes("third_gave") == [[2, 1]]


def test_a_misspelt_branch_names_the_nearest_task(states, bench):
    assert "Did you mean 'left'?" in bench.log("flow", "misspelt")
