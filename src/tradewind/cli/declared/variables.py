"""`variables`."""

from tradewind.cli.grammar import Command, arg, flag

_KEY = arg("key", help="The Variable's key.")

GROUPS = {"variables": "Read and write Variables."}
COMMANDS = (
    Command(
        "variables get",
        "Print a Variable's value.",
        "variables:get",
        (
            _KEY,
            arg("-d", "--default", help="What to print if there is none."),
            flag("-j", "--json", help="Read it as JSON."),
        ),
    ),
    Command(
        "variables set",
        "Set a Variable.",
        "variables:set_variable",
        (
            _KEY,
            arg("value", help="Its value."),
            arg("--description", help="What it is for."),
            flag("-j", "--json", help="Store the value as a JSON string."),
        ),
    ),
    Command(
        "variables import",
        "Set the Variables in a JSON file.",
        "variables:import_file",
        (
            arg("file", help="The file."),
            arg(
                "-a",
                "--action-on-existing-key",
                choices=("overwrite", "fail", "skip"),
                default="overwrite",
                help="What to do with keys that exist.",
            ),
        ),
    ),
)
