"""`db`."""

from tradewind.cli.grammar import Command

GROUPS = {"db": "Look after the store."}
COMMANDS = (
    Command("db migrate", "Create the store, or bring it up to date. Any command does so too.", "db:migrate"),
)
