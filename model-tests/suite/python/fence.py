"""The rules for one node of the tree fence: spec/tla/fence/FenceNode.tla, in its order and under its names.

There is no clock and no network here. Where the spec gives a new state `s`, a method changes `self`.
"""

from dataclasses import replace
from typing import Callable, Iterable, Union

from records import (
    Aborted, Adopt, Cancel, Completed, Conclude, Contribution, Deadline, Decision, Effect, Enter, Expire, Input,
    Inquire, Members, Message, Nodes, Outcome, Poll, Receive, Refuse, Report, Send, Tell, Tick, Unknown, Verdict,
)
from reduction import Array, combined, is_mismatched, size_of
from state import Call, Group, News, Tally
from tree import ROOT


class FenceNode:
    def __init__(self, group: Group, node: int) -> None:
        self.group = group
        self.tree = group.tree
        self.node = node  # The spec's `self`.
        self.place = group.place(node, frozenset())
        self.ended = False
        self.news = News()
        self.tally = Tally(1)
        self.calls = {member: Call() for member in group.members_on({node})}
        self.effects: list[Effect] = []

    def react(self, event: Input) -> list[Effect]:
        """Takes one input, and gives its effects. Nothing else happens at a node."""
        self.handle(event)
        self.advance()
        effects, self.effects = self.effects, []
        return effects

    # State

    def is_final(self) -> bool:
        """A lost member never comes back, so that abort stands for every later round too."""
        return self.news.verdict.cause == "lost"

    def entered(self) -> Members:
        return self.group.members_on(self.tree.below(self.tally.got)) | self.tally.entered

    def heard(self) -> Nodes:
        if not self.tally.overdue:
            return frozenset()
        return self.tree.below(self.tally.got) | self.tally.heard | {self.node}

    def is_alarmed(self) -> bool:
        return self.tally.overdue or self.tally.overflow or bool(self.tally.cancelled)

    def is_whole(self) -> bool:
        tally = self.tally
        return tally.local == self.calls.keys() and tally.got == self.place.children and not tally.overflow

    # Messages

    def contribution(self) -> Contribution:
        return Contribution(self.tally.round, self.news.decided, combined(self.tally.data))

    def report(self) -> Report:
        tally = self.tally
        return Report(tally.round, self.news.decided, self.is_whole(), tally.overdue, tally.overflow,
                      self.entered(), frozenset(tally.cancelled), self.heard())

    def poll(self) -> Poll:
        return Poll(self.tally.round, self.tally.overdue)

    def decision(self, known: int) -> Decision:
        """The news, for a node that knows the rounds up to `known`. Data that it has is left out."""
        news = self.news
        with_data = known < news.completed
        return Decision(news.decided, news.completed, news.verdict, with_data, news.data if with_data else {})

    # Effects

    def emit(self, effect: Effect) -> None:
        # The spec has a set. A list keeps the order the same from run to run.
        if effect not in self.effects:
            self.effects.append(effect)

    def send(self, nodes: Iterable[int], message: Message) -> None:
        for node in sorted(nodes):
            self.emit(Send(node, message))

    def tell(self, members: Iterable[int], outcome_of: Callable[[int], Outcome]) -> None:
        for member in sorted(members):
            call = self.calls[member]
            call.phase, call.payload = "idle", b""
            self.emit(Tell(member, call.round, outcome_of(call.round)))

    def tell_unknown(self, members: Iterable[int]) -> None:
        self.tell(members, lambda _: Unknown())

    def waiting(self) -> Members:
        return {member for member, call in self.calls.items() if call.phase != "idle"}

    # Decisions

    def outcome_of(self, round: int) -> Outcome:
        if round == self.news.completed:
            return Completed(self.news.data)
        if round == self.news.decided:
            return Aborted(self.news.verdict)
        if round < self.news.decided:
            return Aborted(Verdict("missed"))
        return Aborted(Verdict("lost", lost=self.news.verdict.lost))

    def tell_decided(self) -> None:
        decided = {m for m in self.waiting() if self.calls[m].round <= self.news.decided or self.is_final()}
        self.tell(decided, self.outcome_of)

    def open(self, round: int) -> None:
        """Any message for a later round proves that all before it are decided, so one tally is enough."""
        if round > self.tally.round:
            self.tally = Tally(round)

    def learn(self, news: News) -> None:
        known, self.news = self.news.decided, news
        self.open(news.decided + 1)
        self.send(self.place.audience, self.decision(known))
        self.tell_decided()

    def complete(self) -> None:
        self.learn(News(self.tally.round, self.tally.round, combined(self.tally.data)))

    def absent(self) -> Members:
        return self.group.members_on(self.heard()) - self.entered()

    def lost_hosts(self) -> Nodes:
        return self.group.hosts(self.group.members) & self.place.lost

    def silent(self) -> Nodes:
        """The topmost nodes that have not answered. What lies behind them cannot be known."""
        heard, lost = self.heard(), self.place.lost
        return {node for node in self.group.involved - lost - heard if self.tree.parent(node, lost) in heard}

    def verdict(self, cause: str) -> Verdict:
        group = self.group
        silent = self.silent() if cause == "deadline" else frozenset()  # Only then were they given time to answer.
        behind_silent = self.tree.below(silent) & group.hosts(group.members)
        behind_lost = self.tree.below(self.lost_hosts()) & group.hosts(group.members - self.entered())
        unheard = (behind_silent | behind_lost) - self.heard() - silent - self.place.lost
        return Verdict(cause, self.absent(), frozenset(self.tally.cancelled), self.lost_hosts(), silent, unheard)

    def abort(self, cause: str) -> None:
        self.learn(replace(self.news, decided=self.tally.round, verdict=self.verdict(cause)))

    # What follows each input

    def count_own(self) -> None:
        """Moves what this node's own members did in the open round from their calls to the tally."""
        tally = self.tally
        for member, call in self.calls.items():
            if call.round >= tally.round:
                self.count_entered(member, call)
            if call.round <= tally.round:
                call.payload = b""
            call.cancelled = {round for round in call.cancelled if round > tally.round}
        tally.overflow |= size_of(tally.data) > self.group.limit

    def count_entered(self, member: int, call: Call) -> None:
        tally = self.tally
        tally.entered.add(member)
        if tally.round in call.cancelled:
            tally.cancelled.add(member)
        if call.round == tally.round and call.phase != "idle":
            tally.local.add(member)
            tally.overdue |= call.phase == "overdue"
            if call.payload:
                tally.data[member] = call.payload
        elif member not in tally.cancelled:
            # A call that ended undecided and was not cancelled has run out of time.
            tally.overdue = True

    def poll_children(self) -> None:
        if self.tally.overdue:
            self.send(self.place.children - self.tally.got, self.poll())

    def inquire(self) -> None:
        if self.tally.overdue and not self.tally.polled:
            self.tally.polled = True
            self.poll_children()
            if self.node == ROOT:
                self.emit(Inquire(self.tally.round))

    def forward(self) -> None:
        if self.is_whole() and not self.tally.sent:
            self.tally.sent = True
            self.send({self.place.parent}, self.contribution())

    def raise_alarm(self) -> None:
        """Trouble goes up at once, and again whenever more is known."""
        if self.is_alarmed() and (report := self.report()) != self.tally.reported:
            self.tally.reported = report
            self.send({self.place.parent}, report)

    def advance(self) -> None:
        while not self.ended and not self.is_final():
            self.count_own()
            if self.node != ROOT:
                self.inquire()
                self.forward()
                self.raise_alarm()
                return
            if self.lost_hosts():
                self.abort("lost")
            elif self.tally.cancelled:
                self.abort("cancel")
            elif self.tally.overflow:
                self.abort("limit")
            elif self.is_whole() and is_mismatched(self.tally.data, len(self.group.home)):
                self.abort("mismatch")
            elif self.is_whole():
                self.complete()
            elif self.tally.overdue and not self.silent() and self.absent():
                # Everyone has answered and somebody is absent: there is no more to find out.
                self.abort("deadline")
            else:
                self.inquire()
                return

    # Inputs

    def on_enter(self, member: int, payload: bytes) -> None:
        call = self.calls[member]
        call.round, call.phase, call.payload = call.round + 1, "waiting", payload
        self.tell_decided()
        if self.ended:
            self.tell_unknown(self.waiting())

    def is_in(self, member: int, round: int, *phases: str) -> bool:
        """Timers and cancels name their round, because they can come after the call has ended."""
        return self.calls[member].round == round and self.calls[member].phase in phases

    def on_deadline(self, member: int, round: int) -> None:
        if self.is_in(member, round, "waiting"):
            self.calls[member].phase = "overdue"

    def on_expire(self, member: int, round: int) -> None:
        if self.is_in(member, round, "overdue"):
            self.tell_unknown({member})

    def on_cancel(self, member: int, round: int) -> None:
        """The payload may be on its way already, so the round can still complete for the others."""
        if self.is_in(member, round, "waiting", "overdue"):
            self.calls[member].cancelled.add(round)
            self.tell_unknown({member})

    def on_conclude(self, round: int) -> None:
        if self.node == ROOT and round == self.tally.round and self.tally.overdue:
            self.abort("deadline")

    def is_under_way(self) -> bool:
        """The node has seen a round begin whose decision it has not seen."""
        if self.ended or self.is_final():
            return False
        tally = self.tally
        return bool(tally.entered or tally.got) or self.is_alarmed() or self.news.decided < tally.round - 1

    def on_tick(self) -> None:
        """All retransmission starts here."""
        if self.is_under_way():
            if self.node != ROOT:
                self.send({self.place.parent}, self.report())
            self.poll_children()

    def on_contribution(self, sender: int, message: Contribution) -> None:
        if not self.tally.overflow and sender not in self.tally.got:
            self.tally.got.add(sender)
            self.tally.data.update(message.data)

    def on_report(self, sender: int, message: Report) -> None:
        tally = self.tally
        contribution_missing = message.whole and sender not in tally.got and not tally.overflow
        tally.entered.update(message.entered)
        tally.cancelled.update(message.cancelled)
        tally.heard.update(message.heard)
        tally.overdue |= message.overdue
        tally.overflow |= message.overflow
        if contribution_missing:
            self.send({sender}, self.poll())

    def from_below(self, sender: int, message: Union[Contribution, Report]) -> None:
        if sender not in self.place.children or (self.node == ROOT and message.round > self.tally.round):
            self.emit(Refuse(sender))
            return
        if message.decided < self.news.decided:
            self.send({sender}, self.decision(message.decided))
        # A message may outlive its round. Counting it would release the next one early.
        if message.round < self.tally.round or self.is_final():
            return
        self.open(message.round)
        if isinstance(message, Contribution):
            self.on_contribution(sender, message)
        else:
            self.on_report(sender, message)

    def on_poll(self, message: Poll) -> None:
        if message.round < self.tally.round or self.is_final():
            return
        self.open(message.round)
        self.tally.overdue |= message.overdue
        self.tally.sent, self.tally.reported = False, None

    def on_decision(self, message: Decision) -> None:
        needs_data = self.news.decided < message.completed
        # News without data that this node lacks is of no use. Its next report fetches the whole.
        if message.round <= self.news.decided or (needs_data and not message.with_data):
            return
        data = message.data if needs_data else self.news.data
        self.learn(News(message.round, message.completed, data, message.verdict))

    def on_receive(self, sender: int, message: Message) -> None:
        if isinstance(message, (Contribution, Report)):
            self.from_below(sender, message)
        elif sender not in self.tree.ancestors(self.node):
            self.emit(Refuse(sender))
        elif isinstance(message, Poll):
            self.on_poll(message)
        else:
            self.on_decision(message)

    def on_adopt(self, lost: Nodes) -> None:
        """What came through a lost relay comes again. Gathered data is keyed by member, but an array must go."""
        former_parent = self.place.parent
        self.place = self.group.place(self.node, lost)
        for member in self.group.members_on(self.tree.below(self.tally.got - self.place.children)):
            if isinstance(self.tally.data.get(member), Array):
                del self.tally.data[member]
        self.tally.got.intersection_update(self.place.children)
        if self.place.parent != former_parent:
            self.tally.sent, self.tally.reported = False, None

    def on_end(self) -> None:
        self.ended = True
        self.tell_unknown(self.waiting())

    def handle(self, event: Input) -> None:
        if isinstance(event, Enter):
            self.on_enter(event.member, event.payload)
        elif self.ended:
            return
        elif isinstance(event, Receive):
            self.on_receive(event.sender, event.message)
        elif isinstance(event, Tick):
            self.on_tick()
        elif isinstance(event, Deadline):
            self.on_deadline(event.member, event.round)
        elif isinstance(event, Expire):
            self.on_expire(event.member, event.round)
        elif isinstance(event, Cancel):
            self.on_cancel(event.member, event.round)
        elif isinstance(event, Conclude):
            self.on_conclude(event.round)
        elif isinstance(event, Adopt):
            self.on_adopt(event.lost)
        else:
            self.on_end()
