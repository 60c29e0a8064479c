"""What `kill -9` of each part costs."""

import psutil

from installation import wait_for

GATED = """
import os, time
from pathlib import Path
from airflow.models import Variable
HOME = Path(os.environ["AIRFLOW_HOME"])
with DAG("gated", schedule=None):
    @task(retries=RETRIES, retry_delay=0)
    def work():
        with open(HOME / "starts", "a") as starts:
            print(os.getpid(), file=starts)
        while not (HOME / "gate").exists():
            time.sleep(0.02)
        return Variable.get("absent", "asked") if ASKS else "quiet"
    task(lambda value: print("got", value), task_id="after")(work())
"""


def start_gated(home, retries=0, asks=False):
    home.write("gated.py", GATED.replace("RETRIES", str(retries)).replace("ASKS", str(asks)))
    engine = home.start("scheduler")
    home.run("dags", "trigger", "gated", "--run-id", "check")
    return engine, psutil.Process(wait_for(lambda: starts(home))[0])


def starts(home):
    path = home.path / "starts"
    return [int(pid) for pid in path.read_text().split()] if path.exists() else []


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_a_task_outlives_the_engine_and_its_request_waits_for_the_next(home):
    engine, _ = start_gated(home, asks=True)
    engine.kill()
    engine.wait()
    (home.path / "gate").touch()
    home.start("scheduler")
    assert home.finished("gated", "check") == "success"
    assert len(starts(home)) == 1
    assert "got asked" in home.log("gated", "after")


def test_an_outcome_is_kept_on_disk_when_the_runner_is_left_alone(home):
    engine, task = start_gated(home)
    runner = task.parent().parent()
    engine.kill()
    engine.wait()
    (home.path / "gate").touch()
    wait_for(lambda: is_gone(runner))
    home.start("scheduler")
    assert home.finished("gated", "check") == "success"
    assert len(starts(home)) == 1
    assert "got quiet" in home.log("gated", "after")


def test_the_runners_death_costs_one_try_and_never_two_attempts_at_once(home):
    _, task = start_gated(home, retries=1)
    task.parent().parent().kill()
    wait_for(lambda: len(starts(home)) == 2)
    assert is_gone(task)
    (home.path / "gate").touch()
    assert home.finished("gated", "check") == "success"
    assert len(starts(home)) == 2


def test_a_templates_death_costs_nothing(home):
    _, task = start_gated(home)
    task.parent().kill()
    (home.path / "gate").touch()
    assert home.finished("gated", "check") == "success"
    assert len(starts(home)) == 1
