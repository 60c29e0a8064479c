import copy

import pytest
from fsspec.implementations.memory import MemoryFileSystem

from tradewind.sdk import serde
from tradewind.sdk.exceptions import AirflowException
from tradewind.sdk.object_storage import ObjectStoragePath, attach


def test_naming_a_path_needs_neither_provider_nor_connection():
    path = ObjectStoragePath("s3://lake@bucket/raw") / "day.csv"
    assert (path.conn_id, path.bucket, path.key) == ("lake", "bucket", "raw/day.csv")
    assert str(path.with_suffix(".json")) == "s3://lake@bucket/raw/day.json"
    for same in (serde.loads(serde.dumps(path)), copy.deepcopy(path), (path / "x").parent):
        assert (same, same.conn_id) == (path, "lake")
    with pytest.raises(AirflowException, match="providers install amazon"):
        path.exists()


def test_folders_are_copied_and_moved_between_stores(tmp_path):
    attach("memory", "scratch", fs=MemoryFileSystem())
    local = ObjectStoragePath(f"file://{tmp_path}") / "in"
    (local / "deep").mkdir(parents=True)
    (local / "deep" / "a.txt").write_text("one")
    remote = local.copy(ObjectStoragePath("memory://bucket/copy", conn_id="scratch"), recursive=True)
    assert [(each.name, each.conn_id) for each in remote.iterdir()] == [("deep", "scratch")]
    (remote / "deep" / "a.txt").move(local / "b.txt")
    assert (tmp_path / "in/b.txt").read_text() == "one"
    assert not (remote / "deep" / "a.txt").exists()


def test_moving_a_file_onto_itself_keeps_it(tmp_path):
    (tmp_path / "a").write_text("kept")
    with pytest.raises(OSError, match="same file"):
        ObjectStoragePath(f"file://{tmp_path}/a").move(str(tmp_path / "a"))
    assert (tmp_path / "a").read_text() == "kept"
