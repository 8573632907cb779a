"""The array type, and the limit on threads under which every fit runs."""

from functools import cache
from typing import Any

from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]

_thread_pools = cache(ThreadpoolController)


def one_thread() -> Any:
    """A context in which linear algebra uses one thread: faster on small systems, and the same sums everywhere."""
    return _thread_pools().limit(limits=1)
