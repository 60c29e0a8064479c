"""`tradewind check`."""

import json


def test_each_fault_is_given_with_its_line_and_the_home_is_untouched(home):
    home.write("good.py", "from airflow.sdk import DAG\nfine = DAG('fine')", header="")
    home.write("hive.py", "from airflow.hooks.hive_hooks import HiveCliHook\nimport airflow.providers.oracle")
    home.write(
        "later.py",
        """\
        from airflow.models import DagRun, Variable
        from airflow.utils.session import create_session
        try:
            from airflow.providers.oracle.hooks import oracle
        except ImportError:
            pass
        def work():
            from airflow.utils.cli import get_dag
            Variable.get("missing"), Variable.get("optional", None)
            with create_session() as session:
                session.query(DagRun)
        late = DAG(Variable.get("name"), schedule_interval=None)
        """,
    )
    (home.path / "variables.json").write_text('{"name": "late"}')
    before = sorted(home.path.rglob("*"))

    result = home.run("check", "--variables", "variables.json", "-o", "json", check=False)

    reports = {report["file"].rpartition("/")[2]: report for report in json.loads(result.stdout)}
    found = {
        name: [(each["line"], each["kind"]) for each in report["findings"]]
        for name, report in reports.items()
    }
    assert found == {
        "good.py": [],
        "hive.py": [(4, "load"), (5, "provider")],
        "later.py": [(11, "unknown_name"), (12, "variable"), (14, "query")],
    }
    assert reports["hive.py"]["findings"][0]["fix"] == "Run `tradewind providers install apache-hive`."
    assert reports["good.py"]["dags"] == [{"dag_id": "fine", "dialect": 3}]
    assert reports["later.py"]["dags"] == [{"dag_id": "late", "dialect": 2}]
    assert result.returncode == 1
    assert sorted(home.path.rglob("*")) == before


def test_a_sound_folder_passes(home):
    home.write("good.py", "fine = DAG('fine', schedule=None)")
    assert "1 of 1 DAG files load. Errors: 0." in home.run("check", home.dags).stdout
