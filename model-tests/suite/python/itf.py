"""Reads the fence's traces in vectors/traces, and writes this implementation's values as the spec has them.

Both sides become plain values that can be compared: a record or a function is a `Map`, and a set is a frozenset.
"""

from dataclasses import fields, is_dataclass
from typing import Any, Iterator, Mapping, get_args

from fence import FenceNode
from records import Effect, Input, Message, Outcome, Verdict
from reduction import OPERATIONS, Array

KINDS = {kind.__name__.lower(): kind for union in (Input, Message, Effect, Outcome) for kind in get_args(union)}
SPEC_NAMES = {"sender": "from", "with_data": "withData"}


class Map(Mapping[Any, Any]):
    """A mapping that can be an element of a set."""

    def __init__(self, items: Mapping[Any, Any]) -> None:
        self.content = dict(items)

    def __getitem__(self, key: Any) -> Any:
        return self.content[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.content)

    def __len__(self) -> int:
        return len(self.content)

    def __hash__(self) -> int:
        return hash(frozenset(self.content.items()))

    def __repr__(self) -> str:
        return repr(dict(sorted(self.content.items())))


def decode(value: Any) -> Any:
    """From ITF's JSON to a plain value."""
    if not isinstance(value, dict):
        return value
    if "#bigint" in value:
        return int(value["#bigint"])
    if "#set" in value:
        return frozenset(map(decode, value["#set"]))
    if "#map" in value:
        return Map({decode(key): decode(item) for key, item in value["#map"]})
    return Map({name: decode(item) for name, item in value.items()})


def from_spec(record: Map) -> Any:
    """From a plain record, such as an input, to its class in records.py."""
    kind = KINDS[record["kind"]] if "kind" in record else Verdict
    return kind(*(_field_from_spec(SPEC_NAMES.get(field.name, field.name), record) for field in fields(kind)))


def _payload(payload: Map, members: set[int]) -> bytes:
    """The spec leaves the values of an array out, so they are zeros here."""
    if payload["id"] in OPERATIONS:
        return Array(bytes(payload["size"]), payload["id"], members)
    return bytes.fromhex(payload["id"])


def _field_from_spec(name: str, record: Map) -> Any:
    value = record[name]
    if name == "payload":
        return _payload(value, {record["member"]})
    if name == "data":
        payloads = {entry["member"]: entry["payload"] for entry in value}
        return {member: _payload(payload, {other for other in payloads if payloads[other] == payload})
                for member, payload in payloads.items()}
    return from_spec(value) if isinstance(value, Map) else value


def to_spec(value: Any) -> Any:
    """From an effect, or a part of a node's state, to a plain value."""
    if is_dataclass(value):
        record = {SPEC_NAMES.get(field.name, field.name): _field_to_spec(field.name, getattr(value, field.name))
                  for field in fields(value)}
        kind = type(value).__name__.lower()
        return Map({"kind": kind, **record} if kind in KINDS else record)
    if isinstance(value, bytes):
        return Map({"size": len(value), "id": value.operation if isinstance(value, Array) else value.hex()})
    if isinstance(value, (set, frozenset, list)):
        return frozenset(map(to_spec, value))
    if isinstance(value, dict):
        return Map({key: to_spec(item) for key, item in value.items()})
    return value


def _field_to_spec(name: str, value: Any) -> Any:
    if name == "data":
        return frozenset(Map({"member": member, "payload": to_spec(payload)}) for member, payload in value.items())
    if name == "reported" and value is None:
        return Map({"kind": "none"})
    return to_spec(value)


def state_of(node: FenceNode) -> Map:
    parts = ("place", "ended", "news", "tally", "calls", "effects")
    return Map({"self": node.node, **{part: to_spec(getattr(node, part)) for part in parts}})
