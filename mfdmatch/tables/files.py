"""Which files a name stands for, what format it promises, and their bytes."""

import os
import re
import sys
import zlib
from pathlib import Path

import pyarrow as pa

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.limits import MIB, check_expansion

FilePath = str | os.PathLike[str]

_FORMATS = {
    ".csv": "csv",
    ".txt": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".xlsx": "xlsx",
}
TEXT_FORMATS = ("csv", "tsv", "jsonl")


def is_gzip_name(name: str) -> bool:
    return name.lower().endswith(".gz")


def format_of(name: str) -> str | None:
    """The format that a file's extension names, under any `.gz`."""
    return _FORMATS.get(os.path.splitext(name.lower().removesuffix(".gz"))[1])


def files_named(name: str) -> list[str]:
    """A file itself, the Parquet files in a folder, or the matches of a pattern; `part-2` comes before `part-10`."""
    name = os.path.expanduser(name)
    if os.path.isdir(name):
        found = [
            str(path)
            for path in Path(name).rglob("*")
            if format_of(path.name) == "parquet"
            and not any(part.startswith(("_", ".")) for part in path.relative_to(name).parts)
        ]
    elif not os.path.exists(name) and any(mark in name for mark in "*?["):
        from glob import glob

        found = glob(name, recursive=True)
    else:
        return [name]
    return sorted(filter(os.path.isfile, found), key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path))


def load(path: str, name: str) -> pa.Buffer:
    """The bytes of a file, pipe or standard input, without any gzip layer."""
    try:
        if path == "-":
            data = owned(sys.stdin.buffer.read())
        elif os.path.isfile(path) and os.path.getsize(path):
            with open(path, "rb"), pa.memory_map(os.fsencode(path)) as file:  # open() words errors better
                data = file.read_buffer()
        else:
            data = owned(Path(path).read_bytes())
    except FileNotFoundError:
        raise MfdmatchError(f"cannot read {name}: no such file; check the name and the folder") from None
    except OSError as error:
        raise MfdmatchError(f"cannot read {name}: {error.strerror or error}; check the path and its rights") from None
    return _gunzip(data, name) if head(data, 2) == b"\x1f\x8b" else data


def head(data: pa.Buffer, size: int) -> bytes:
    return data[:size].to_pybytes()


def owned(content: bytes) -> pa.Buffer:
    """A copy that Arrow owns. Its threads need the GIL to let go of Python's bytes, which can abort an exit."""
    sink = pa.BufferOutputStream()
    sink.write(content)
    return sink.getvalue()


def _gunzip(data: pa.Buffer, name: str) -> pa.Buffer:
    import gzip

    packed, blocks, size = pa.BufferReader(data), [], 0
    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as file:
            while block := file.read(4 * MIB):
                size += len(block)
                check_expansion(size, packed.tell(), name)  # by what is read so far, to stop early
                blocks.append(block)
    except (EOFError, OSError, zlib.error) as error:
        raise damaged(name, "gzip", error) from None
    unpacked = pa.allocate_buffer(size)
    with pa.FixedSizeBufferWriter(unpacked) as sink:
        blocks.reverse()
        while blocks:
            sink.write(blocks.pop())
    return unpacked


def damaged(name: str, kind: str, error: BaseException) -> MfdmatchError:
    reason = str(error).partition("\n")[0].rstrip(". ")[:200]
    return MfdmatchError(f"{name} is truncated, damaged or not {kind} ({reason}); export or copy it again")


def line_at(data: pa.Buffer | bytes, position: int) -> int:
    """The number of the line that holds a byte, as an editor shows it."""
    before = bytes(data[:position])
    return 1 + before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")
