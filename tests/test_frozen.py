import pickle
from dataclasses import field, replace
from types import FunctionType

import pytest

from analyzer.frozen import COMMON, frozen, mutable


@frozen(slots=True)
class Place:
    host: str
    ports: list[int] = field(default_factory=list)


@frozen(kw_only=True)
class Visit(Place):
    seconds: float = 1.5


@frozen(eq=False)
class Token:
    name: str


def test_a_subclass_made_first_leaves_its_base_its_own_constructor() -> None:
    assert repr(Visit("a", seconds=2)) == "Visit(host='a', ports=[], seconds=2)"
    assert repr(Place("b", [80])) == "Place(host='b', ports=[80])"
    assert Place("a").ports is not Place("a").ports
    with pytest.raises(TypeError):
        Place("a", seconds=2)  # type: ignore[call-arg]
    with pytest.raises(TypeError):
        Visit("a", [], 2)  # type: ignore[call-arg]


def test_records_are_equal_by_value_unless_told_otherwise() -> None:
    assert pickle.loads(pickle.dumps(Place("a"))) == replace(Place("b"), host="a") != Visit("a")
    assert len({Token("a"), Token("a")}) == 2


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (("a",), {}),
        (("a", [80]), {"seconds": 2}),
        ((), {"record": "a", "ports": [80]}),
        ((), {}),
        (("a", [], 2), {}),
        (("a",), {"record": "b"}),
        (("a",), {"minutes": 2}),
        (("a",), {"notes": {}}),
    ],
)
def test_a_call_gives_the_same_before_and_after_the_constructor_is_compiled(args, named) -> None:
    @mutable
    class Call:
        record: str
        ports: list[int] = field(default_factory=list)
        seconds: float = field(default=1.5, kw_only=True)
        notes: dict[str, str] = field(default_factory=dict, init=False)

    def outcome():
        try:
            return list(vars(Call(*args, **named)).items())
        except TypeError as error:
            return str(error)

    early = outcome()
    for _ in range(COMMON):
        Call("a")
    assert isinstance(vars(Call)["__init__"], FunctionType)
    assert outcome() == early
