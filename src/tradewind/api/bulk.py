"""Many creations, updates and deletions in one request. Each action is done whole, or not at all."""

from collections.abc import Callable
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from tradewind.api.errors import status_of
from tradewind.api.inputs import Body
from tradewind.api.permissions import CREATE, DELETE, EDIT, Resource
from tradewind.api.routing import Call, Shown
from tradewind.model.errors import Conflict, Invalid, NotFound

Entity = TypeVar("Entity", bound=Body)
_NEEDS = {"create": CREATE, "update": EDIT, "delete": DELETE}


class Action(Body, Generic[Entity]):
    action: Literal["create", "update", "delete"]
    entities: list[Entity | str]
    update_mask: list[str] | None = None
    action_on_existence: Literal["fail", "skip", "overwrite"] = "fail"
    action_on_non_existence: Literal["fail", "skip"] = "fail"


class Bulk(Body, Generic[Entity]):
    actions: list[Action[Entity]]


class Keyed(NamedTuple):
    """The single operations of a resource."""

    resource: Resource
    key_field: str
    get: Callable[[Call, str], object]
    create: Callable[[Call, Any], object]
    update: Callable[[Call, str, Any, list[str] | None], object]
    delete: Callable[[Call, str], object]


def _apply_one(call: Call, keyed: Keyed, action: Action[Any], key: str, entity: Any) -> bool:
    try:
        keyed.get(call, key)
    except NotFound:
        if action.action == "create":
            keyed.create(call, entity)
        elif action.action_on_non_existence == "fail":
            raise
        return action.action == "create"
    if action.action == "delete":
        keyed.delete(call, key)
    elif action.action == "update":
        keyed.update(call, key, entity, action.update_mask)
    elif action.action_on_existence == "skip":
        return False
    elif action.action_on_existence == "overwrite":
        keyed.update(call, key, type(entity).model_validate(entity.model_dump(by_alias=True)), None)
    else:
        raise Conflict(f"{key!r} exists already.")
    return True


def apply(call: Call, keyed: Keyed, body: Bulk[Any]) -> Shown:
    for action in body.actions:
        call.who.require(_NEEDS[action.action], keyed.resource)
        if action.action != "delete" and any(isinstance(entity, str) for entity in action.entities):
            raise Invalid(f"The entities of {action.action} must be objects.")
    results: dict[str, dict[str, list[Any]]] = {}
    for action in body.actions:
        result = results.setdefault(action.action, {"success": [], "errors": []})
        named = [
            (each if isinstance(each, str) else getattr(each, keyed.key_field), each)
            for each in action.entities
        ]
        try:
            with call.db.begin_nested():
                result["success"] += [
                    key for key, each in named if _apply_one(call, keyed, action, key, each)
                ]
        except (Conflict, Invalid, NotFound) as error:
            result["errors"].append({"error": str(error), "status_code": status_of(error)})
    return results
