"""Holds wire.py and fence.py to the files in vectors/. Run `python3 -m unittest` in this folder."""

import json
import math
import struct
import unittest
from pathlib import Path
from typing import get_args

import itf
import wire
from fence import FenceNode
from records import Contribution, Decision, Effect, Input, Poll, Report, Verdict
from reduction import Array, combined
from state import Group
from tree import Tree

VECTORS = Path(__file__).resolve().parents[3] / "vectors"
MESSAGES = {"contribution": Contribution, "report": Report, "poll": Poll, "decision": Decision,
            "mark": wire.Mark, "echo": wire.Echo}


def load(name):
    return json.loads((VECTORS / name).read_text(encoding="utf-8"))


def ranks_of(pairs):
    return wire.Ranks(range(first, last + 1) for first, last in pairs)


def frame_of(case):
    """The frame that a case's header and fields describe."""
    header = {name: int(number) for name, number in case["header"].items()}
    fields = dict(case["fields"])
    arrays = [Array(bytes.fromhex(array["payload"]), array["operation"], ranks_of(array["members"]))
              for array in fields.pop("arrays", [])]
    for name, value in list(fields.items()):
        if name in ("decided", "completed"):
            fields[name] = int(value)
        elif name == "data":
            fields[name] = {entry["member"]: bytes.fromhex(entry["payload"]) for entry in value}
            fields[name].update({member: array for array in arrays for member in array.members})
        elif isinstance(value, list):
            fields[name] = ranks_of(value)
    last = fields.pop("last", 0)
    if case["type"] == "decision":
        completed, with_data, data = fields.pop("completed"), fields.pop("withData"), fields.pop("data")
        fields = {"completed": completed, "verdict": Verdict(**fields), "with_data": with_data, "data": data}
    return wire.Frame(header["group"], header["epoch"], MESSAGES[case["type"]](header["round"], **fields), last)


def sized(body):
    return len(body).to_bytes(4, "big") + body


class FramesTest(unittest.TestCase):
    def setUp(self):
        vectors = load("frames.json")
        self.max_size = vectors["maxSize"]
        self.cases = [case for case in vectors["frames"] if case["type"] in MESSAGES]
        self.assertEqual({case["type"] for case in self.cases}, set(MESSAGES))

    def assert_refused(self, encoded, reason):
        with self.assertRaisesRegex(wire.MalformedFrame, reason):
            wire.decode(encoded, self.max_size)

    def test_fields_encode_to_their_bytes(self):
        for case in self.cases:
            with self.subTest(case["name"]):
                self.assertEqual(wire.encode(frame_of(case)).hex(), case["hex"])

    def test_bytes_decode_to_their_fields(self):
        for case in self.cases:
            with self.subTest(case["name"]):
                self.assertEqual(wire.decode(bytes.fromhex(case["hex"]), self.max_size), frame_of(case))

    def test_a_set_becomes_the_fewest_ranges(self):
        self.assertEqual(wire.Ranks.of({9, 0, 5, 4, 6, 2}).ranges, ranks_of([[0, 0], [2, 2], [4, 6], [9, 9]]).ranges)

    def test_only_members_may_pass_the_max_size(self):
        beyond, none = {self.max_size}, set()
        members = wire.Frame(1, 0, Report(1, 0, False, True, False, entered=beyond, cancelled=beyond, heard=none))
        nodes = wire.Frame(1, 0, Report(1, 0, False, True, False, entered=none, cancelled=none, heard=beyond))
        self.assertEqual(wire.decode(wire.encode(members), self.max_size), members)
        self.assert_refused(wire.encode(nodes), "a rank out of range")

    def test_a_frame_of_another_length_is_refused(self):
        for case in self.cases:
            with self.subTest(case["name"]):
                encoded = bytes.fromhex(case["hex"])
                self.assert_refused(encoded + b"\0", "a wrong length")
                self.assert_refused(sized(encoded[4:] + b"\0"), "bytes after its end")
                for end in range(4, len(encoded)):
                    self.assert_refused(sized(encoded[4:end]), "cut short")


