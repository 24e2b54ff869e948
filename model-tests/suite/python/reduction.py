"""The arrays of a reduction, and the arithmetic that spec/tla/common/Payloads.tla leaves out."""

import functools
import math
import struct
from typing import AbstractSet, Mapping

OPERATIONS = ("long sum", "long min", "long max", "double sum", "double min", "double max")


class Array(bytes):
    """Big-endian numbers in which these members' values are combined. In a round's data, each of them maps to it."""

    operation: str
    members: frozenset[int]

    def __new__(cls, values: bytes, operation: str, members: AbstractSet[int]) -> "Array":
        array = super().__new__(cls, values)
        array.operation, array.members = operation, frozenset(members)
        return array

    def __bool__(self) -> bool:
        """Unlike an empty payload, an empty array is not left out."""
        return True

    def __eq__(self, other: object) -> bool:
        return (isinstance(other, Array) and super().__eq__(other)
                and (self.operation, self.members) == (other.operation, other.members))

    def __hash__(self) -> int:
        return hash(self.members)


def arrays_of(data: Mapping[int, bytes]) -> list[Array]:
    return sorted({each for each in data.values() if isinstance(each, Array)}, key=lambda array: min(array.members))


def _by_form(data: Mapping[int, bytes]) -> dict[tuple[str, int], list[Array]]:
    forms: dict[tuple[str, int], list[Array]] = {}
    for array in arrays_of(data):
        forms.setdefault((array.operation, len(array)), []).append(array)
    return forms


def size_of(data: Mapping[int, bytes]) -> int:
    """The spec's Bytes."""
    gathered = sum(len(payload) for payload in data.values() if not isinstance(payload, Array))
    return gathered + sum(size for _, size in _by_form(data))


def is_mismatched(data: Mapping[int, bytes], members: int) -> bool:
    return any(sum(len(array.members) for array in same) != members for same in _by_form(data).values())


def combined(data: Mapping[int, bytes]) -> dict[int, bytes]:
    """The same data with one array for each operation and length."""
    result = dict(data)
    for same in _by_form(data).values():
        array = functools.reduce(_combine, same)
        result.update(dict.fromkeys(array.members, array))
    return result


def _combine(left: Array, right: Array) -> Array:
    kind, name = left.operation.split()
    layout = f">{len(left) // 8}{'q' if kind == 'long' else 'd'}"
    pairs = zip(struct.unpack(layout, left), struct.unpack(layout, right))
    values = [_longs(name, a, b) if kind == "long" else _doubles(name, a, b) for a, b in pairs]
    return Array(struct.pack(layout, *values), left.operation, left.members | right.members)


def _longs(name: str, a: int, b: int) -> int:
    return {"sum": (a + b + 2**63) % 2**64 - 2**63, "min": min(a, b), "max": max(a, b)}[name]


def _doubles(name: str, a: float, b: float) -> float:
    if math.isnan(a + b if name == "sum" else a) or math.isnan(b):
        return math.nan
    low, high = sorted((a, b), key=lambda value: (value, math.copysign(1, value)))
    return {"sum": a + b, "min": low, "max": high}[name]
