"""When glibc gives freed memory back to the system. Elsewhere these do nothing."""

import ctypes
import platform

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
# As far as glibc would raise it by itself, if it happened to free a block of this size.
_LARGEST_KEPT = 32 << 20


def return_free_memory() -> None:
    """Else the old weights' memory is kept, and a repacked model takes twice its size."""
    if _LIBC:
        _LIBC.malloc_trim(0)


def keep_working_memory() -> None:
    """Else each layer's tensors go back to the system, which clears them again for the next."""
    if _LIBC:
        _LIBC.mallopt(_M_MMAP_THRESHOLD, _LARGEST_KEPT)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGEST_KEPT)
