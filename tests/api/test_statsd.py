import socket


def test_statsd_gets_airflows_metric_names(home):
    source = """
    with DAG("tick", schedule="@once", start_date=datetime(2024, 1, 1)):
        task(lambda: 1, task_id="good")() >> task(lambda: 1 / 0, task_id="bad")()
    """
    home.write("tick.py", source)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as statsd:
        statsd.bind(("127.0.0.1", 0))
        statsd.settimeout(60)
        settings = {
            "STATSD_ON": "True",
            "STATSD_HOST": "127.0.0.1",
            "STATSD_PORT": str(statsd.getsockname()[1]),
        }
        settings["METRICS_BLOCK_LIST"] = r"bad\.duration"
        home.env |= {f"AIRFLOW__METRICS__{name}": value for name, value in settings.items()}
        home.start("scheduler")
        names = []
        while "dagrun.schedule_delay.tick" not in names:
            names.append(statsd.recv(1000).decode().removeprefix("airflow.").partition(":")[0])
    assert names[0] == "scheduler_heartbeat"
    assert [name for name in names if name != "scheduler_heartbeat"] == [
        *("ti.finish.tick.good.success", "dag.tick.good.duration", "ti_successes"),
        *("ti.finish.tick.bad.failed", "ti_failures"),
        *("dagrun.duration.failed.tick", "dagrun.schedule_delay.tick"),
    ]
