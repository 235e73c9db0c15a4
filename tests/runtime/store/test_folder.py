"""What is damage, and what is not."""

import io

import fsspec
import numpy as np
import pyarrow as pa
import pytest
from botocore.exceptions import ClientError
from fsspec.implementations.memory import MemoryFileSystem
from s3fs.errors import translate_boto_error

from dcse_dist.errors import DcseError
from dcse_dist.runtime.store.folder import DamagedError, Folder, arrays_bytes, parquet_bytes
from dcse_dist.runtime.store.lease import LEASES, hold
from dcse_dist.runtime.store.partitions import Store
from dcse_dist.runtime.store.recipes import Recipe
from dcse_dist.runtime.store.record import record_to_continue

TABLE = pa.table({"number": [1, 2]})


class Busy(MemoryFileSystem):
    """While it has a `code`, it lists and writes, and answers a read as s3fs does when S3 sends that code."""

    protocol, code = "busy", None

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("busy://"))

    def cat_file(self, path, *arguments, **options):
        self._refuse()
        return super().cat_file(path, *arguments, **options)

    def _open(self, path, mode="rb", **options):
        file = super()._open(path, mode, **options)
        if self.code and mode == "rb":
            return type("Unreadable", (io.BytesIO,), {"read": lambda *_: self._refuse()})(file.getvalue())
        return file

    def _refuse(self):
        if self.code:
            raise translate_boto_error(ClientError({"Error": {"Code": self.code, "Message": "Not now"}}, "GetObject"))


@pytest.fixture
def folder(tmp_path):
    fsspec.register_implementation("busy", Busy, clobber=True)
    return Folder(f"busy://{tmp_path.name}")


@pytest.mark.parametrize("code", ["503", "SlowDown", "InternalError", "BadGateway"])
def test_busy_storage_is_no_damage_and_frees_no_lease(folder, monkeypatch, code):
    def make(output):
        output.write_table("table.parquet", TABLE, TABLE.schema)

    with hold(folder, dict, print) as lease:
        Store(lease, None).ensure("read/a", Recipe(), make)
        monkeypatch.setattr(Busy, "code", code)
        for action in (
            lambda: folder.read_table("table.parquet"),
            lambda: Store(lease, None).ensure("read/a", Recipe(), lambda _: pytest.fail("it was made again")),
            hold(folder, dict, print).__enter__,
        ):
            with pytest.raises(DcseError, match=r"cannot read .*Not now"):
                action()
        assert folder.names(LEASES) == [lease.name]


def test_every_cut_and_many_flipped_bits_of_a_table_are_damage_or_harmless(tmp_path):
    whole, folder = parquet_bytes(TABLE, TABLE.schema).to_pybytes(), Folder.at(tmp_path)
    flipped = (whole[:n] + bytes([whole[n] ^ 1]) + whole[n + 1 :] for n in range(len(whole)))
    noticed = 0
    for content in (*(whole[:n] for n in range(len(whole))), *flipped):
        (tmp_path / "table.parquet").write_bytes(content)
        try:
            folder.read_table("table.parquet")
        except DamagedError:
            noticed += 1
    assert noticed > len(whole)


def test_arrays_are_stored_alone_and_read_without_the_argument_that_an_old_numpy_stored(tmp_path):
    assert list(np.load(io.BytesIO(arrays_bytes({"masks": np.arange(3)})))) == ["masks"]
    spoilt = io.BytesIO()
    np.savez(spoilt, masks=np.arange(3), allow_pickl3=False)
    (tmp_path / "old.npz").write_bytes(spoilt.getvalue().replace(b"allow_pickl3", b"allow_pickle"))
    assert list(Folder.at(tmp_path).read_arrays("old.npz")) == ["masks"]


def test_a_folder_marker_of_an_object_store_is_an_empty_folder():
    class Marked(MemoryFileSystem):
        """As s3fs lists the empty object "run/" that a console makes."""

        protocol = "marked"

        @classmethod
        def _strip_protocol(cls, path):
            return path.removeprefix("marked://").rstrip("/")

        def ls(self, path, detail=False):
            return ["bucket/run/"] if self._strip_protocol(path) == "bucket/run" else []

        def info(self, path):
            if self._strip_protocol(path) != "bucket/run":
                raise FileNotFoundError(path)
            return {"type": "directory"}

    fsspec.register_implementation("marked", Marked, clobber=True)
    assert record_to_continue(Folder.at("marked://bucket/run")).stages == {}