class MalformedFramesTest(unittest.TestCase):
    # After the length, the version, the type and the three numbers.
    FIELDS_OFFSET = 30
    SUSPICION = 17

    def setUp(self):
        vectors = load("malformed-frames.json")
        self.max_size = vectors["maxSize"]
        self.cases = [(case, bytes.fromhex(case["hex"])) for case in vectors["frames"]]

    def assert_refused_as(self, case, encoded):
        with self.subTest(case["name"]):
            with self.assertRaises(wire.MalformedFrame) as refusal:
                wire.decode(encoded, self.max_size)
            self.assertEqual(f"malformed frame: {refusal.exception}", case["reason"])

    def test_each_is_refused_for_its_defect(self):
        # A frame of another protocol would be refused for its type alone, which proves nothing.
        others = {bytes.fromhex(case["hex"])[4:6] for case in load("frames.json")["frames"]
                  if case["type"] not in MESSAGES}
        cases = [(case, encoded) for case, encoded in self.cases if encoded[4:6] not in others]
        self.assertTrue(cases)
        for case, encoded in cases:
            self.assert_refused_as(case, encoded)

    def test_bad_ranges_are_refused_in_a_report(self):
        # The vectors have bad ranges only in suspicions, so each becomes the last field of a report.
        report = wire.encode(wire.Frame(0, 0, Report(1, 0, False, False, False, set(), set(), set())))
        cases = [(case, encoded) for case, encoded in self.cases if encoded[5:6] == bytes([self.SUSPICION])]
        self.assertTrue(cases)
        for case, encoded in cases:
            self.assert_refused_as(case, sized(report[4:-4] + encoded[self.FIELDS_OFFSET:]))


class ArithmeticTest(unittest.TestCase):
    def test_arrays_are_combined_in_order_of_member(self):
        for operation, values, expected in [("long sum", (2**63 - 1, 1, 2), 2 - 2**63), ("long min", (3, -4, 5), -4),
                                            ("double sum", (1e16, 1.0, -1e16), 0.0), ("double min", (0.0, -0.0), -0.0),
                                            ("double max", (1.0, math.nan, 2.0), math.nan)]:
            layout = ">q" if operation.startswith("long") else ">d"
            data = {member: Array(struct.pack(layout, values[member]), operation, {member})
                    for member in reversed(range(len(values)))}
            self.assertEqual(combined(data)[0], Array(struct.pack(layout, expected), operation, set(data)))


class TracesTest(unittest.TestCase):
    maxDiff = None

    def test_every_step_has_the_effects_and_states_of_the_spec(self):
        met = set()
        for path in sorted([*VECTORS.glob("traces/fence-*.itf.json"), *VECTORS.glob("traces/reduction-*.itf.json")]):
            with self.subTest(path.name):
                self.replay(load(path), met)
        self.assertEqual(met, {*get_args(Input), *get_args(Effect)})

    def replay(self, trace, met):
        """Adds the kinds of input and effect that the trace has to `met`."""
        constants = itf.decode(json.loads(trace["#meta"]["constants"]))
        tree = Tree(constants["parents"], constants["release"])
        home = [constants["Home"][member] for member in range(len(constants["Home"]))]
        nodes = {node: FenceNode(Group(tree, home, constants["Limit"]), node) for node in tree.nodes}
        self.assert_states(nodes, trace["states"][0], "at the start")
        for state in trace["states"][1:]:
            picks = itf.decode(state["mbt::nondetPicks"])
            node, event = picks["node"]["value"], itf.from_spec(picks["input"]["value"])
            effects = nodes[node].react(event)
            where = f"in state {state['#meta']['index']}, after {event} at node {node}"
            self.assertCountEqual(map(itf.to_spec, effects), itf.decode(state["effects"]), where)
            self.assert_states(nodes, state, where)
            met.update(map(type, [event, *effects]))

    def assert_states(self, nodes, state, where):
        for node, expected in itf.decode(state["node"]).items():
            self.assertEqual(dict(itf.state_of(nodes[node])), dict(expected), where)
