"""A model as one file: a line with the format's version, then, deflated, a line of JSON and the arrays' bytes.

The JSON follows the type annotations of `Model`. Loading builds those types alone, whatever the file says.
"""

import dataclasses
import json
import math
import os
import re
import zlib
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np

from mfdmatch._native import Array
from mfdmatch.errors import MfdmatchError
from mfdmatch.pipeline.model import Model
from mfdmatch.results import format_1
from mfdmatch.results.soundness import check_model, expect
from mfdmatch.rules.parse import parse_rules
from mfdmatch.rules.statements import Rules
from mfdmatch.tables import atomic_path

VERSION = 4
MOST_BYTES = 512 << 20  # unpacked
_MOST_JSON_BYTES = 16 << 20
_FIRST_LINE = re.compile(rb"mfdmatch model (\d{1,9})\n")
_ARRAY_TYPE = re.compile(r"[<|](b1|[iu][1248]|f[48])")


def _has_fields(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")


def _to_json(value: Any, blob: bytearray) -> Any:
    if isinstance(value, Rules):
        return {"text": value.text, "file": os.path.basename(value.file)}
    if isinstance(value, np.ndarray):
        value, start = value.astype(value.dtype.newbyteorder("<")), len(blob)
        blob += value.tobytes()
        return {"type": value.dtype.str, "shape": value.shape, "start": start}
    if _has_fields(type(value)):
        return {name: _to_json(getattr(value, name), blob) for name in get_type_hints(type(value))}
    if isinstance(value, list | tuple):
        return [_to_json(item, blob) for item in value]
    if isinstance(value, dict):
        return _to_json(list(value.items()), blob)
    return value.item() if isinstance(value, np.generic) else value


class _Loader:
    """Builds a value of a given type from its JSON. Anything that does not fit raises."""

    def __init__(self, blob: memoryview, version: int) -> None:
        self.blob, self.version, self.used = blob, version, 0

    def array(self, stored: dict[str, Any]) -> Array:
        shape = self.build(list[int], stored["shape"])
        expect(bool(_ARRAY_TYPE.fullmatch(stored["type"])) and min(shape, default=0) >= 0, "an array's type")
        expect(stored["start"] == self.used, "an array's place")
        array = np.frombuffer(self.blob, stored["type"], math.prod(shape), self.used).reshape(shape)
        self.used += array.nbytes
        return array.astype(array.dtype.name)

    def build(self, kind: Any, stored: Any) -> Any:
        origin, inner = get_origin(kind), get_args(kind)
        if kind is Rules:
            return parse_rules(self.build(str, stored["text"]), self.build(str, stored["file"]))
        if kind == Array:
            return self.array(stored)
        if _has_fields(kind):
            hints = get_type_hints(kind)
            fields = {name: self.build(hints[name], item) for name, item in stored.items()}
            return kind(**(format_1.completed(kind, fields) if self.version == 1 else fields))
        if origin in (Union, UnionType):
            return None if stored is None and NoneType in inner else self.build(inner[0], stored)
        if origin is dict:
            return dict(self.build(list[tuple[*inner]], stored))  # type: ignore[valid-type]
        if origin in (list, tuple):
            expect(isinstance(stored, list), "a list")
            kinds = inner[:1] * len(stored) if origin is list or inner[-1] is ... else inner
            return origin(self.build(*pair) for pair in zip(kinds, stored, strict=True))
        if issubclass(kind, tuple):
            return kind(self.build(kind.__orig_bases__[0], stored))
        expect(type(stored) is kind or (kind is float and type(stored) is int), f"a value of type {kind.__name__}")
        expect(kind is str or abs(stored) < 2**62 or (kind is float and math.isfinite(stored)), "a number's size")
        return kind(stored)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model, whole or not at all."""
    blob = bytearray()
    content = json.dumps(_to_json(model, blob), separators=(",", ":")).encode() + b"\n" + blob
    if len(content) > MOST_BYTES:
        raise MfdmatchError(f"cannot write {path}: a model is at most {MOST_BYTES >> 20} MB. Fit it on fewer rows.")
    with atomic_path(path) as partial:
        partial.write_bytes(b"mfdmatch model %d\n" % VERSION + zlib.compress(content, 1))


def _content(path: str) -> tuple[int, bytes]:
    """The version, and the rest unpacked. Deflating ends in a checksum, so damage raises zlib.error."""
    too_large = MfdmatchError(f"{path} is over the limit for a model, {MOST_BYTES >> 20} MB. Is it the right file?")
    try:
        with open(os.path.expanduser(path), "rb") as file:
            if not (first := _FIRST_LINE.fullmatch(file.readline(32))):
                raise MfdmatchError(f"{path} is not an mfdmatch model. Make one with `mfdmatch link --save MODEL`.")
            if int(first[1]) > VERSION:
                raise MfdmatchError(
                    f"{path} is a model of format {int(first[1])}, and this mfdmatch reads up to {VERSION}. "
                    "Upgrade mfdmatch, or fit the model again with --save."
                )
            if os.fstat(file.fileno()).st_size > MOST_BYTES:
                raise too_large
            packed = file.read(MOST_BYTES)
    except OSError as error:
        raise MfdmatchError(f"cannot read the model {path}: {error.strerror}. Check its path.") from None
    inflater = zlib.decompressobj()
    content = inflater.decompress(packed, MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise too_large
    if not inflater.eof or inflater.unused_data:
        raise zlib.error
    return int(first[1]), content


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `save_model` wrote. No code in the file is run, and every size and index is checked."""
    path = os.fspath(path)
    try:
        version, content = _content(path)
    except zlib.error:
        raise MfdmatchError(f"the model {path} is damaged or cut short. Copy it again, or refit with --save.") from None
    try:
        end = content.index(b"\n", 0, _MOST_JSON_BYTES)
        stored, loader = json.loads(content[:end]), _Loader(memoryview(content)[end + 1 :], version)
        model = loader.build(Model, format_1.renamed(stored) if version == 1 else stored)
        check_model(model)
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
        problem = (str(error) or type(error).__name__).splitlines()[0][:100]
        raise MfdmatchError(f"the model {path} is damaged ({problem}). Fit it again with --save.") from None
    return model
