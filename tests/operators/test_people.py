"""Tasks that wait for a person, or for an asset's events. The replies are defaults, taken at a time-out."""

import pytest

DAG = """
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.hitl import (
    ApprovalOperator, HITLBranchOperator, HITLEntryOperator, request_input,
)
from airflow.providers.standard.sensors.asset import AssetEventSensor, RunStart
from airflow.sdk import Asset, Metadata, Param

BRIEF = timedelta(seconds=0.2)
cargo = Asset("cargo")

def empty(name):
    return EmptyOperator(task_id=name)

with DAG("people", params={"unasked": 1}, default_args={"subject": "Sail?", "response_timeout": BRIEF}):
    ApprovalOperator(task_id="approves", defaults="Approve") >> empty("approved")
    ApprovalOperator(task_id="rejects", defaults="Reject") >> empty("rejected")
    ApprovalOperator(task_id="fails", defaults="Reject", fail_on_reject=True)
    ApprovalOperator(task_id="unanswered") >> empty("never_approved")
    HITLBranchOperator(
        task_id="steer", options=["Port", "Starboard"], defaults="Port", options_mapping={"Port": "left"}
    ) >> [empty("left"), empty("right")]
    kept("entered", HITLEntryOperator(task_id="enter", params={"knots": Param(5, type="integer")}).output)

    @task
    def converse():
        first = request_input("Sail?", ["yes", "no"], defaults="yes", timeout=BRIEF)
        second = request_input("When?", ["now", "later"], defaults="later", timeout=BRIEF)
        return first["chosen_options"] + second["chosen_options"]
    kept("conversed", converse())

    @task(outlets=[cargo])
    def load(port):
        yield Metadata(cargo, {"port": port})
    found = AssetEventSensor(task_id="await", asset=cargo, after=RunStart(), extra={"port": "Goa"})
    load.expand(port=["Goa", "Aden"]) >> found
    kept("events", found.output)
"""


@pytest.fixture(scope="module")
def states(bench):
    return bench.play("people", DAG)


def test_replies_decide_what_runs(states):
    expected = {
        "approved": "success",
        "rejects": "success",
        "rejected": "skipped",
        "fails": "failed",
        "never_approved": "upstream_failed",
        "left": "success",
        "right": "skipped",
    }
    assert {name: states[name] for name in expected} == expected


def test_a_form_has_only_the_tasks_own_params(states, bench):
    [reply] = bench.notes("entered")
    assert (reply["chosen_options"], reply["params_input"]) == (["OK"], {"knots": 5})


def test_a_function_gets_each_reply_at_the_call_that_asked(states, bench):
    assert bench.notes("conversed") == [["yes", "later"]]


def test_an_asset_sensor_gives_the_events_that_match(states, bench):
    [[event]] = bench.notes("events")
    assert (event["extra"], event["source_task_id"]) == ({"port": "Goa"}, "load")
