"""Keep kernels as self-contained machine code, and load that with llvmlite alone."""

import ctypes
import hashlib
import os
import platform
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from mfdmatch._native.identity import host

Entry = Callable[[bytes], int]  # runs a kernel on its packed arguments

_NATIVE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)  # result, error, words
_addresses: dict[str, int] = {}
on_compiling: list[Callable[[], None]] = []  # called when a kernel is not in the cache
on_waiting: list[Callable[[Path], None]] = []  # called with a kernel that another process is compiling


@cache
def cache_folder() -> Path | None:
    """Where machine code is kept, or None if this way of running kernels cannot be relied on here."""
    # Elsewhere the code may call a routine that only numba supplies, and LLVM aborts on an unknown one.
    is_known = sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64") and sys.maxsize > 2**32
    if not is_known or os.environ.get("MFDMATCH_PLAIN_NUMBA") == "1":
        return None
    from platformdirs import user_cache_dir

    try:
        folder = Path(os.environ.get("MFDMATCH_CACHE") or user_cache_dir("mfdmatch")).expanduser().absolute()
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        # Its group may write to the folder, as under a umask of 002, because each file's owner is checked too.
        return folder if _is_ours(folder.stat(), stat.S_IWOTH) else None
    except (OSError, RuntimeError):  # nowhere to write, or no home
        return None


def load(path: Path, compile_for: Callable[[Any], bytes]) -> Entry:
    """The kernel that `path` is named for. If it is not stored there, `compile_for` a target machine makes it."""
    import llvmlite.binding as llvm

    symbol = path.stem
    if symbol not in _addresses:
        if (code := _stored(path)) is None:
            for watcher in on_compiling:
                watcher()
            try:
                code = compiled(path, compile_for, wait=False)
            except BlockingIOError:
                for pastime in on_waiting:
                    pastime(path)
                code = compiled(path, compile_for)
        _engine().add_object_file(llvm.ObjectFileRef.from_data(code))
        _engine().finalize_object()
        _addresses[symbol] = _engine().get_function_address(symbol)
    native = _NATIVE(_addresses[symbol])

    def entry(words: bytes) -> int:
        result, error = ctypes.c_int64(), ctypes.c_void_p()
        if native(ctypes.byref(result), ctypes.byref(error), words):
            raise RuntimeError(f"kernel {symbol} failed")
        return result.value

    return entry


def compiled(path: Path, compile_for: Callable[[Any], bytes], wait: bool = True) -> bytes:
    """A kernel's code. If another process is compiling it: wait for that or, if not to `wait`, BlockingIOError."""
    with _turn_at(path, wait):
        if (code := _stored(path)) is None:
            _store(path, code := compile_for(_target_machine()))
    return code


@contextmanager
def _turn_at(path: Path, wait: bool) -> Iterator[None]:
    """Where no lock can be had, two processes may compile one kernel, which only wastes time."""
    import fcntl

    lock = path.with_suffix(".lock")
    with ExitStack() as held:
        try:
            file = held.enter_context(
                open(lock, "ab", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW, 0o600))
            )
            if _is_ours(os.fstat(file.fileno()), stat.S_IWOTH):
                fcntl.lockf(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                held.callback(lock.unlink, missing_ok=True)
        except OSError:
            if not wait:
                raise BlockingIOError from None
        yield


def _is_ours(status: os.stat_result, others_write: int) -> bool:
    """Whoever can change the cache can run code as this user."""
    return status.st_uid in (os.geteuid(), 0) and not status.st_mode & others_write


def _digest(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.stem.encode() + code).digest()


def _stored(path: Path) -> bytes | None:
    with suppress(OSError), open(path, "rb") as file:
        digest, code = file.read(32), file.read()
        if _is_ours(os.fstat(file.fileno()), stat.S_IWGRP | stat.S_IWOTH) and digest == _digest(path, code):
            return code
    return None


def _store(path: Path, code: bytes) -> None:
    partial = path.with_suffix(f".{os.urandom(6).hex()}")
    with suppress(OSError):  # on a full or read-only disk, each process compiles for itself
        try:
            partial.touch(0o644, exist_ok=False)
            partial.write_bytes(_digest(path, code) + code)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def _target_machine() -> Any:
    import llvmlite.binding as llvm

    triple, cpu, features = host().values()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, opt=2, reloc=relocation, codemodel="jitdefault", jit=True)


@cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
