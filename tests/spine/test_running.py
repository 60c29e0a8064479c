"""A DAG file, from the folder to its logs."""

import sqlite3

from cryptography.fernet import Fernet

from installation import wait_for


def test_taskflow_maps_retries_and_templates(home):
    home.write(
        "harbour.py",
        """
        from airflow.operators.bash import BashOperator
        from airflow.operators.dummy_operator import DummyOperator

        @dag(schedule=None, default_args={"retries": 1, "retry_delay": 0})
        def harbour():
            @task
            def ships():
                return [1, 2, 3]
            @task
            def weigh(ship, factor, ti):
                assert ship != 2 or ti.try_number == 2
                return ship * factor
            @task
            def total(weights):
                return (sum(weights), {"t"})
            @task_group
            def report(result):
                return task(lambda value: print("sum", repr(value)), task_id="say")(result)
            said = report(total(weigh.partial(factor=10).expand(ship=ships())))
            stamp = BashOperator(task_id="stamp", bash_command="echo day-$((1+1))-{{ ds }}")
            said >> stamp >> DummyOperator(task_id="end")
        harbour()
        """,
    )
    home.start("scheduler")
    states = home.trigger("harbour", "-e", "2024-03-15")
    names = ["ships", "weigh[0]", "weigh[1]", "weigh[2]", "total", "report.say", "stamp", "end"]
    assert states == dict.fromkeys(names, "success")
    assert "sum (60, {'t'})" in home.log("harbour", "report.say")
    assert "day-2-2024-03-15" in home.log("harbour", "stamp")


def test_catch_up_follows_the_dags_zone_across_daylight_saving(home):
    home.write(
        "paris.py",
        """
        import pendulum
        start, end = (pendulum.datetime(2024, 3, day, tz="Europe/Paris") for day in (30, 31))
        with DAG("paris", schedule_interval="0 6 * * *", start_date=start, end_date=end.add(days=2)):
            task(lambda: None, task_id="tick")()
        """,
    )
    home.start("scheduler")
    dates = ["2024-04-01T04:00:00+00:00", "2024-03-31T04:00:00+00:00", "2024-03-30T05:00:00+00:00"]
    assert home.finished("paris", f"scheduled__{dates[0]}") == "success"
    assert [run["logical_date"] for run in home.json("dags", "list-runs", "paris")] == dates


def test_variables_are_encrypted_at_rest_and_masked_in_logs(home):
    home.write(
        "secretive.py",
        """
        import os
        from airflow.models import Variable
        with DAG("secretive", schedule=None):
            task(lambda: os.system(f"echo key is {Variable.get('dock_password')}"), task_id="tell")()
        """,
    )
    home.run("variables", "set", "dock_password", "kelp-9931")
    home.start("scheduler")
    assert home.trigger("secretive") == {"tell": "success"}
    assert "key is ***" in home.log("secretive", "tell")
    (token,) = sqlite3.connect(home.path / "tradewind.db").execute("SELECT val FROM variable").fetchone()
    assert Fernet((home.path / "tradewind-fernet.key").read_text()).decrypt(token) == b"kelp-9931"


def test_a_file_is_parsed_again_when_what_it_read_changes(home):
    home.write("names.py", "NAME = 'a'", header="")
    home.write("list.txt", "a", header="")
    home.write(
        "reader.py",
        """
        import os
        from airflow.models import Variable
        from names import NAME
        listed = open(os.path.join(os.path.dirname(__file__), "list.txt")).read()
        built = DAG(NAME + listed + Variable.get("suffix", "a"), schedule=None)
        """,
    )
    home.start("scheduler")
    store = home.path / "tradewind.db"

    def shows(dag_id):
        # Not through the CLI, which would parse the folder itself.
        query = "SELECT dag_id FROM dag WHERE NOT is_stale"
        wait_for(lambda: sqlite3.connect(store).execute(query).fetchall() == [(dag_id,)], 25)

    wait_for(lambda: "Scheduling" in (home.path / "scheduler.out").read_text())
    shows("aaa")
    home.write("names.py", "NAME = 'b'", header="")
    shows("baa")
    home.write("list.txt", "b", header="")
    shows("bba")
    home.run("variables", "set", "suffix", "b")
    shows("bbb")


def test_libraries_are_held_ready_and_user_code_is_not(home):
    home.write("mine.py", "", header="")
    home.write(
        "warm.py",
        """
        import sys
        READY = [name in sys.modules for name in ("mine", "xml.dom.minidom", "wave")]
        import mine, xml.dom.minidom
        with DAG("warm", schedule=None):
            @task
            def look():
                import wave
                print("ready", READY)
            look()
        """,
    )
    home.start("scheduler")
    home.trigger("warm")
    home.trigger("warm", run_id="again")
    assert "ready [False, True, False]" in home.log("warm", "look")
    assert "ready [False, True, True]" in home.log("warm", "look", "again")


def test_only_tasks_that_opt_in_share_a_process(home):
    home.write(
        "pids.py",
        """
        import os
        with DAG("pids", schedule=None, max_active_tasks=1):
            fresh = task(lambda n: os.getpid(), task_id="fresh").expand(n=[1, 2, 3])
            shared = task(lambda n: os.getpid(), task_id="shared", executor_config={"reuse_process": True})
            task(lambda *pids: print("distinct", [len(set(each)) for each in pids]), task_id="count")(
                fresh, shared.expand(n=[1, 2, 3])
            )
        """,
    )
    home.start("scheduler")
    home.trigger("pids")
    assert "distinct [3, 1]" in home.log("pids", "count")


def test_dags_test_shows_progress_and_exits_with_the_runs_result(home):
    home.write(
        "trial.py",
        """
        with DAG("trial", schedule=None):
            @task
            def divide(dag_run):
                print("quotient", 6 // dag_run.conf["by"])
            divide()
        """,
    )
    passed = home.run("dags", "test", "trial", "-c", '{"by": 2}')
    assert "quotient 3" in passed.stdout
    assert "divide: success" in passed.stdout
    failed = home.run("dags", "test", "trial", "-c", '{"by": 0}', check=False)
    assert failed.returncode == 1
    assert "ZeroDivisionError" in failed.stdout


def test_a_secret_in_an_xcom_reaches_the_next_task_and_no_file(home):
    home.write(
        "relay.py",
        """
        from airflow.models import Variable
        with DAG("relay", schedule=None):
            fetched = task(lambda: ["plain", Variable.get("dock_password")], task_id="fetch")()
            task(lambda item: print("got", item, len(item)), task_id="use").expand(item=fetched)
        """,
    )
    home.run("variables", "set", "dock_password", 'kelp"9931zebra')
    home.start("scheduler")
    assert set(home.trigger("relay").values()) == {"success"}
    assert "got *** 14" in home.log("relay", "use/map_index=1")
    files = [path for path in home.path.rglob("*") if path.is_file()]
    assert not [path for path in files if b"9931zebra" in path.read_bytes()]
