"""The published postgres provider, under its current and its old names, on a real server."""

import psycopg

from postgres import PASSWORD, Postgres, url


def test_operators_and_hooks_write_and_the_password_stays_out_of_the_log(home):
    home.write("create.sql", "create table t as select '{{ run_id }}'::text as v", header="")
    home.write(
        "load.py",
        """
        from airflow.hooks.postgres_hook import PostgresHook
        from airflow.providers.postgres.operators.postgres import PostgresOperator

        with DAG("load", schedule=None, default_args={"postgres_conn_id": "db"}):
            @task
            def insert():
                hook = PostgresHook(postgres_conn_id="db")
                hook.insert_rows("t", [("hook",)])
                print(hook.get_uri())

            PostgresOperator(task_id="create", sql="create.sql") >> insert() >> PostgresOperator(
                task_id="setting",
                sql="insert into t values (current_setting('work_mem'))",
                runtime_parameters={"work_mem": "9MB"},
            )
        """,
    )
    with Postgres() as server:
        home.env["AIRFLOW_CONN_DB"] = url(server.port)
        home.start("scheduler")
        assert set(home.trigger("load").values()) == {"success"}
        with psycopg.connect(url(server.port)) as db:
            assert db.execute("select v from t").fetchall() == [("check",), ("hook",), ("9MB",)]
    assert "tester:***@" in home.log("load", "insert")
    assert PASSWORD not in home.log("load", "insert")
