"""The long-running commands, and `version`."""

from tradewind.cli.grammar import Command, flag

GROUPS: dict[str, str] = {}
COMMANDS = (
    Command("standalone", "Run everything, with no set-up.", "services:standalone"),
    Command(
        "scheduler",
        "Parse DAG files, and run their tasks.",
        "services:scheduler",
        (flag("-s", "--skip-serve-logs", help="Has no effect: the scheduler never serves logs."),),
    ),
    Command("version", "Show the version.", "version:version"),
)
