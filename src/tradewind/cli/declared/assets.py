"""`assets` and `state-store`."""

from tradewind.cli.grammar import OUTPUT, Command, arg, flag

_WHICH = (
    arg("--name", default="", help="The asset's name."),
    arg("--uri", default="", help="The asset's URI."),
)

GROUPS = {"assets": "List assets, and have them made.", "state-store": "Maintain tasks' stored state."}
COMMANDS = (
    Command(
        "assets list",
        "List the assets that DAGs name.",
        "assets:list_assets",
        (
            flag("--alias", help="List aliases instead."),
            arg("--columns", help="The columns to show, separated by commas."),
            OUTPUT,
        ),
    ),
    Command(
        "assets details",
        "Show an asset, and the DAGs and tasks that name it.",
        "assets:details",
        (*_WHICH, flag("--alias", help="The name is an alias's."), OUTPUT),
    ),
    Command(
        "assets materialize",
        "Trigger the DAG that has an asset as an outlet.",
        "assets:materialize",
        (*_WHICH, OUTPUT),
        "tradewind assets materialize --name orders",
    ),
    Command(
        "state-store clean",
        "Delete the stored state that has expired.",
        "assets:clean_state",
        (flag("--dry-run", help="Only count it."),),
    ),
)
