"""The fence's frames, as docs/wire.md lays them out."""

from dataclasses import dataclass
from itertools import chain
from typing import AbstractSet, Iterable, Iterator, Union

from records import Contribution, Data, Decision, Message, Poll, Report, Verdict
from reduction import OPERATIONS, Array, arrays_of

VERSION = 2
KINDS = CONTRIBUTION, REPORT, POLL, DECISION, MARK, ECHO = range(32, 38)
CAUSES = ("none", "deadline", "cancel", "lost", "limit", "mismatch")
HAS_ARRAYS = 2**31
NUMBER_BOUND = 2**63
MEMBER_BOUND = 2**24  # In any group but 0, whose members are nodes.


class MalformedFrame(ValueError):
    """The bytes are not one whole frame of the fence."""


@dataclass(frozen=True)
class Mark:
    """The sender would repeat this round's data, and first asks whether it can still be on its way."""

    round: int


@dataclass(frozen=True)
class Echo:
    """The mark has arrived, so the data before it has arrived or is lost."""

    round: int


Content = Union[Message, Mark, Echo]


@dataclass(frozen=True)
class Frame:
    group: int
    epoch: int
    message: Content
    last: int = 0  # Of a contribution, the member that came last. It decides nothing.


class Ranks(AbstractSet[int]):
    """A set that stays in ranges, because 8 bytes of a frame can name 2^24 members."""

    def __init__(self, ranges: Iterable[range]) -> None:
        self.ranges = tuple(ranges)

    @classmethod
    def of(cls, ranks: AbstractSet[int]) -> "Ranks":
        if isinstance(ranks, Ranks):
            return ranks
        firsts = sorted(rank for rank in ranks if rank - 1 not in ranks)
        lasts = sorted(rank for rank in ranks if rank + 1 not in ranks)
        return cls(range(first, last + 1) for first, last in zip(firsts, lasts))

    @classmethod
    def _from_iterable(cls, ranks: Iterable[int]) -> frozenset[int]:
        """The inherited set operators make their results with this."""
        return frozenset(ranks)

    def __contains__(self, rank: object) -> bool:
        return any(rank in span for span in self.ranges)

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self.ranges)

    def __len__(self) -> int:
        return sum(map(len, self.ranges))

    def __eq__(self, other: object) -> bool:
        return self.ranges == other.ranges if isinstance(other, Ranks) else super().__eq__(other)

    def __repr__(self) -> str:
        return f"Ranks({self.ranges})"


def encode(frame: Frame) -> bytes:
    """Gives the whole frame, length first."""
    message = frame.message
    if isinstance(message, Contribution):
        kind, fields = CONTRIBUTION, [_word(frame.last), _number(message.decided), _data(message.data)]
    elif isinstance(message, Report):
        flags = bytes([message.whole, message.overdue, message.overflow])
        sets = (message.entered, message.cancelled, message.heard)
        kind, fields = REPORT, [_number(message.decided), flags, *map(_ranks, sets)]
    elif isinstance(message, Poll):
        kind, fields = POLL, [bytes([message.overdue])]
    elif isinstance(message, (Mark, Echo)):
        kind, fields = MARK if isinstance(message, Mark) else ECHO, []
    else:
        verdict = _verdict(message.verdict)
        kind, fields = DECISION, [_number(message.completed), verdict, bytes([message.with_data]), _data(message.data)]
    header = map(_number, (frame.group, message.round, frame.epoch))
    return _sized(b"".join([bytes([VERSION, kind]), *header, *fields]))


def _word(value: int) -> bytes:
    return value.to_bytes(4, "big")


def _number(value: int) -> bytes:
    return value.to_bytes(8, "big")


def _sized(content: bytes) -> bytes:
    return _word(len(content)) + content


def _ranks(ranks: AbstractSet[int]) -> bytes:
    ranges = Ranks.of(ranks).ranges
    return _word(len(ranges)) + b"".join(_word(span[0]) + _word(span[-1]) for span in ranges)


def _data(data: Data) -> bytes:
    arrays = [bytes([OPERATIONS.index(array.operation)]) + _ranks(array.members) + _sized(array)
              for array in arrays_of(data)]
    entries = [_word(member) + _sized(data[member]) for member in sorted(data) if not isinstance(data[member], Array)]
    counts = _word(len(entries) + HAS_ARRAYS) + _word(len(arrays)) if arrays else _word(len(entries))
    return counts + b"".join(arrays + entries)


