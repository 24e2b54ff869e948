"""Variants of the runtime with one bug each, for the fuzzer to catch.

    python3 broken.py --list    prints each variant's name and the guarantee that it breaks
    python3 broken.py NAME      serves that variant
"""

import argparse
from dataclasses import dataclass, replace
from typing import Union

from fence import FenceNode
from records import Cancel, Contribution, Data, Decision, Expire, Input, Members, Nodes, Receive, Report, Verdict
from runtime import Runtime, serve
from state import Group, News
from wire import Frame


class CountsStaleDuplicate(FenceNode):
    """Takes a contribution to an earlier round for one to the open round."""

    def from_below(self, sender: int, message: Union[Contribution, Report]) -> None:
        if isinstance(message, Contribution):
            message = replace(message, round=max(message.round, self.tally.round))
        super().from_below(sender, message)


class MixesUpGroups(Runtime):
    """Matches a contribution by its round alone, so every group that is at that round counts it."""

    def on_frame(self, sender: int, frame: Frame) -> None:
        if isinstance(frame.message, Contribution):
            self.feed_all(Receive(sender, frame.message))
        else:
            super().on_frame(sender, frame)


class KeepsOldPayloads(FenceNode):
    """Reuses the last round's buffer, which shows wherever a member brings nothing."""

    def open(self, round: int) -> None:
        buffer = self.tally.data
        super().open(round)
        self.tally.data = buffer


class ArrivalOrder(Runtime):
    """Lists the payloads in the order in which they were gathered."""

    def result(self, group: Group, data: Data) -> list[str]:
        return [payload.decode() for payload in data.values()] + [""] * (len(group.home) - len(data))


class AbortsAlone(Runtime):
    """Says "aborted" when a call gives up, though only the root can know. It has no verdict to pass on."""

    gives_up_on: type[Input]

    def feed(self, group: int, event: Input) -> None:
        earlier = len(self.effects)
        super().feed(group, event)
        for effect in self.effects[earlier:]:
            if isinstance(event, self.gives_up_on) and effect["type"] == "unknown":
                effect["type"] = "aborted"


class TimesOutAlone(AbortsAlone):
    """The decision to complete may only be late."""

    gives_up_on = Expire


class CancelsAlone(AbortsAlone):
    """The payload may be on its way already."""

    gives_up_on = Cancel


class WaitsForTheRoot(FenceNode):
    """Trusts that a decision will come, so a call that is cut off hangs."""

    def on_expire(self, member: int, round: int) -> None:
        self.on_tick()


class StopsAfterAbort(FenceNode):
    """Gathers no more once a round has aborted, as if the job were over."""

    def is_whole(self) -> bool:
        return super().is_whole() and self.news.completed == self.news.decided


class ForgetsLateMembers(FenceNode):
    """Tells only the latest decision, so a member that is two rounds behind is never told that it missed one."""

    def tell_decided(self) -> None:
        latest = {m for m in self.waiting() if self.calls[m].round == self.news.decided or self.is_final()}
        self.tell(latest, self.outcome_of)


class OverlooksLostMembers(FenceNode):
    """Repairs the tree after a loss, but still waits for the lost member's payload."""

    def lost_hosts(self) -> Nodes:
        return frozenset()

    def is_whole(self) -> bool:
        return super().is_whole() and not super().lost_hosts()


class NeverRetransmits(FenceNode):
    """Trusts the network to deliver."""

    def on_tick(self) -> None:
        pass


class AlwaysAborts(FenceNode):
    """Has the result limit at 0, meant as "no limit", and tests it with >=."""

    def __init__(self, group: Group, node: int) -> None:
        super().__init__(replace(group, limit=0), node)

    def count_own(self) -> None:
        super().count_own()
        if self.tally.entered:
            self.tally.overflow |= sum(map(len, self.tally.data.values())) >= self.group.limit


class AbortsForLostRelay(FenceNode):
    """Takes any lost node for a lost member, even one that only relays for the group."""

    def lost_hosts(self) -> Nodes:
        return self.group.involved & self.place.lost


class BlamesTheRelay(FenceNode):
    """Blames each child whose contribution is missing, though it may only be waiting for its subtree."""

    def verdict(self, cause: str) -> Verdict:
        verdict = super().verdict(cause)
        return replace(verdict, silent=self.place.children - self.tally.got) if cause == "deadline" else verdict


class BlamesOnlyTheSilent(FenceNode):
    """Takes any answer to the inquiry as proof that the node's members have entered."""

    def absent(self) -> Members:
        return frozenset()


class TrustsBareDecision(FenceNode):
    """Accepts news of a completed round without the data, though it has never had that data."""

    def on_decision(self, message: Decision) -> None:
        if message.round > self.news.decided:
            data = message.data if message.with_data else self.news.data
            self.learn(News(message.round, message.completed, data, message.verdict))


class DiesOnRepeat(FenceNode):
    """Takes a repeated contribution for corruption."""

    def on_contribution(self, sender: int, message: Contribution) -> None:
        if sender in self.tally.got:
            raise Panic(f"node {sender} contributed twice to round {message.round}")
        super().on_contribution(sender, message)


class Panic(Exception):
    """A fence has found a state that it takes to be impossible."""


class PanicsAreFatal(Runtime):
    """Reports where a real runtime would exit, since an exit leaves the driver with no verdict."""

    def feed(self, group: int, event: Input) -> None:
        try:
            super().feed(group, event)
        except Panic as panic:
            self.effects.append({"type": "fatal", "reason": str(panic)})


@dataclass(frozen=True)
class Variant:
    breaks: str
    fence_type: type[FenceNode] = FenceNode
    runtime_type: type[Runtime] = Runtime


VARIANTS = {
    "counts-stale-duplicate": Variant("Barrier", CountsStaleDuplicate),
    "mixes-up-groups": Variant("Barrier", runtime_type=MixesUpGroups),
    "keeps-old-payloads": Variant("ExactData", KeepsOldPayloads),
    "arrival-order": Variant("ExactData", runtime_type=ArrivalOrder),
    "trusts-bare-decision": Variant("ExactData", TrustsBareDecision),
    "times-out-alone": Variant("OneOutcome", runtime_type=TimesOutAlone),
    "cancels-alone": Variant("OneOutcome", runtime_type=CancelsAlone),
    "waits-for-the-root": Variant("EveryCallReturns", WaitsForTheRoot),
    "stops-after-abort": Variant("Recovery", StopsAfterAbort),
    "forgets-late-members": Variant("Recovery", ForgetsLateMembers),
    "overlooks-lost-members": Variant("Recovery", OverlooksLostMembers),
    "never-retransmits": Variant("NoNeedlessAbort", NeverRetransmits),
    "always-aborts": Variant("NoNeedlessAbort", AlwaysAborts),
    "aborts-for-lost-relay": Variant("NoNeedlessAbort", AbortsForLostRelay),
    "blames-the-relay": Variant("Blame", BlamesTheRelay),
    "blames-only-the-silent": Variant("Blame", BlamesOnlyTheSilent),
    "dies-on-repeat": Variant("NoSelfKill", DiesOnRepeat, PanicsAreFatal),
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves a fence that has one bug.")
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--list", action="store_true", help="print each variant and the guarantee that it breaks")
    choice.add_argument("name", nargs="?", choices=VARIANTS, metavar="NAME", help="the variant to serve")
    arguments = parser.parse_args()
    if arguments.list:
        for name, variant in VARIANTS.items():
            print(name, variant.breaks)
    else:
        variant = VARIANTS[arguments.name]
        serve(variant.runtime_type, variant.fence_type)


if __name__ == "__main__":
    main()
