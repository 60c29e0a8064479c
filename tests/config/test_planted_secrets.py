"""Guarantee 6: a secret reaches no output, and is encrypted at rest."""

import email
import json
import socket
import subprocess
import sys

from aiosmtpd.controller import Controller
from cryptography.fernet import Fernet

from installation import wait_for

# Every secret holds this word, which survives any escaping.
WORD = "Planted"
DAG = """
import json, logging, os, subprocess, sys, time
from urllib.parse import quote
from airflow.configuration import conf
from airflow.hooks.base import BaseHook
from airflow.models import Variable
from airflow.operators.bash import BashOperator
from airflow.sdk.log import mask_secret

def secrets():
    own = "nwo-detnalP"[::-1]
    mask_secret(own)
    stored = BaseHook.get_connection("stored")
    return [
        own,
        Variable.get("db_Password"),
        Variable.get("my_pin"),
        Variable.get("private_key"),
        Variable.get("settings", deserialize_json=True)["a"][0]["b"]["api_key"],
        Variable.get("backend_secret"),
        os.environ["AIRFLOW_VAR_ENV_TOKEN"],
        os.environ["AIRFLOW_CONN_FROM_ENV"],
        BaseHook.get_connection("from_env").password,
        BaseHook.get_connection("from_backend").password,
        stored.password,
        stored.extra_dejson["access_token"],
        stored.get_uri(),
        conf.get("webserver", "secret_key"),
        conf.get("api_auth", "jwt_secret"),
        conf.get("core", "fernet_key"),
    ]

def tell(context):
    print("callback saw", secrets(), context.get("exception"))

with DAG("leaky", schedule=None, on_failure_callback=tell) as leaky:
    @task(on_failure_callback=tell, email="team@example.com")
    def leak():
        for secret in secrets():
            print("printed", secret, quote(secret, safe=""), json.dumps(secret), file=sys.stderr)
            for line in secret.splitlines():
                logging.getLogger("airflow.task").info("logged %s", line)
            subprocess.run(["echo", "child", secret])
            for part in (secret[:3], secret[3:] + "\\n"):
                os.write(1, part.encode())
                time.sleep(0.01)
        raise ValueError(f"raised {secrets()}")

    leak()
    BashOperator(
        task_id="rendered",
        bash_command="echo rendered {{ var.json.settings.a[0].b.api_key }} {{ conn.from_backend.password }}",
        env={"X": "{{ var.value.db_Password }}"},
    )

if __name__ == "__main__":
    leaky.test()
"""
BROKEN = """
from airflow.models import Variable
raise ValueError("import of a dag failed on " + Variable.get("db_Password"))
"""


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        parts = email.message_from_bytes(envelope.content).walk()
        self.append("".join(f"{part['subject']}{part.get_payload(decode=True)}" for part in parts))
        return "250 OK"


def plant(home, sources):
    key = Fernet.generate_key().decode()
    files = {
        "variables.json": {
            "db_Password": 'Planted "é/ Planted',
            "my_pin": "Planted-pin",
            "private_key": "Planted line one\nPlanted line two\n",
            "settings": {"a": [{"b": {"api_key": "Planted-deep"}}]},
        },
        "connections.json": {
            "stored": {
                "conn_type": "x",
                "password": "Planted p@ss",
                "extra": {"access_token": "Planted/extra", "n": 1},
            }
        },
        "backend_variables.json": {"backend_secret": "Planted-backend"},
        "backend_connections.json": {"from_backend": "x://me:Planted-vault@h"},
    }
    for name, content in files.items():
        (sources / name).write_text(json.dumps(content))
    (sources / "jwt").write_text("Planted-by-command")
    backend = {f"{kind}_file_path": f"{sources}/backend_{kind}.json" for kind in ("variables", "connections")}
    (sources / "airflow.cfg").write_text(
        f"[webserver]\nsecret_key = Planted-in-file\n[api_auth]\njwt_secret_cmd = cat {sources}/jwt"
    )
    home.env |= {
        "AIRFLOW_CONFIG": f"{sources}/airflow.cfg",
        "AIRFLOW_VAR_ENV_TOKEN": "Planted-environment",
        "AIRFLOW_CONN_FROM_ENV": "x://me:Planted%2Furi@h",
        "AIRFLOW__CORE__FERNET_KEY": key,
        "AIRFLOW__CORE__SENSITIVE_VAR_CONN_NAMES": "pin",
        "AIRFLOW__SECRETS__BACKEND": "airflow.secrets.local_filesystem.LocalFilesystemBackend",
        "AIRFLOW__SECRETS__BACKEND_KWARGS": json.dumps(backend),
    }
    for kind in ("variables", "connections"):
        home.run(kind, "import", sources / f"{kind}.json")
    return key


def test_a_secret_reaches_no_output_and_no_file(home, tmp_path, request):
    key = plant(home, tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    mail = Controller(mailbox := Mailbox(), hostname="127.0.0.1", port=port)
    mail.start()
    request.addfinalizer(mail.stop)
    home.env |= {
        "AIRFLOW__SMTP__SMTP_HOST": "127.0.0.1",
        "AIRFLOW__SMTP__SMTP_PORT": str(port),
        "AIRFLOW__SMTP__SMTP_STARTTLS": "False",
    }
    home.write("leaky.py", DAG)
    home.write("broken.py", BROKEN)
    home.start("scheduler")
    assert home.trigger("leaky") == {"leak": "failed", "rendered": "success"}
    wait_for(lambda: mailbox)
    outputs = {"mail": (mailbox[0], "raised"), "log": (home.log("leaky", "leak"), "callback saw")}
    for command, sign in {
        "tasks test leaky leak 2026-01-01": "child ***",
        "dags test leaky": "logged ***",
        "tasks render leaky rendered check": "echo rendered *** ***",
        "dags list-import-errors": "failed on ***",
        "config list": "secret_key = < hidden >",
        "connections list": "stored",
        "variables list --show-values --hide-sensitive": "db_Password",
    }.items():
        done = home.run(*command.split(), check=False)
        outputs[command] = (done.stdout + done.stderr, sign)
    script = subprocess.run(
        [sys.executable, home.dags / "leaky.py"], env=home.env, capture_output=True, text=True
    )
    outputs["dag.test()"] = (script.stdout + script.stderr, "child ***")
    home.stop()
    for path in filter(lambda path: path.is_file(), home.path.rglob("*")):
        outputs[str(path)] = (path.read_bytes().decode(errors="replace"), "")

    assert [(name, text) for name, (text, sign) in outputs.items() if sign not in text] == []
    leaks = [
        (name, line[:300])
        for name, (text, _) in outputs.items()
        for line in text.splitlines()
        if WORD in line or key in line
    ]
    assert leaks == []
