"""Random times and sizes, drawn from a seeded generator."""

import math
from collections.abc import Sequence
from random import Random
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import PlainSerializer, PlainValidator, TypeAdapter, model_validator

from allocator.scenario.fields import AnyCase, Factor, FiniteTime, Number, Section, Time
from allocator.scenario.times import LONGEST

Value = TypeVar("Value", bound=float)

PARAMETERS = {
    "exponential": ("mean",),
    "uniform": ("min", "max"),
    "normal": ("mean", "deviation"),
    "lognormal": ("median", "sigma"),
    "pareto": ("min", "shape"),
    "choice": ("values",),
}


class Distribution(Section, Generic[Value]):
    """A random value. Any distribution may have `min` and `max`, to which draws are clipped."""

    distribution: AnyCase[
        Literal["exponential", "uniform", "normal", "lognormal", "pareto", "choice"]
    ]
    mean: Value | None = None
    deviation: Value | None = None
    median: Value | None = None
    sigma: Number | None = None
    shape: Factor | None = None
    values: list[Value] | None = None
    weights: list[Factor] | None = None
    min: Value | None = None
    max: Value | None = None

    @model_validator(mode="after")
    def has_its_parameters(self) -> Self:
        needed = PARAMETERS[self.distribution]
        given = {name for name, value in self if value not in (None, [])}
        allowed = {*needed, "distribution", "min", "max"}
        if self.distribution == "choice":
            allowed.add("weights")
        if not given.issuperset(needed):
            raise ValueError(f"{self.distribution} needs {' and '.join(needed)}.")
        if extra := sorted(given - allowed):
            raise ValueError(f"{self.distribution} takes no {' or '.join(extra)}.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is more than max.")
        if self.weights is not None and len(self.weights) != len(self.values or ()):
            raise ValueError("needs as many weights as values.")
        return self

    def draw(self, random: Random, count: int) -> list[float]:
        least, most = self.min or 0.0, LONGEST if self.max is None else self.max
        draws: Sequence[float]
        if self.values:
            draws = random.choices(self.values, self.weights, k=count)
        else:
            draws = [self.draw_one(random) for _ in range(count)]
        return [min(max(value, least), most) for value in draws]

    def draw_one(self, random: Random) -> float:
        match self.distribution:
            case "exponential":
                return random.expovariate(1) * (self.mean or 0)
            case "uniform":
                return random.uniform(self.min or 0, self.max or 0)
            case "normal":
                return random.normalvariate(self.mean or 0, self.deviation or 0)
            case "lognormal":
                return (self.median or 0) * bounded_exp(random.normalvariate(0, self.sigma or 0))
            case _:
                return (self.min or 0) * bounded_exp(random.expovariate(self.shape or 1))


def bounded_exp(power: float) -> float:
    """A heavy tail would otherwise overflow before it is clipped."""
    return math.exp(min(power, 100))


class RandomTime(Distribution[FiniteTime]):
    """A random time. Any distribution may have `min` and `max`, to which draws are clipped."""


class RandomNumber(Distribution[Number]):
    """A random number. Any distribution may have `min` and `max`, to which draws are clipped."""


def fixed_or(random: type[Distribution[float]], fixed: Any) -> tuple[Any, Any]:
    """Chooses by the value's form, so that an error speaks of that form alone."""
    adapter = TypeAdapter(fixed)
    read_fixed = adapter.validator.validate_python

    def read(value: object) -> object:
        if not isinstance(value, str) and isinstance(value, dict | Distribution):
            return random.model_validate(value)
        return read_fixed(value)

    def write(value: object) -> Any:
        if isinstance(value, Distribution):
            return value.model_dump(mode="json", exclude_defaults=True)
        return adapter.dump_python(value, mode="json")

    return PlainValidator(read, json_schema_input_type=fixed | random), PlainSerializer(write)


VaryingTime = Annotated[float | RandomTime, *fixed_or(RandomTime, Time)]
VaryingGap = Annotated[float | RandomTime, *fixed_or(RandomTime, FiniteTime)]
VaryingFactor = Annotated[float | RandomNumber, *fixed_or(RandomNumber, Factor)]


def draw(value: float | Distribution[float], count: int, stream: str) -> list[float]:
    """`count` values. Each stream has its own generator, so changing one leaves the rest alone."""
    if isinstance(value, Distribution):
        return value.draw(Random(stream), count)
    return [value] * count
