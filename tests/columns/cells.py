import numpy as np


def buffers(cells):
    """The offsets and bytes of some text (or bytes) cells."""
    encoded = [cell if isinstance(cell, bytes) else cell.encode() for cell in cells]
    return np.cumsum([0, *map(len, encoded)]), np.frombuffer(b"".join(encoded), np.uint8)
