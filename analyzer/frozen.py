"""`@frozen`: a dataclass that is not changed once made, and is quick to define.

`@dataclass(frozen=True)` compiles six methods for each class. Over the hundreds that every command imports, that took
longer than diagnosing a small job. Here only `__init__` is compiled, once the class proves common, and mypy forbids the
changes. `@mutable` is the same for a class whose fields may be assigned.
"""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, dataclass_transform, overload

__all__ = ["frozen", "mutable"]

T = TypeVar("T", bound=type)

COMMON = 40  # compiling costs about as much as filling so many records field by field


@overload
def frozen(cls: T, /) -> T: ...
@overload
def frozen(*, kw_only: bool = False, eq: bool = True, slots: bool = False) -> Callable[[T], T]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: Any = None, /, *, kw_only: bool = False, eq: bool = True, slots: bool = False) -> Any:
    def define(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # else it is made from the signature, slowly
        cls.__repr__ = _repr
        if eq:
            cls.__eq__, cls.__hash__ = _equals, _hash
        cls = dataclass(cls, init=False, eq=False, repr=False, kw_only=kw_only, slots=slots)
        cls.__init__ = _LateInit(cls)
        return cls

    return define(cls) if cls else define


if TYPE_CHECKING:
    from dataclasses import dataclass as mutable
else:
    mutable = frozen


class _LateInit:
    """Fills the first records itself, then gives way to the `__init__` that `dataclass` writes for a bare subclass."""

    def __init__(self, cls: Any) -> None:
        self._cls, self._made = cls, 0

    def __get__(self, record: Any, owner: Any = None) -> Any:
        self._made += 1
        if record is not None and self._made < COMMON:
            return partial(self._fill, record)
        return self._compiled().__get__(record, owner)

    def _compiled(self) -> Any:
        cls = self._cls
        bare: Any = dataclass(type(cls.__name__, (cls,), {"__doc__": cls.__doc__}), eq=False, repr=False)
        cls.__init__ = bare.__init__
        return bare.__init__

    def _fill(self, record: Any, /, *args: Any, **named: Any) -> None:
        given, taken = dict(zip(self._cls.__match_args__, args, strict=False)) | named, 0
        for each in fields(self._cls):
            if each.init and each.name in given:
                setattr(record, each.name, given[each.name])
                taken += 1
            elif each.default is not MISSING:
                setattr(record, each.name, each.default)
            elif each.default_factory is not MISSING:
                setattr(record, each.name, each.default_factory())
            else:
                break
        else:
            if taken == len(args) + len(named):
                return
        self._compiled()(record, *args, **named)  # which says what is wrong with the call


def _values(self: Any) -> tuple[Any, ...]:
    return tuple([getattr(self, name) for name, of in self.__dataclass_fields__.items() if of.compare])


def _equals(self: Any, other: Any) -> bool:
    return type(self) is type(other) and _values(self) == _values(other)


def _hash(self: Any) -> int:
    return hash(_values(self))


def _repr(self: Any) -> str:
    values = (f"{name}={getattr(self, name)!r}" for name, of in self.__dataclass_fields__.items() if of.repr)
    return f"{type(self).__name__}({', '.join(values)})"
