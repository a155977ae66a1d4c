"""What an array is inside a kernel: an address and a shape.

numba's own arrays also carry strides and an owner, and test every index for being negative. Without those, kernels
compile in half the time and run a tenth faster. A view has `len`, `shape`, iteration, indexes and slices, none of
which counts from the end. NUMBA_BOUNDSCHECK=1 checks every index.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, config, imputils
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global
from numba.extending import lower_builtin, lower_getattr, models, register_model, type_callable

_ALIGNMENT = 1  # none is assumed, since an array may be a view of narrower elements


class View(types.IterableType):
    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"view({dtype}, {ndim})")

    @property
    def iterator_type(self) -> "_Cursor":
        return _Cursor(self)

    def part(self, indexes: tuple[Any, ...]) -> Any:
        """The type that indexing gives. Only the last index may be a slice."""
        whole = indexes[:-1] if indexes[-1] == types.slice2_type else indexes
        if len(indexes) > self.ndim or not all(isinstance(index, types.Integer) for index in whole):
            return None
        return View(self.dtype, self.ndim - len(whole)) if len(whole) < self.ndim else self.dtype


class _Cursor(types.SimpleIteratorType):
    def __init__(self, view: View) -> None:
        self.view = view
        super().__init__(f"cursor({view})", view.part((types.intp,)))


@register_model(View)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, view: View) -> None:
        lengths = [(f"length{axis}", types.intp) for axis in range(view.ndim)]
        super().__init__(manager, view, [("data", types.CPointer(view.dtype)), *lengths])


@register_model(_Cursor)
class _CursorModel(models.StructModel):
    def __init__(self, manager: Any, cursor: _Cursor) -> None:
        super().__init__(manager, cursor, [("view", cursor.view), ("at", types.EphemeralPointer(types.intp))])


def _indexes(key: Any) -> tuple[Any, ...]:
    return tuple(map(types.unliteral, getattr(key, "types", (key,))))


def _located(context: Any, builder: Any, view: Any, kinds: tuple[Any, ...], indexes: list[Any]) -> list[Any]:
    """The address and shape of a part of a view."""
    data, *shape = cgutils.unpack_tuple(builder, view)
    place = None
    for kind, index in zip(kinds, indexes, strict=True):
        length = shape.pop(0)
        if kind == types.slice2_type:
            ends = [builder.extract_value(index, 0), builder.extract_value(index, 1)]
            for end in ends if config.BOUNDSCHECK else ():  # type: ignore[attr-defined]
                with cgutils.if_unlikely(builder, cgutils.is_neg_int(builder, end)):
                    context.call_conv.return_user_exc(builder, IndexError, ("a slice counts from the end",))
            stop = builder.select(builder.icmp_signed("<", ends[1], length), ends[1], length)
            index = builder.select(builder.icmp_signed("<", ends[0], stop), ends[0], stop)
            shape.insert(0, builder.sub(stop, index))
        else:
            index = context.cast(builder, index, kind, types.intp)
            if config.BOUNDSCHECK:  # type: ignore[attr-defined]
                cgutils.do_boundscheck(context, builder, index, length)
        place = index if place is None else builder.add(builder.mul(place, length), index)
    for length in shape[kinds[-1] == types.slice2_type :]:
        place = builder.mul(place, length)
    return [builder.gep(data, [place], inbounds=True), *shape]


def _part(context: Any, builder: Any, kind: Any, located: list[Any]) -> Any:
    if isinstance(kind, View):
        return cgutils.make_anonymous_struct(builder, located)
    return context.unpack_value(builder, kind, located[0], _ALIGNMENT)


def _keyed(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    key = signature.args[1]
    indexes = cgutils.unpack_tuple(builder, args[1]) if isinstance(key, types.BaseTuple) else [args[1]]
    return _located(context, builder, args[0], _indexes(key), indexes)


@infer_global(operator.getitem)
class _Get(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], View) and (part := args[0].part(_indexes(args[1]))):
            return part(args[0], types.unliteral(args[1]))


@lower_builtin(operator.getitem, View, types.Any)
def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return _part(context, builder, signature.return_type, _keyed(context, builder, signature, args))


@infer_global(operator.setitem)
class _Set(AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], View) and args[0].part(_indexes(args[1])) == args[0].dtype:
            return types.none(args[0], types.unliteral(args[1]), args[0].dtype)


@lower_builtin(operator.setitem, View, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, args: Any) -> None:
    address = _keyed(context, builder, signature, args)[0]
    context.pack_value(builder, signature.args[0].dtype, args[2], address, _ALIGNMENT)


type_callable(len)(lambda context: lambda view: types.intp if isinstance(view, View) else None)
lower_builtin(len, View)(lambda context, builder, signature, args: builder.extract_value(args[0], 1))


@infer_getattr
class _Attributes(AttributeTemplate):
    key = View

    def resolve_shape(self, view: View) -> Any:
        return types.UniTuple(types.intp, view.ndim)


@lower_getattr(View, "shape")
def _shape(context: Any, builder: Any, kind: View, view: Any) -> Any:
    return cgutils.pack_array(builder, cgutils.unpack_tuple(builder, view)[1:])


@lower_builtin("getiter", View)
def _cursor(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [args[0], cgutils.alloca_once_value(builder, cgutils.intp_t(0))])


@lower_builtin("iternext", _Cursor)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _advance(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    view, counter = cgutils.unpack_tuple(builder, args[0])
    at = builder.load(counter)
    result.set_valid(is_valid := builder.icmp_signed("<", at, builder.extract_value(view, 1)))
    with builder.if_then(is_valid):
        located = _located(context, builder, view, (types.intp,), [at])
        result.yield_(_part(context, builder, signature.args[0].yield_type, located))
        builder.store(cgutils.increment_index(builder, at), counter)
