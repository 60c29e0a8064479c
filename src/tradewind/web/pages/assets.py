"""Assets: which DAGs make and use each, as a list and as a graph across DAGs."""

from typing import Annotated, Any

from fastapi import Response

from tradewind.api.auth import READ, Resource
from tradewind.store import overview_assets
from tradewind.store.overview_assets import UsedAsset
from tradewind.web import layout
from tradewind.web.pages.graph import Node
from tradewind.web.view import PAGE_SIZE, PageNumber, View, needs, new_router, offset_of

router = new_router()


def _picture(view: View, found: list[UsedAsset]) -> dict[str, Any]:
    numbers: dict[Node, int] = {}
    arrows = set()

    def dag(dag_id: str) -> int:
        return numbers.setdefault(Node(dag_id, "DAG", view.to.dag(dag_id)), len(numbers))

    for each in found:
        asset = numbers.setdefault(
            Node(each.name, "Asset", view.to("/assets", q=each.uri or each.name)), len(numbers)
        )
        arrows |= {(dag(maker), asset) for maker in each.makers} | {(asset, dag(user)) for user in each.users}
    boxes = tuple((layout.width_for(node.label), None) for node in numbers)
    return {"nodes": list(numbers), "frames": [], "placed": layout.arrange(boxes, tuple(sorted(arrows)))}


@router.get("/assets")
def asset_list(
    view: Annotated[View, needs(READ, Resource.ASSETS)], q: str = "", page: PageNumber = 1
) -> Response:
    with view.store.read() as db:
        found = overview_assets.search(db, view.who.dags(), q, PAGE_SIZE, offset_of(page))
    return view.page("assets", found=found, q=q, page=page, picture=_picture(view, found) if found else None)
