import sqlite3

from sqlalchemy import create_engine

from tradewind.store import schema


def layout(path):
    rows = sqlite3.connect(path).execute(
        "SELECT name, sql FROM sqlite_master WHERE tbl_name != 'tradewind_version'"
    )
    return {name: sorted(line.strip(" \t,") for line in (sql or "").splitlines()) for name, sql in rows}


def test_replaying_the_migrations_gives_a_fresh_stores_schema(home, tmp_path):
    home.run("db", "migrate")
    with create_engine(f"sqlite:///{tmp_path}/replayed.db").begin() as db:
        schema.replay(db)
    assert layout(tmp_path / "replayed.db") == layout(home.path / "tradewind.db")


def test_a_store_from_a_newer_release_is_refused(home):
    home.run("db", "migrate")
    with sqlite3.connect(home.path / "tradewind.db") as db:
        db.execute("UPDATE tradewind_version SET version_num = '9999'")
    result = home.run("dags", "list", check=False)
    assert result.returncode == 1
    assert "newer Tradewind" in result.stderr
