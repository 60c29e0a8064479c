"""Checks a param's value against its schema, for tasks and for whoever triggers a run."""

from typing import Any


def problem_with(value: Any, schema: dict[str, Any]) -> str | None:
    if not schema:
        return None
    # Late: it takes longer to import than most tasks take to run.
    import jsonschema

    try:
        jsonschema.validate(value, schema, format_checker=jsonschema.FormatChecker())
    except jsonschema.ValidationError as error:
        return error.message
    except jsonschema.SchemaError as error:
        return f"its schema is wrong: {error.message}"
    return None
