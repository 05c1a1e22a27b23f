"""Solve a positive definite system in place, without holding the GIL.

SciPy's Python wrapper holds the GIL for the whole factorisation, and NumPy's copies the matrix
twice. So this calls SciPy's LAPACK through the function pointer that it exports to Cython.
"""

import ctypes

import numpy as np
from scipy.linalg import cho_solve, cython_lapack  # ty: ignore[missing-module-member]

_INT_POINTER = ctypes.POINTER(ctypes.c_int)
_POTRF_TYPE = ctypes.CFUNCTYPE(
    None, ctypes.c_char_p, _INT_POINTER, ctypes.c_void_p, _INT_POINTER, _INT_POINTER
)


def _get_address(name: str) -> int:
    capsule, api = cython_lapack.__pyx_capi__[name], ctypes.pythonapi
    get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))
    signature = get_name(capsule)
    # With a 64-bit-integer LAPACK, a call through `_POTRF_TYPE` would corrupt memory.
    if signature.count(b" int *") != 3:
        raise ImportError(f"SciPy's {name} must take 32-bit integers; it is {signature.decode()}.")
    pointer_type = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return pointer_type(("PyCapsule_GetPointer", api))(capsule, signature)


_POTRF = {
    np.dtype(np.float32): _POTRF_TYPE(_get_address("spotrf")),
    np.dtype(np.float64): _POTRF_TYPE(_get_address("dpotrf")),
}


def solve_in_place(matrix: np.ndarray, right_side: np.ndarray) -> np.ndarray:
    """x such that matrix @ x = right_side. Only the upper triangle is read, and overwritten."""
    matrix = np.ascontiguousarray(matrix)
    if not factorize_in_place(matrix):
        raise np.linalg.LinAlgError("The matrix is not positive definite.")
    return cho_solve((matrix.T, True), right_side.astype(matrix.dtype), check_finite=False)


def factorize_in_place(matrix: np.ndarray) -> bool:
    """Overwrite a C-contiguous upper triangle with its factor. False if it is not definite."""
    n, status = ctypes.c_int(len(matrix)), ctypes.c_int(0)
    # LAPACK is column-major, so our upper triangle is its lower one.
    _POTRF[matrix.dtype](b"L", n, matrix.ctypes.data, n, status)
    return not status.value
