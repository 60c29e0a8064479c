"""Starts `tradewind standalone` in a scratch home, and shows the example DAG's first run."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("tradewind"))


def finished_run():
    listed = subprocess.run([COMMAND, "dags", "list-runs", "harbour", "-o", "json"], capture_output=True)
    return next((run for run in json.loads(listed.stdout or "[]") if run["end_date"]), None)


def show_first_run(service, home):
    while not (run := finished_run()):
        if service.poll() is not None:
            sys.exit("Tradewind has stopped; the cause is above.")
        time.sleep(0.2)
    print(f"\nThe run {run['run_id']} has ended: {run['state']}\n", flush=True)
    subprocess.run([COMMAND, "tasks", "states-for-dag-run", "harbour", run["run_id"]], check=True)
    print("\nThe log of its last task:\n", flush=True)
    print(next(Path(home).glob("logs/*/*/task_id=report/attempt=1.log")).read_text(), flush=True)
    return run["state"] == "success"


def main():
    with tempfile.TemporaryDirectory(prefix="tradewind-") as home:
        os.environ["AIRFLOW_HOME"] = home
        os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = str(Path(__file__).resolve().with_name("dags"))
        os.environ["AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION"] = "False"
        service = subprocess.Popen([COMMAND, "standalone"], start_new_session=True)
        try:
            succeeded = show_first_run(service, home)
            if sys.stdin.isatty():
                print("It is still running, at the address above. Press Ctrl-C to stop.")
                service.wait()
        except KeyboardInterrupt:
            succeeded = True
        finally:
            service.send_signal(signal.SIGTERM)
            service.wait()
    sys.exit(not succeeded)


if __name__ == "__main__":
    main()
