"""Names for the array types that kernels take, all C-contiguous."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Ids = NDArray[np.uint32]
NarrowIds = NDArray[np.uint16] | Ids  # 16 bits where that is enough
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


def view_bytes(data: bytes | memoryview) -> Bytes:
    """View bytes as a NumPy array, without copying them."""
    return np.frombuffer(data, np.uint8)
