package io.espalier.kit.replay;

import io.espalier.core.Ranks;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.PausedFence;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.membership.MembershipInput;
import io.espalier.core.term.Change;
import io.espalier.core.term.Consensus;
import io.espalier.core.term.Founding;
import io.espalier.core.term.Handover;
import io.espalier.core.term.HandoverMessage;
import io.espalier.core.term.Monitor;
import io.espalier.core.term.Regrouping;
import io.espalier.kit.Term;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The {@link Subject}s of a named tree's machines. */
final class TermSubjects {
    private TermSubjects() {}

    /** One whose spec has no variable {@code layout}. */
    interface Treeless extends Subject {
        @Override
        default boolean hasLayout() {
            return false;
        }
    }

    /** {@link Consensus}. */
    record OfConsensus(int standbys) implements Treeless {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            Consensus machine = new Consensus(node, standbys);
            Term state = initial.get((long) node);
            if (state.get("term").number() >= 0) {
                var unused = machine.react(start(state));
            }
            return machine;
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "start" -> start(input);
                case "propose" -> new Consensus.Propose(change(input.get("change")));
                case "meet" -> new Consensus.Meet(number(input, "from"), number(input, "term"));
                default -> new Consensus.Trim();
            };
        }

        private static Input start(Term fields) {
            List<Change> recent = fields.get("recent").elements().stream()
                    .<Change>map(change -> change(change))
                    .sorted(Comparator.<Change>comparingInt(change -> change.term()))
                    .toList();
            return new Consensus.Start(
                    number(fields, "term"), fields.get("members").ranks(), recent);
        }

        private static Change change(Term change) {
            List<Change.Joiner> joined = change.get("joined").elements().stream()
                    .<Change.Joiner>map(
                            joiner -> new Change.Joiner(number(joiner, "id"), Messages.payload(joiner.get("card"))))
                    .toList();
            return new Change(number(change, "term"), joined, change.get("lost").ranks());
        }
    }

    /** {@link Monitor}. */
    record OfMonitor(int standbys, int haste) implements Treeless {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Monitor(node, standbys, haste);
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "begin" ->
                    new Monitor.Begin(
                            number(input, "term"), input.get("members").ranks());
                case "resumed" -> new Monitor.Resumed();
                case "applied" -> new Monitor.Applied();
                case "evict" -> new MembershipInput.Evict(number(input, "node"));
                case "leave" -> new MembershipInput.Leave();
                case "outbid" -> new Consensus.Outbid();
                default ->
                    new Monitor.Heartbeat(
                            input.get("watched").ranks(),
                            input.get("silent").ranks(),
                            input.get("silentVoters").ranks(),
                            input.get("doubts").flag(),
                            number(input, "patience"));
            };
        }
    }

    /** {@link Handover}, with one group at most. */
    record OfHandover() implements Treeless {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Handover(node);
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "pause" -> new Handover.Pause(input.get("members").ranks(), standing(input.get("own")));
                case "stand" -> new Handover.Stand(standing(input.get("own")));
                default -> new Handover.Overtaken();
            };
        }

        private static HandoverMessage.Standing standing(Term standing) {
            List<HandoverMessage.Position> fences = standing.get("fences").elements().stream()
                    .<HandoverMessage.Position>map(at -> new HandoverMessage.Position(
                            number(at, "group"), number(at, "decided"), number(at, "entered")))
                    .toList();
            return new HandoverMessage.Standing(number(standing, "delivered"), fences);
        }
    }

    /** {@link PausedFence}, with member 0. */
    record OfPausedFence() implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new PausedFence(node, Ranks.of(0));
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "lose" -> new PausedFence.Lose(input.get("nodes").ranks(), number(input, "doubted"));
                case "share" -> new PausedFence.Share(number(input, "to"), number(input, "known"));
                default -> new OfFence(0).input(input);
            };
        }

        static HandoverMessage.News news(Term news) {
            Term decision = news.get("decision");
            Term verdict = decision.get("verdict");
            Ranks none = Ranks.of();
            AbortReason.Cause cause =
                    AbortReason.Cause.valueOf(verdict.get("cause").text().toUpperCase(Locale.ROOT));
            List<Data.Entry> entries = decision.get("data").elements().stream()
                    .<Data.Entry>map(
                            entry -> new Data.Entry(number(entry, "member"), Messages.payload(entry.get("payload"))))
                    .toList();
            return new HandoverMessage.News(
                    news.get("isDoubtful").flag(),
                    new FenceMessage.Decision(
                            number(decision, "round"),
                            number(decision, "completed"),
                            new AbortReason(
                                    cause, none, none, verdict.get("lost").ranks(), none, none),
                            decision.get("withData").flag(),
                            new Data(entries, List.of())));
        }
    }

    /** {@link Regrouping}. */
    record OfRegrouping() implements Treeless {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Regrouping();
        }

        @Override
        public Input input(Term input) {
            return input.kind().equals("regroup")
                    ? new Regrouping.Call(number(input, "node"), number(input, "min"), number(input, "max"))
                    : new Regrouping.Survey(
                            input.get("survivors").ranks(),
                            input.get("last").ranks(),
                            input.get("isOpen").flag());
        }
    }

    /** {@link Founding}. */
    record OfFounding() implements Treeless {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Founding(initial.size());
        }

        @Override
        public Input input(Term input) {
            return input.kind().equals("unsure")
                    ? new Founding.Unsure(number(input, "seed"))
                    : new Founding.Unattached(
                            number(input, "seed"), input.get("isSelf").flag());
        }
    }

    private static int number(Term term, String field) {
        return term.get(field).number();
    }
}
