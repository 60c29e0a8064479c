"""v1's users, roles and permissions."""

from tradewind.api import permissions, users
from tradewind.api.inputs import Body, UpdateMask
from tradewind.api.lists import Parameters, page_of
from tradewind.api.permissions import ACTIONS, CREATE, DELETE, EDIT, READ, Permission, Resource
from tradewind.api.routing import Call, Routes, Shown, collection, nulls
from tradewind.model.errors import Conflict, Invalid
from tradewind.store import accounts

route = Routes("Users and roles")
_PLAIN = ("username", "first_name", "last_name", "email", "active")


class Named(Body):
    name: str


class UserPatch(Body):
    username: str = ""
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    active: bool = True
    roles: list[Named] = []
    password: str = ""


class NewUser(UserPatch):
    username: str
    password: str


class Grant(Body):
    action: Named
    resource: Named


class Role(Body):
    name: str = ""
    actions: list[Grant] = []

    @property
    def granted(self) -> list[Permission]:
        return [(each.action.name, each.resource.name) for each in self.actions]


def _shown_user(user: accounts.User) -> Shown:
    shown = {
        **{name: getattr(user, name) for name in (*_PLAIN, "last_login")},
        **nulls("login_count failed_login_count changed_on"),
        "roles": [{"name": name} for name in user.roles],
        "created_on": user.created_at,
    }
    # The schema allows no address, but not an empty one.
    return {name: value for name, value in shown.items() if name != "email" or value}


def _stored_fields(changes: Shown) -> Shown:
    if "roles" in changes:
        changes["roles"] = tuple(dict.fromkeys(each["name"] for each in changes["roles"]))
    if "password" in changes:
        changes["password_hash"] = users.hash_password(changes.pop("password"))
    return changes


@route(
    "GET /users",
    READ,
    Resource.USERS,
    Parameters({}, {name: name for name in _PLAIN if name != "email"} | {"id": "created_on"}),
    v2=None,
)
def list_users(call: Call) -> Shown:
    return collection(
        "users", *page_of([_shown_user(user) for user in accounts.users(call.db)], call.wanted())
    )


@route("GET /users/{username}", READ, Resource.USERS, v2=None)
def get_user(call: Call, username: str) -> Shown:
    return _shown_user(accounts.require(call.db, username))


@route("POST /users", CREATE, Resource.USERS, v2=None)
def create_user(call: Call, body: NewUser) -> Shown:
    fields = _stored_fields(body.changes(None))
    return _shown_user(users.create(call.db, call.actor, **fields))


@route("PATCH /users/{username}", EDIT, Resource.USERS, v2=None)
def patch_user(call: Call, username: str, body: UserPatch, update_mask: UpdateMask = None) -> Shown:
    fields = _stored_fields(body.changes(update_mask))
    user = accounts.require(call.db, username)
    users.change(call.db, call.actor, user, **fields)
    return _shown_user(user)


@route("DELETE /users/{username}", DELETE, Resource.USERS, v1=204, v2=None)
def delete_user(call: Call, username: str) -> None:
    users.delete(call.db, call.actor, accounts.require(call.db, username))


@route("GET /roles/{role_name}", READ, Resource.ROLES, v2=None)
def get_role(call: Call, role_name: str) -> Shown:
    held = sorted(users.require_role(call.db, role_name))
    grants = [{"action": {"name": action}, "resource": {"name": resource}} for action, resource in held]
    return {"name": role_name, "actions": grants}


@route("GET /roles", READ, Resource.ROLES, Parameters({}, {"name": "name"}), v2=None)
def list_roles(call: Call) -> Shown:
    shown = [get_role(call, name) for name in sorted(permissions.roles(call.db))]
    return collection("roles", *page_of(shown, call.wanted()))


@route("POST /roles", CREATE, Resource.ROLES, v2=None)
def create_role(call: Call, body: Role) -> Shown:
    if body.name in permissions.roles(call.db):
        raise Conflict(f"The role {body.name!r} exists already.")
    users.save_role(call.db, call.actor, body.name, body.granted)
    return get_role(call, body.name)


@route("PATCH /roles/{role_name}", EDIT, Resource.ROLES, v2=None)
def patch_role(call: Call, role_name: str, body: Role, update_mask: UpdateMask = None) -> Shown:
    """As in Airflow, the permissions that are sent are added to those that the role has."""
    held, changes = users.require_role(call.db, role_name), body.changes(update_mask)
    if changes.get("name", role_name) != role_name:
        raise Invalid("A role cannot be renamed: DAGs name it in their access_control.")
    if "actions" in changes:
        users.save_role(call.db, call.actor, role_name, [*held, *body.granted])
    return get_role(call, role_name)


@route("DELETE /roles/{role_name}", DELETE, Resource.ROLES, v1=204, v2=None)
def delete_role(call: Call, role_name: str) -> None:
    users.delete_role(call.db, call.actor, role_name)


@route("GET /permissions", READ, Resource.ROLES, Parameters(), v2=None)
def list_actions(call: Call) -> Shown:
    return collection("actions", *page_of([{"name": name} for name in ACTIONS], call.wanted()))
