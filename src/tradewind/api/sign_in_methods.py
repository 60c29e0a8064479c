"""Refuses to serve where Airflow was set up for a way of signing in that passwords would weaken."""

import ast
import logging

from tradewind.config import conf
from tradewind.model.errors import Invalid

log = logging.getLogger("tradewind.server")
_ADVICE = "Tradewind signs people in by password, and by OpenID Connect ([tradewind] oidc_issuer)."


def _assigned(tree: ast.Module) -> list[tuple[str, str]]:
    """Names and the source of their values, in whichever branch."""
    return [
        (target.id, ast.unparse(node.value))
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
        if isinstance(target, ast.Name)
    ]


def check() -> None:
    manager = conf.get("core", "auth_manager", "")
    if manager and not manager.endswith((".SimpleAuthManager", ".FabAuthManager")):
        raise Invalid(f"[core] auth_manager names {manager}, which is not supported. {_ADVICE}")
    path = conf.getpath("fab", "config_file")
    try:
        # Read, never run: no user code runs in the server.
        tree = ast.parse(path.read_bytes())
    except FileNotFoundError:
        return
    except (OSError, SyntaxError, ValueError) as error:
        raise Invalid(f"Cannot read {path}: {error}.") from None
    for name, value in _assigned(tree):
        is_other_type = name == "AUTH_TYPE" and value.rpartition(".")[2] not in ("AUTH_DB", "1")
        if is_other_type or name.endswith("SECURITY_MANAGER_CLASS"):
            raise Invalid(
                f"{path} sets {name} = {value}, which is not supported. {_ADVICE} Remove that line."
            )
        if name in ("AUTH_ROLE_PUBLIC", "AUTH_USER_REGISTRATION") and value not in (
            "None",
            "False",
            "'Public'",
        ):
            log.warning("%s sets %s, which has no effect: everyone needs an account.", path, name)
