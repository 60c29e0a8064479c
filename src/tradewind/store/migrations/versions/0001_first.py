"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
INTEGER = sa.Integer().with_variant(sa.BigInteger(), "postgresql")
TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
BODY = sa.Text()
TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "account",
        sa.Column("id", ID, nullable=False),
        sa.Column("username", TEXT, nullable=False),
        sa.Column("first_name", TEXT, nullable=False),
        sa.Column("last_name", TEXT, nullable=False),
        sa.Column("email", TEXT, nullable=False),
        sa.Column("roles", BODY, nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("password_hash", TEXT, nullable=True),
        sa.Column("subject", TEXT, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("last_login", TIME, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_account")),
        sa.UniqueConstraint("subject", name=op.f("uq_account_subject")),
        sa.UniqueConstraint("username", name=op.f("uq_account_username")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "asset",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("group", TEXT, nullable=False),
        sa.Column("extra", BODY, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_asset")),
        sa.UniqueConstraint("uri", name=op.f("uq_asset_uri")),
    )
    op.create_index(op.f("ix_asset_name"), "asset", ["name"], unique=False)
    op.create_table(
        "audit_entry",
        sa.Column("id", ID, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("actor", TEXT, nullable=False),
        sa.Column("via", TEXT, nullable=False),
        sa.Column("event", TEXT, nullable=False),
        sa.Column("dag_id", TEXT, nullable=True),
        sa.Column("run_id", TEXT, nullable=True),
        sa.Column("task_id", TEXT, nullable=True),
        sa.Column("details", BODY, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_entry")),
    )
    op.create_index(op.f("ix_audit_entry_at"), "audit_entry", ["at"], unique=False)
    op.create_index(op.f("ix_audit_entry_dag_id"), "audit_entry", ["dag_id"], unique=False)
    op.create_table(
        "connection",
        sa.Column("conn_id", TEXT, nullable=False),
        sa.Column("conn_type", TEXT, nullable=True),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("host", TEXT, nullable=True),
        sa.Column("login", TEXT, nullable=True),
        sa.Column("password", TEXT, nullable=True),
        sa.Column("schema", TEXT, nullable=True),
        sa.Column("port", INTEGER, nullable=True),
        sa.Column("extra", TEXT, nullable=True),
        sa.Column("is_encrypted", sa.Boolean(), nullable=False),
        sa.Column("is_extra_encrypted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("conn_id", name=op.f("pk_connection")),
    )
    op.create_table(
        "dag",
        sa.Column("dag_id", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("version_id", ID, nullable=False),
        sa.Column("spec", BODY, nullable=False),
        sa.Column("is_paused", sa.Boolean(), nullable=False),
        sa.Column("is_draining", sa.Boolean(), nullable=False),
        sa.Column("is_stale", sa.Boolean(), nullable=False),
        sa.Column("has_import_error", sa.Boolean(), nullable=False),
        sa.Column("calendar_dialect", INTEGER, nullable=True),
        sa.Column("last_scheduled", BODY, nullable=True),
        sa.Column("next_run_after", TIME, nullable=True),
        sa.Column("next_interval_start", TIME, nullable=True),
        sa.Column("next_interval_end", TIME, nullable=True),
        sa.Column("dialect", INTEGER, nullable=False),
        sa.Column("display_name", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("timetable", BODY, nullable=False),
        sa.Column("owners", BODY, nullable=False),
        sa.Column("tags", BODY, nullable=False),
        sa.Column("task_ids", TEXT, nullable=False),
        sa.Column("access_control", BODY, nullable=True),
        sa.PrimaryKeyConstraint("dag_id", name=op.f("pk_dag")),
    )
    op.create_index(op.f("ix_dag_path"), "dag", ["path"], unique=False)
    op.create_table(
        "dag_file",
        sa.Column("id", ID, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("record", BODY, nullable=False),
        sa.Column("failure", BODY, nullable=True),
        sa.Column("parsed_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dag_file")),
        sa.UniqueConstraint("path", name=op.f("uq_dag_file_path")),
    )
    op.create_table(
        "dag_source",
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_dag_source")),
    )
    op.create_table(
        "engine_status",
        sa.Column("id", TEXT, nullable=False),
        sa.Column("hostname", TEXT, nullable=False),
        sa.Column("pid", INTEGER, nullable=False),
        sa.Column("started_at", TIME, nullable=False),
        sa.Column("heartbeat_at", TIME, nullable=False),
        sa.Column("ended_at", TIME, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_engine_status")),
    )
    op.create_table(
        "inbox",
        sa.Column("id", ID, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_inbox")),
    )
    op.create_table(
        "lease",
        sa.Column("id", INTEGER, autoincrement=False, nullable=False),
        sa.Column("generation", INTEGER, nullable=False),
        sa.Column("home", TEXT, nullable=False),
        sa.Column("holder", TEXT, nullable=False),
        sa.Column("renewed_at", TIME, nullable=True),
        sa.Column("tasks_until", TIME, nullable=False),
        sa.Column("orphans", BODY, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lease")),
    )
    op.create_table(
        "pool",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("slots", INTEGER, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("include_deferred", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_pool")),
    )
    op.create_table(
        "role",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("permissions", BODY, nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_role")),
    )
    op.create_table(
        "setting",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("value", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_setting")),
    )
    op.create_table(
        "variable",
        sa.Column("key", TEXT, nullable=False),
        sa.Column("val", TEXT, nullable=False),
        sa.Column("description", TEXT, nullable=True),
        sa.Column("is_encrypted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_variable")),
    )
    op.create_table(
        "asset_alias",
        sa.Column("alias", TEXT, nullable=False),
        sa.Column("asset_id", ID, nullable=False),
        sa.ForeignKeyConstraint(
            ["asset_id"], ["asset.id"], name=op.f("fk_asset_alias_asset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("alias", "asset_id", name=op.f("pk_asset_alias")),
    )
    op.create_table(
        "asset_event",
        sa.Column("id", ID, nullable=False),
        sa.Column("asset_id", ID, nullable=False),
        sa.Column("extra", BODY, nullable=False),
        sa.Column("aliases", BODY, nullable=False),
        sa.Column("timestamp", TIME, nullable=False),
        sa.Column("partition_key", TEXT, nullable=True),
        sa.Column("partition_date", TIME, nullable=True),
        sa.Column("source_dag_id", TEXT, nullable=True),
        sa.Column("source_run_id", TEXT, nullable=True),
        sa.Column("source_task_id", TEXT, nullable=True),
        sa.Column("source_map_index", INTEGER, nullable=False),
        sa.Column("source_interval_start", TIME, nullable=True),
        sa.Column("source_interval_end", TIME, nullable=True),
        sa.ForeignKeyConstraint(
            ["asset_id"], ["asset.id"], name=op.f("fk_asset_event_asset_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_asset_event")),
    )
    op.create_index(
        op.f("ix_asset_event_asset_id_timestamp"), "asset_event", ["asset_id", "timestamp"], unique=False
    )
    op.create_table(
        "asset_use",
        sa.Column("dag_id", TEXT, nullable=False),
        sa.Column("role", TEXT, nullable=False),
        sa.Column("task_id", TEXT, nullable=True),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("group", TEXT, nullable=False),
        sa.Column("is_alias", sa.Boolean(), nullable=False),
        sa.Column("partition_mapper", BODY, nullable=True),
        sa.ForeignKeyConstraint(
            ["dag_id"], ["dag.dag_id"], name=op.f("fk_asset_use_dag_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_asset_use_dag_id"), "asset_use", ["dag_id"], unique=False)
    op.create_index(op.f("ix_asset_use_name"), "asset_use", ["name"], unique=False)
    op.create_index(op.f("ix_asset_use_uri"), "asset_use", ["uri"], unique=False)
    op.create_table(
        "asset_watcher",
        sa.Column("dag_id", TEXT, nullable=True),
        sa.Column("watch_id", TEXT, nullable=False),
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("trigger", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["dag_id"], ["dag.dag_id"], name=op.f("fk_asset_watcher_dag_id"), ondelete="SET NULL"
        ),
    )
    op.create_index(op.f("ix_asset_watcher_dag_id"), "asset_watcher", ["dag_id"], unique=False)
    op.create_index(op.f("ix_asset_watcher_watch_id"), "asset_watcher", ["watch_id"], unique=False)
    op.create_table(
        "backfill",
        sa.Column("id", ID, nullable=False),
        sa.Column("dag_id", TEXT, nullable=False),
        sa.Column("from_date", TIME, nullable=False),
        sa.Column("to_date", TIME, nullable=False),
        sa.Column("conf", TEXT, nullable=False),
        sa.Column("reprocess", TEXT, nullable=False),
        sa.Column("max_active_runs", INTEGER, nullable=False),
        sa.Column("run_backwards", sa.Boolean(), nullable=False),
        sa.Column("is_paused", sa.Boolean(), nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("completed_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(
            ["dag_id"], ["dag.dag_id"], name=op.f("fk_backfill_dag_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_backfill")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_backfill_dag_id"), "backfill", ["dag_id"], unique=False)
    op.create_table(
        "credential",
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("account", ID, nullable=False),
        sa.Column("name", TEXT, nullable=True),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("expires_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(
            ["account"], ["account.id"], name=op.f("fk_credential_account"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_credential")),
    )
    op.create_index(op.f("ix_credential_account"), "credential", ["account"], unique=False)
    op.create_index(op.f("ix_credential_expires_at"), "credential", ["expires_at"], unique=False)
    op.create_table(
        "dag_run",
        sa.Column("id", ID, nullable=False),
        sa.Column("dag_id", TEXT, nullable=False),
        sa.Column("run_id", TEXT, nullable=False),
        sa.Column("run_type", BODY, nullable=False),
        sa.Column("state", BODY, nullable=False),
        sa.Column("version_id", ID, nullable=False),
        sa.Column("logical_date", TIME, nullable=True),
        sa.Column("interval_start", TIME, nullable=True),
        sa.Column("interval_end", TIME, nullable=True),
        sa.Column("run_after", TIME, nullable=False),
        sa.Column("queued_at", TIME, nullable=False),
        sa.Column("started_at", TIME, nullable=True),
        sa.Column("ended_at", TIME, nullable=True),
        sa.Column("marked_state", BODY, nullable=True),
        sa.Column("backfill_id", ID, nullable=True),
        sa.Column("partition_key", TEXT, nullable=True),
        sa.Column("partition_date", TIME, nullable=True),
        sa.Column("clear_number", INTEGER, nullable=False),
        sa.Column("is_test", sa.Boolean(), nullable=False),
        sa.Column("sort_date", TIME, nullable=False),
        sa.Column("triggered_by", TEXT, nullable=True),
        sa.Column("note", TEXT, nullable=True),
        sa.Column("conf", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["dag_id"], ["dag.dag_id"], name=op.f("fk_dag_run_dag_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dag_run")),
        sa.UniqueConstraint("dag_id", "run_id", name=op.f("uq_dag_run_dag_id_run_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_dag_run_backfill_id"), "dag_run", ["backfill_id"], unique=False)
    op.create_index(op.f("ix_dag_run_dag_id_sort_date"), "dag_run", ["dag_id", "sort_date"], unique=False)
    op.create_index(op.f("ix_dag_run_run_after"), "dag_run", ["run_after"], unique=False)
    op.create_index(op.f("ix_dag_run_state_ended_at"), "dag_run", ["state", "ended_at"], unique=False)
    op.create_index(
        "uq_dag_run_date",
        "dag_run",
        ["dag_id", "logical_date"],
        unique=True,
        sqlite_where=sa.text("is_test = 0"),
        postgresql_where=sa.text("NOT is_test"),
    )
    op.create_table(
        "dag_tag",
        sa.Column("dag_id", TEXT, nullable=False),
        sa.Column("tag", TEXT, nullable=False),
        sa.ForeignKeyConstraint(
            ["dag_id"], ["dag.dag_id"], name=op.f("fk_dag_tag_dag_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("dag_id", "tag", name=op.f("pk_dag_tag")),
    )
    op.create_index(op.f("ix_dag_tag_tag"), "dag_tag", ["tag"], unique=False)
    op.create_table(
        "dag_version",
        sa.Column("id", ID, nullable=False),
        sa.Column("dag_id", TEXT, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("digest", TEXT, nullable=False),
        sa.Column("source_digest", TEXT, nullable=False),
        sa.Column("spec", BODY, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(
            ["dag_id"], ["dag.dag_id"], name=op.f("fk_dag_version_dag_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dag_version")),
        sa.UniqueConstraint("dag_id", "number", name=op.f("uq_dag_version_dag_id_number")),
    )
    op.create_table(
        "alarm",
        sa.Column("run", ID, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("due_at", TIME, nullable=False),
        sa.Column("missed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_alarm_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run", "kind", "subject", name=op.f("pk_alarm")),
    )
    op.create_index(op.f("ix_alarm_missed_due_at"), "alarm", ["missed", "due_at"], unique=False)
    op.create_table(
        "asset_delivery",
        sa.Column("id", ID, nullable=False),
        sa.Column("dag_id", TEXT, nullable=False),
        sa.Column("event_id", ID, nullable=False),
        sa.Column("run", ID, nullable=True),
        sa.Column("partition_key", TEXT, nullable=True),
        sa.Column("partition_date", TIME, nullable=True),
        sa.ForeignKeyConstraint(
            ["dag_id"], ["dag.dag_id"], name=op.f("fk_asset_delivery_dag_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["event_id"], ["asset_event.id"], name=op.f("fk_asset_delivery_event_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["run"], ["dag_run.id"], name=op.f("fk_asset_delivery_run"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_asset_delivery")),
    )
    op.create_index(
        op.f("ix_asset_delivery_dag_id_run_partition_key"),
        "asset_delivery",
        ["dag_id", "run", "partition_key"],
        unique=False,
    )
    op.create_index(op.f("ix_asset_delivery_event_id"), "asset_delivery", ["event_id"], unique=False)
    op.create_index(op.f("ix_asset_delivery_run"), "asset_delivery", ["run"], unique=False)
    op.create_table(
        "human_input",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("map_index", INTEGER, nullable=False),
        sa.Column("request", BODY, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("response", BODY, nullable=True),
        sa.Column("responded_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_human_input_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", name=op.f("pk_human_input")),
    )
    op.create_index(op.f("ix_human_input_responded_at"), "human_input", ["responded_at"], unique=False)
    op.create_table(
        "owed_call",
        sa.Column("id", ID, nullable=False),
        sa.Column("run", ID, nullable=False),
        sa.Column("callback", BODY, nullable=False),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_owed_call_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_owed_call")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_owed_call_run"), "owed_call", ["run"], unique=False)
    op.create_table(
        "state_entry",
        sa.Column("scope", TEXT, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("run", ID, nullable=True),
        sa.Column("value", TEXT, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.Column("expires_at", TIME, nullable=True),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_state_entry_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("scope", "key", name=op.f("pk_state_entry")),
    )
    op.create_index(op.f("ix_state_entry_run"), "state_entry", ["run"], unique=False)
    op.create_table(
        "task_detail",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("map_index", INTEGER, nullable=False),
        sa.Column("rendered", BODY, nullable=True),
        sa.Column("deferral", TEXT, nullable=True),
        sa.Column("note", TEXT, nullable=True),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_task_detail_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", name=op.f("pk_task_detail")),
    )
    op.create_table(
        "task_hold",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("hold", BODY, nullable=False),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_task_hold_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run", "task_id", name=op.f("pk_task_hold")),
    )
    op.create_table(
        "task_instance",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("map_index", INTEGER, nullable=False),
        sa.Column("try_number", INTEGER, nullable=False),
        sa.Column("state", BODY, nullable=True),
        sa.Column("max_tries", INTEGER, nullable=False),
        sa.Column("hostname", TEXT, nullable=True),
        sa.Column("scheduled_at", TIME, nullable=True),
        sa.Column("queued_at", TIME, nullable=True),
        sa.Column("started_at", TIME, nullable=True),
        sa.Column("ended_at", TIME, nullable=True),
        sa.Column("failure", BODY, nullable=True),
        sa.Column("attempt", TEXT, nullable=True),
        sa.Column("runner", TEXT, nullable=True),
        sa.Column("first_started_at", TIME, nullable=True),
        sa.Column("wake_at", TIME, nullable=True),
        sa.Column("reschedules", INTEGER, nullable=False),
        sa.Column("resumes", sa.Boolean(), nullable=False),
        sa.Column("map_length", INTEGER, nullable=True),
        sa.Column("skips", BODY, nullable=True),
        sa.ForeignKeyConstraint(
            ["run"], ["dag_run.id"], name=op.f("fk_task_instance_run"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", name=op.f("pk_task_instance")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_task_instance_state_ended_at"), "task_instance", ["state", "ended_at"], unique=False
    )
    op.create_table(
        "task_try",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("map_index", INTEGER, nullable=False),
        sa.Column("try_number", INTEGER, nullable=False),
        sa.Column("state", BODY, nullable=True),
        sa.Column("max_tries", INTEGER, nullable=False),
        sa.Column("hostname", TEXT, nullable=True),
        sa.Column("scheduled_at", TIME, nullable=True),
        sa.Column("queued_at", TIME, nullable=True),
        sa.Column("started_at", TIME, nullable=True),
        sa.Column("ended_at", TIME, nullable=True),
        sa.Column("failure", BODY, nullable=True),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_task_try_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", "try_number", name=op.f("pk_task_try")),
    )
    op.create_table(
        "xcom",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", TEXT, nullable=False),
        sa.Column("map_index", INTEGER, nullable=False),
        sa.Column("key", TEXT, nullable=False),
        sa.Column("created_at", TIME, nullable=False),
        sa.Column("value", TEXT, nullable=False),
        sa.Column("sealed", TEXT, nullable=True),
        sa.ForeignKeyConstraint(["run"], ["dag_run.id"], name=op.f("fk_xcom_run"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", "key", name=op.f("pk_xcom")),
    )
