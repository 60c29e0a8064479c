import sys
import time

import airflow_client.client as sdk

client = sdk.ApiClient(sdk.Configuration(host=sys.argv[1], access_token=sys.argv[2]))
dags, runs, tasks = sdk.DAGApi(client), sdk.DagRunApi(client), sdk.TaskInstanceApi(client)
run = ("shop", "client3")


def wait():
    while (state := runs.get_dag_run(*run).state) in ("queued", "running"):
        time.sleep(0.1)
    assert state == "success"


assert sdk.MonitorApi(client).get_health().scheduler.status == "healthy"
assert [dag.dag_id for dag in dags.get_dags(tags=["sales"]).dags] == ["shop"]
assert dags.get_dag_details("shop").params["count"]["value"] == 2
assert not dags.patch_dag("shop", sdk.DAGPatchBody(is_paused=False)).is_paused
assert len(sdk.TaskApi(client).get_tasks("shop").tasks) == 2
runs.trigger_dag_run(
    "shop", sdk.TriggerDAGRunPostBody(dag_run_id=run[1], logical_date=None, conf={"count": 3})
)
wait()
assert tasks.get_task_instances(*run).total_entries == 4
assert "extracting 3" in tasks.get_log(*run, "extract", 1).to_json()
xcom = sdk.XComApi(client).get_xcom_entry_without_preload_content(run[0], "extract", run[1], "return_value")
assert xcom.json()["value"] == [0, 1, 2]
clear = sdk.ClearTaskInstancesBody(dag_run_id=run[1], dry_run=False, only_failed=False)
assert tasks.post_clear_task_instances("shop", clear).total_entries == 4
wait()
assert tasks.get_task_instance(*run, "extract").try_number == 2
runs.delete_dag_run(*run)

variables = sdk.VariableApi(client)
variables.post_variable(sdk.VariableBody(key="three", value="1"))
assert variables.patch_variable("three", sdk.VariableBody(key="three", value="2")).value == "2"
variables.delete_variable("three")
connections = sdk.ConnectionApi(client)
connections.post_connection(sdk.ConnectionBody(connection_id="three", conn_type="http", password="hunter2"))
assert connections.get_connection("three").password == "***"
connections.delete_connection("three")
pools = sdk.PoolApi(client)
pools.post_pool(sdk.PoolBody(name="three", slots=1))
assert pools.patch_pool("three", sdk.PoolPatchBody(slots=4)).open_slots == 4
pools.delete_pool("three")
