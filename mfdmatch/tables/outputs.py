"""Outputs appear whole or not at all, and never in place of an input."""

import errno
import os
import stat
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mfdmatch.errors import MfdmatchError
from mfdmatch.tables.files import TEXT_FORMATS, FilePath, files_named, format_of, is_gzip_name
from mfdmatch.tables.table import ReadOptions, Table

_NOT_TABLES = (".html", ".png", ".svg", ".pdf", ".mfd")
_NEXT_STEPS = {
    errno.ENOENT: "create its folder first",
    errno.ENOSPC: "free some space or choose another folder",
    errno.EISDIR: "give the name of a file",
}


def output_format(name: str) -> str:
    kind = format_of(name)
    if name == "-" or (kind is None and _is_stream(name)):
        return "csv"
    if kind is None or (is_gzip_name(name) and kind not in TEXT_FORMATS):
        raise MfdmatchError(
            f"cannot tell which format to write from the name {name}; "
            "end it in .csv, .tsv, .jsonl (each also with .gz), .parquet or .xlsx"
        )
    return kind


def check_outputs(
    outputs: Iterable[FilePath | None], inputs: Iterable[Any], *, others: Iterable[FilePath | None] = ()
) -> None:
    """Refuse, before any work, an output that cannot be written, is an input, or is named twice.

    `outputs` need the extension of a table, page, plot or rules file; `others` (a model) may have any name.
    `None` is passed over everywhere, and so are inputs that are not files.
    """
    tables = [os.fspath(path) for path in outputs if path is not None]
    sources = {
        _identity(path, 0): "being piped in" if name == "-" else name
        for name in _input_names(inputs)
        for path in files_named(name)
    }
    seen = set()
    for name in tables + [os.fspath(path) for path in others if path is not None]:
        identity = _identity(name, 1)
        if identity in sources:
            raise MfdmatchError(f"writing {name} would overwrite the input {sources[identity]}; choose another name")
        if identity in seen and name != os.devnull:
            raise MfdmatchError(f"{name} is named for two outputs; give each its own file")
        seen.add(identity)
        if name != "-" and not _is_stream(name):
            try:
                _start_partial(_target(name)).unlink()
            except OSError as error:
                raise write_failure(name, error) from None
        if name in tables and not name.lower().endswith(_NOT_TABLES):
            output_format(name)


def fitting_inputs(output: str, files: Sequence[str], read: ReadOptions) -> Sequence[str | Table]:
    """For an output with every row of these files: if it has limits, the files are read now and held against them."""
    if output_format(output) != "xlsx":
        return files
    from mfdmatch.tables.read import read_table
    from mfdmatch.tables.xlsx_write import check_fit

    tables = [read_table(file, read) for file in files]
    check_fit([table.text for table in tables], output)
    return tables


@contextmanager
def atomic_path(path: FilePath) -> Iterator[Path]:
    """A temporary path, with the same extension, that replaces `path` if the block ends well."""
    name, partial = os.fspath(path), None
    try:
        if _is_stream(name):  # a pipe or a device is written to, not replaced
            yield Path(name)
            return
        target = _target(name)
        partial = _start_partial(target)
        yield partial
        partial.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise write_failure(name, error) from None
    finally:
        if partial:
            partial.unlink(missing_ok=True)


def write_failure(name: str, error: OSError) -> MfdmatchError:
    reason = os.strerror(error.errno).lower() if error.errno else error
    return MfdmatchError(f"cannot write {name}: {reason}; {_NEXT_STEPS.get(error.errno or 0, 'choose another path')}")


def _input_names(inputs: Iterable[Any]) -> Iterator[str]:
    for source in inputs:
        if isinstance(source, str | os.PathLike):
            yield os.fspath(source)
        elif isinstance(source, Table) and source.frame is None:
            yield source.name


def _target(name: str) -> Path:
    """Where a name leads, so that a symbolic link is written through and not replaced."""
    return Path(os.path.realpath(os.path.expanduser(name)))


def _identity(name: str, descriptor: int) -> Hashable:
    """Equal for two names of one file, by links or by redirection of the standard stream that `-` means."""
    with suppress(OSError):
        status = os.fstat(descriptor) if name == "-" else os.stat(_target(name))
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return descriptor if name == "-" else os.path.normcase(_target(name))


def _is_stream(name: str) -> bool:
    return os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)


def _start_partial(target: Path) -> Path:
    """An empty hidden file beside the target, and no more readable than the file that it will replace."""
    mode = None
    if target.exists():
        os.close(os.open(target, os.O_WRONLY))  # fails for a folder or a read-only file, and changes nothing
        mode = stat.S_IMODE(target.stat().st_mode)
    partial = target.with_name(f".partial-{os.urandom(6).hex()}-{target.name[-40:]}")
    partial.touch(0o666 if mode is None else mode, exist_ok=False)
    if mode is not None:
        with suppress(OSError):  # some file systems have no modes
            partial.chmod(mode)
    return partial