def _verdict(verdict: Verdict) -> bytes:
    sets = (verdict.absent, verdict.cancelled, verdict.lost, verdict.silent, verdict.unheard)
    return bytes([CAUSES.index(verdict.cause)]) + b"".join(map(_ranks, sets))


def decode(encoded: bytes, max_size: int) -> Frame:
    """Reads one whole frame for a tree of that max size, or raises MalformedFrame."""
    reader = _Reader(encoded)
    if reader.unsigned(4) != reader.remaining():
        raise MalformedFrame("a wrong length")
    if (version := reader.unsigned(1)) != VERSION:
        raise MalformedFrame(f"wire version {version}")
    if (kind := reader.unsigned(1)) not in KINDS:
        raise MalformedFrame(f"unknown type {kind}")
    group, round, epoch = reader.number(), reader.number(), reader.number()
    member_bound = max_size if group == 0 else MEMBER_BOUND
    last = reader.rank(member_bound) if kind == CONTRIBUTION else 0

    message: Content
    if kind == CONTRIBUTION:
        message = Contribution(round, decided=reader.number(), data=reader.data(member_bound))
    elif kind == REPORT:
        message = Report(
            round, decided=reader.number(), whole=reader.flag(), overdue=reader.flag(), overflow=reader.flag(),
            entered=reader.ranks(member_bound), cancelled=reader.ranks(member_bound), heard=reader.ranks(max_size))
    elif kind == POLL:
        message = Poll(round, overdue=reader.flag())
    elif kind in (MARK, ECHO):
        message = Mark(round) if kind == MARK else Echo(round)
    else:
        message = Decision(round, completed=reader.number(), verdict=reader.verdict(member_bound, max_size),
                           with_data=reader.flag(), data=reader.data(member_bound))
    if reader.remaining():
        raise MalformedFrame("bytes after its end")
    return Frame(group, epoch, message, last)


class _Reader:
    def __init__(self, encoded: bytes) -> None:
        self.encoded = encoded
        self.offset = 0

    def remaining(self) -> int:
        return len(self.encoded) - self.offset

    def take(self, count: int) -> bytes:
        if count > self.remaining():
            raise MalformedFrame("cut short")
        self.offset += count
        return self.encoded[self.offset - count:self.offset]

    def unsigned(self, width: int) -> int:
        return int.from_bytes(self.take(width), "big")

    def below(self, bound: int, width: int, defect: str) -> int:
        if (value := self.unsigned(width)) >= bound:
            raise MalformedFrame(defect)
        return value

    def number(self) -> int:
        return self.below(NUMBER_BOUND, 8, "a negative number")

    def flag(self) -> bool:
        return bool(self.below(2, 1, "a flag other than 0 or 1"))

    def rank(self, bound: int) -> int:
        return self.below(bound, 4, "a rank out of range")

    def ranks(self, bound: int) -> Ranks:
        ranges: list[range] = []
        for _ in range(self.unsigned(4)):
            first, last = self.rank(bound), self.rank(bound)
            if last < first or (ranges and first <= ranges[-1].stop):
                raise MalformedFrame("ranges out of order")
            ranges.append(range(first, last + 1))
        return Ranks(ranges)

    def data(self, member_bound: int) -> Data:
        count = self.unsigned(4)
        data = self.arrays(member_bound) if count >= HAS_ARRAYS else {}
        previous = -1
        for _ in range(count % HAS_ARRAYS):
            member, payload = self.rank(member_bound), self.take(self.unsigned(4))
            if member <= previous or not payload:
                raise MalformedFrame("payloads out of order or empty")
            data[member], previous = payload, member
        return data

    def arrays(self, member_bound: int) -> dict[int, bytes]:
        data: dict[int, bytes] = {}
        if (count := self.unsigned(4)) == 0:
            raise MalformedFrame("a count of 0 arrays")
        for _ in range(count):
            operation = OPERATIONS[self.below(len(OPERATIONS), 1, "unknown operation")]
            members, values = self.ranks(member_bound), self.take(self.unsigned(4))
            if not members or len(values) % 8:
                raise MalformedFrame("an array of no member, or of no whole numbers")
            data.update(dict.fromkeys(members, Array(values, operation, members)))
        return data

    def verdict(self, member_bound: int, node_bound: int) -> Verdict:
        return Verdict(
            cause=CAUSES[self.below(len(CAUSES), 1, "unknown cause")],
            absent=self.ranks(member_bound), cancelled=self.ranks(member_bound),
            lost=self.ranks(node_bound), silent=self.ranks(node_bound), unheard=self.ranks(node_bound))
