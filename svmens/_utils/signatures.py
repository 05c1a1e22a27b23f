"""Read from a kernel function's signature whether it takes the parameter p."""

import inspect
from collections.abc import Callable
from contextlib import suppress


def get_p_parameter(function: Callable) -> inspect.Parameter | None:
    """The third parameter, if it is positional and is named p or has no default."""
    with suppress(IndexError, ValueError):  # a compiled function may have no signature
        third = list(inspect.signature(function).parameters.values())[2]
        is_positional = third.kind <= third.POSITIONAL_OR_KEYWORD
        if is_positional and (third.name == "p" or third.default is third.empty):
            return third
    return None


def has_default_p(function: Callable) -> bool:
    parameter = get_p_parameter(function)
    return parameter is not None and parameter.default is not parameter.empty
