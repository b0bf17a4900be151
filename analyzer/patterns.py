"""`regex`: as `re.compile`, but on first use. A command imports hundreds of patterns, and one input needs few of them.

Call its methods. The functions of `re` do not take it.
"""

import re
from typing import TYPE_CHECKING, Any

__all__ = ["regex"]


class _LatePattern:
    def __init__(self, pattern: Any, flags: int = 0) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as `pickle` and `copy` ask
            raise AttributeError(name)
        vars(self)[name] = value = getattr(re.compile(self.pattern, self._flags), name)
        return value


if TYPE_CHECKING:
    from re import compile as regex
else:
    regex = _LatePattern
