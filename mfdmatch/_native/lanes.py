"""An element of the dtype LANES inside a kernel: floats that are worked on together, in registers.

They take `+`, `*` and `max`, with other lanes or with a number.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from mfdmatch._native.kernel import LANE_COUNT


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


lanes = Lanes()
_VECTOR = ir.VectorType(ir.FloatType(), LANE_COUNT)


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == lanes:
        return value
    first = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANE_COUNT)(None))


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, args[0], _spread(context, builder, args[1], signature.args[1]))

    type_callable(function)(lambda context: lambda a, b: lanes if a == lanes else None)
    lower_builtin(function, Lanes, types.Any)(lower)


for _adding in (operator.add, operator.iadd):
    _define(_adding, lambda builder, a, b: builder.fadd(a, b))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
