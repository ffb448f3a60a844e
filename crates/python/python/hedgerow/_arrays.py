"""Turns whatever holds numbers into the arrays that the compiled code reads."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def as_floats(values: ArrayLike, ndim: int) -> Floats:
    """A row-major float64 array of `ndim` dimensions, copied only if `values` is not one."""
    rows = values if ndim == 2 and isinstance(values, list | tuple) else [values]
    if any(isinstance(row, np.ma.MaskedArray) and np.any(row.mask) for row in rows):
        raise ValueError("the array has masked entries, but every entry must be a number")
    if ndim == 2 and hasattr(values, "columns") and hasattr(values, "dtypes"):
        for column, dtype in zip(values.columns, values.dtypes, strict=True):
            if getattr(dtype, "kind", "O") in "Mm":
                found = f"the column {column!r} holds dates or times"
                raise ValueError(f"expected real numbers, but {found}: make it the index")
    array = np.asarray(values)
    # NumPy would make floats of dates, text and the real parts of complex numbers.
    if array.dtype.kind not in "biufO":
        raise ValueError(f"expected real numbers, but found {array.dtype}")
    if array.dtype.kind == "O" and any(isinstance(entry, str | bytes) for entry in array.flat):
        raise ValueError("expected real numbers, but found text")
    if array.ndim != ndim:
        raise ValueError(f"expected a {ndim}-dimensional array, but its shape is {array.shape}")
    try:
        return np.require(array, np.float64, ["C", "A"])
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"expected real numbers: {error}") from None
