"""One scheduler for each module. Its DAGs say what they saw by calling `note`."""

import json
import sqlite3
from contextlib import closing

import pytest

from installation import Installation, wait_for

NOTES = """
import json, os

def note(name, value):
    with open(os.path.join(os.environ["AIRFLOW_HOME"], name + ".notes"), "a") as file:
        file.write(json.dumps(value, default=str) + "\\n")
"""


class Flow(Installation):
    def notes(self, name, count=0):
        """Waits until there are `count`."""
        path = self.path / f"{name}.notes"

        def read():
            return path.read_text().split("\n")[:-1] if path.exists() else []

        wait_for(lambda: len(read()) >= count, 45)
        return [json.loads(line) for line in read()]

    def rows(self, query, *values):
        with closing(sqlite3.connect(self.path / "tradewind.db", timeout=60)) as db:
            return db.execute(query, values).fetchall()

    def run_states(self, dag_id):
        return [
            state for (state,) in self.rows("select state from dag_run where dag_id = ? order by id", dag_id)
        ]


@pytest.fixture(scope="module")
def flow(request, tmp_path_factory):
    """Has the module's `FILES` in its DAG folder."""
    home = Flow(tmp_path_factory.mktemp("flow") / "home")
    home.env["AIRFLOW__TRADEWIND__SHUTDOWN_GRACE"] = "0"
    home.write("notes.py", NOTES, header="")
    for name, text in request.module.FILES.items():
        home.write(name, text, header="from datetime import *\nfrom notes import note\n")
    assert home.json("dags", "list-import-errors") == []
    home.start("scheduler")
    yield home
    home.stop()
    assert "Nothing was committed" not in (home.path / "scheduler.out").read_text()
