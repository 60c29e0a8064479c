"""A DAG's graph, with groups that fold, in the states of one run."""

from collections import defaultdict
from typing import Annotated, Any, NamedTuple

from fastapi import Query, Response

from tradewind.api.auth import READ, Resource
from tradewind.model.records import RunRecord
from tradewind.model.spec import DagSpec
from tradewind.store import dags, overview_dag, runs
from tradewind.web import layout
from tradewind.web.grid import heading, outline
from tradewind.web.view import View, needs, new_router
from tradewind.web.wording import counted, state_name

router = new_router()
_MOST_UNFOLDED = 100
"""A DAG with more tasks opens with its groups folded."""


class Node(NamedTuple):
    label: str
    caption: str
    href: str | None
    state: str | None = None


def _picture(
    view: View, spec: DagSpec, run: RunRecord | None, states: dict[str, str], toggled: set[str]
) -> dict[str, Any]:
    is_large = len(spec.tasks) > _MOST_UNFOLDED
    operators = {task.task_id: task.operator for task in spec.tasks}
    frames: list[tuple[Node, int | None]] = []
    boxes = []
    members: dict[int, list[str]] = defaultdict(list)
    holders: list[int | None] = [None]
    folded_at: int | None = None
    for line in outline(spec):
        if folded_at is None or line.depth <= folded_at:
            folded_at = None
            del holders[line.depth + 1 :]
            if line.is_group and (line.name in toggled) == is_large:
                frames.append(
                    (Node(line.label, "", view.here(toggle=sorted(toggled ^ {line.name}))), holders[-1])
                )
                holders.append(len(frames) - 1)
                continue
            boxes.append((line, holders[-1]))
            folded_at = line.depth if line.is_group else None
        if not line.is_group:
            members[len(boxes) - 1].append(line.name)

    nodes, widths = [], []
    for number, (line, holder) in enumerate(boxes):
        held = (states[name] for name in members[number] if name in states)
        state = min(held, key=overview_dag.URGENCY.index, default=None)
        if line.is_group:
            label, kind = f"▸ {line.label}", counted(len(members[number]), "task")
            href: str | None = view.here(toggle=sorted(toggled ^ {line.name}))
        else:
            label, kind = line.label, operators[line.name]
            href = view.to.task(run, line.name) if run and state else None
        nodes.append(Node(label, state_name(state) if state else kind, href, state))
        # The same in every state, so that nothing moves as the run goes on.
        widths.append((layout.width_for(label, kind), holder))
    box_of = {name: number for number, names in members.items() for name in names}
    pairs = {(box_of[before], box_of[task.task_id]) for task in spec.tasks for before in task.upstream}
    arrows = tuple(sorted(pair for pair in pairs if pair[0] != pair[1]))
    placed = layout.arrange(tuple(widths), arrows, tuple((layout.width_for(n.label), h) for n, h in frames))
    return {"nodes": nodes, "frames": [node for node, _ in frames], "placed": placed}


@router.get("/dags/{dag_id}/graph")
def graph(
    view: Annotated[View, needs(READ, Resource.DAGS, Resource.RUNS, Resource.TASKS)],
    dag_id: str,
    toggle: Annotated[tuple[str, ...], Query()] = (),
    run_id: str = "",
) -> Response:
    with view.store.read() as db:
        dag = dags.require(db, dag_id)
        recent = overview_dag.runs_up_to(db, dag_id, None, 25)[::-1]
        run = runs.require(db, dag_id, run_id) if run_id else next(iter(recent), None)
        states = (
            {name: each[run.id] for name, each in overview_dag.states_by_task(db, [run.id]).items()}
            if run
            else {}
        )
        around = heading(view, db, dag)
    picture = _picture(view, dag.spec, run, states, set(toggle)) if dag.spec.tasks else None
    return view.page("graph", **around, run=run, recent=recent, picture=picture)
