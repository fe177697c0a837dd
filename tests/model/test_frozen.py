import copy
import dataclasses
import pickle

import pytest

from holdtrue.model.result import Frozen


class Point(Frozen):
    x: int
    y: int = 0
    tags: list = dataclasses.field(default_factory=list)


def test_a_function_is_a_default_like_any_other():
    class Step(Frozen):
        check: object = lambda: "passed"

    assert Step().check() == "passed"


def test_it_behaves_as_a_frozen_dataclass():
    point = Point(1, tags=["a"])
    assert dataclasses.asdict(point) == {"x": 1, "y": 0, "tags": ["a"]}
    assert dataclasses.replace(point, y=2) == Point(1, 2, ["a"]) != point
    assert pickle.loads(pickle.dumps(point)) == copy.deepcopy(point) == point
    assert repr(point) == "Point(x=1, y=0, tags=['a'])"
    assert Point(1).tags is not Point(1).tags
    with pytest.raises(dataclasses.FrozenInstanceError):
        point.y = 2


@pytest.mark.parametrize(
    ("positional", "named"), [((), {}), ((1,), {"x": 1}), ((1,), {"z": 1}), ((1, 2, [], 4), {}), ((), {"y": 1})]
)
def test_wrong_arguments_are_refused(positional, named):
    with pytest.raises(TypeError):
        Point(*positional, **named)
