"""Alembic runs this file, with a connection whose transaction is already open."""

from alembic import context

from tradewind.store.columns import metadata
from tradewind.store.schema import VERSION_TABLE

# Alembic loads it under this name. Importing it any other way only defines names.
if __name__ == "env_py":
    context.configure(
        connection=context.config.attributes["connection"],
        target_metadata=metadata,
        version_table=VERSION_TABLE,
        render_as_batch=True,
    )
    context.run_migrations()
