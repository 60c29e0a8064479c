import sys
import time

import airflow_client.client as sdk
from airflow_client.client import apis, models

client = sdk.ApiClient(
    sdk.Configuration(host=f"{sys.argv[1]}/api/v1", username="admin", password=sys.argv[2])
)
dags, runs, tasks = apis.DAGApi(client), apis.DAGRunApi(client), apis.TaskInstanceApi(client)
run = ("shop", "client2")


def wait():
    while (state := runs.get_dag_run(*run).state.value) in ("queued", "running"):
        time.sleep(0.1)
    assert state == "success"


assert apis.MonitoringApi(client).get_health().scheduler.status.value == "healthy"
assert [dag.dag_id for dag in dags.get_dags(tags=["sales"]).dags] == ["shop"]
assert not dags.patch_dag("shop", models.DAG(is_paused=False)).is_paused
runs.post_dag_run("shop", models.DAGRun(dag_run_id=run[1], conf={"count": 3}))
wait()
assert tasks.get_task_instances(*run).total_entries == 4
assert "extracting 3" in tasks.get_log(*run, "extract", 1).content
assert apis.XComApi(client).get_xcom_entry(*run, "extract", "return_value").value == "[0, 1, 2]"
clear = models.ClearTaskInstances(dag_run_id=run[1], dry_run=False, only_failed=False)
assert len(dags.post_clear_task_instances("shop", clear).task_instances) == 4
wait()
assert tasks.get_task_instance(*run, "extract").try_number == 2
runs.delete_dag_run(*run)

variables = apis.VariableApi(client)
variables.post_variables(models.Variable(key="two", value="1"))
assert variables.patch_variable("two", models.Variable(key="two", value="2")).value == "2"
variables.delete_variable("two")
connections = apis.ConnectionApi(client)
connections.post_connection(models.Connection(connection_id="two", conn_type="http", password="hunter2"))
assert "hunter2" not in str(connections.get_connection("two"))
connections.delete_connection("two")
pools = apis.PoolApi(client)
pools.post_pool(models.Pool(name="two", slots=1))
assert pools.patch_pool("two", models.Pool(name="two", slots=4)).open_slots == 4
pools.delete_pool("two")
