"""`users`."""

import getpass
import secrets
import sys
from argparse import Namespace
from datetime import UTC, datetime, timedelta

from msgspec.structs import asdict

from tradewind.api import users
from tradewind.cli.common import actor
from tradewind.cli.output import print_rows
from tradewind.model.errors import Invalid, NotFound
from tradewind.store import accounts
from tradewind.store.database import Connection, Store

_MOST_DAYS = 36500


def _user(db: Connection, args: Namespace) -> accounts.User:
    if bool(args.username) == bool(args.email):
        raise Invalid("Give either --username or --email.")
    if args.username:
        return accounts.require(db, args.username)
    if user := accounts.by_email(db, args.email):
        return user
    raise NotFound(f"No user has the address {args.email!r}.")


def _password_hash(args: Namespace) -> str:
    if args.use_random_password:
        if args.password is not None:
            raise Invalid("Give either --password or --use-random-password.")
        password = secrets.token_urlsafe()
    elif args.password is not None:
        password = args.password
    elif not sys.stdin.isatty():
        password = sys.stdin.readline().rstrip("\r\n")
    elif (password := getpass.getpass("Password: ")) != getpass.getpass("Once more: "):
        raise Invalid("The passwords differ.")
    return users.hash_password(password)


def list_users(args: Namespace) -> None:
    with Store.open().read() as db:
        found = accounts.users(db)
    names = ("id", "username", "email", "first_name", "last_name", "roles")
    print_rows([{name: getattr(user, name) for name in names} for user in found], args.output)


def create(args: Namespace) -> None:
    hashed = _password_hash(args)
    with Store.open().write() as db:
        # Start-up scripts run this on every start.
        if accounts.find(db, args.username):
            return print(f"User {args.username!r} exists already, and is unchanged.")
        names = {"username": args.username, "first_name": args.firstname, "last_name": args.lastname}
        users.create(db, actor(), **names, email=args.email, roles=(args.role,), password_hash=hashed)
    return print(f'User "{args.username}" created with role "{args.role}"')


def delete(args: Namespace) -> None:
    with Store.open().write() as db:
        users.delete(db, actor(), user := _user(db, args))
    print(f'User "{user.username}" deleted')


def add_role(args: Namespace) -> None:
    with Store.open().write() as db:
        user = _user(db, args)
        users.change(db, actor(), user, roles=tuple(dict.fromkeys((*user.roles, args.role))))
    print(f'User "{user.username}" added to role "{args.role}"')


def remove_role(args: Namespace) -> None:
    with Store.open().write() as db:
        user = _user(db, args)
        if args.role not in user.roles:
            raise Invalid(f"User {user.username!r} does not have the role {args.role!r}.")
        users.change(db, actor(), user, roles=tuple(name for name in user.roles if name != args.role))
    print(f'User "{user.username}" removed from role "{args.role}"')


def reset_password(args: Namespace) -> None:
    hashed = _password_hash(args)
    with Store.open().write() as db:
        users.change(db, actor(), user := _user(db, args), password_hash=hashed)
    print(f'User "{user.username}" has a new password')


def create_token(args: Namespace) -> None:
    if args.days is not None and not 0 < args.days <= _MOST_DAYS:
        raise Invalid(f"--days takes 1 to {_MOST_DAYS}.")
    expires_at = datetime.now(UTC) + timedelta(days=args.days) if args.days else None
    with Store.open().write() as db:
        token = users.create_api_token(db, actor(), _user(db, args), args.name, expires_at)
    print(token)


def list_tokens(args: Namespace) -> None:
    with Store.open().read() as db:
        print_rows([asdict(token) for token in accounts.api_tokens(db, _user(db, args))], args.output)


def revoke_token(args: Namespace) -> None:
    with Store.open().write() as db:
        users.revoke_api_token(db, actor(), _user(db, args), args.name)
    print(f'Token "{args.name}" revoked')
