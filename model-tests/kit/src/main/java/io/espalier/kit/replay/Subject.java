package io.espalier.kit.replay;

import static io.espalier.kit.replay.Messages.address;
import static io.espalier.kit.replay.Messages.entry;
import static io.espalier.kit.replay.Messages.parcel;
import static io.espalier.kit.replay.Messages.payload;
import static io.espalier.kit.replay.Messages.rounds;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.fence.EarlyMessageBuffer;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.GroupMembers;
import io.espalier.core.fence.Outcome;
import io.espalier.core.fence.TreeFence;
import io.espalier.core.flow.RepeatFilter;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.membership.Admission;
import io.espalier.core.membership.Closing;
import io.espalier.core.membership.FailureDetector;
import io.espalier.core.membership.Identity;
import io.espalier.core.membership.Membership;
import io.espalier.core.membership.MembershipInput;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.core.routing.Routing;
import io.espalier.kit.Model;
import io.espalier.kit.Term;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The Java side of a replay: how to make a protocol's machines, and its own inputs. */
public interface Subject {
    /** {@code initial} is the spec's variable {@code node} in the initial state. */
    Machine create(int node, Layout layout, Term initial);

    Input input(Term input);

    /** Returns whether its spec has a tree. If not, {@link #create} is given that of one node. */
    default boolean hasLayout() {
        return true;
    }

    /** Asks the machine the one question that its spec defines beside {@code React}. */
    default Object answer(Machine machine, int question) {
        throw new IllegalArgumentException("this protocol has no question");
    }

    static Subject of(Model model) {
        return switch (model.module()) {
            case "FenceReplay", "RecallReplay" -> new OfFence(number(model, "Limit"));
            case "MembershipReplay", "MembershipSolo" -> new OfMembership();
            case "CourierReplay", "CourierSolo" ->
                new OfCourier(model.constant("Direct"), number(model, "Window"), number(model, "WindowBytes"));
            case "BroadcastReplay", "BroadcastSolo" ->
                new OfBroadcast(number(model, "Window"), number(model, "WindowBytes"));
            case "GateReplay" -> new OfGate(number(model, "HoldLimit"));
            case "ControlReplay" ->
                new ControlSubject(model.constant("StartsDirect").equals("TRUE"), number(model, "GroupLimit"));
            case "AdmissionSolo" -> new OfAdmission();
            case "DetectorSolo" -> new OfDetector(number(model, "LossLimit"), number(model, "JoinLimit"));
            case "ClosingSolo" -> new OfClosing();
            case "ConsensusReplay" -> new TermSubjects.OfConsensus(number(model, "Standbys"));
            case "MonitorSolo" -> new TermSubjects.OfMonitor(number(model, "Standbys"), number(model, "Haste"));
            case "HandoverReplay" -> new TermSubjects.OfHandover();
            case "PausedFenceSolo" -> new TermSubjects.OfPausedFence();
            case "RegroupSolo" -> new TermSubjects.OfRegrouping();
            case "FoundingSolo" -> new TermSubjects.OfFounding();
            case "Jobs", "SupervisorSolo" -> new SupervisorSubject(number(model, "Turns"));
            case "RepeatSolo" -> new OfRepeat();
            default -> throw new IllegalArgumentException(model.name() + " is no model to replay");
        };
    }

    private static int number(Model model, String constant) {
        return Integer.parseInt(model.constant(constant));
    }

    /** {@link TreeFence}. */
    record OfFence(int limit) implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new TreeFence(node, layout, roster(layout.tree(), initial), limit);
        }

        private static GroupMembers roster(Tree tree, Term initial) {
            Map<Integer, Integer> homes = new TreeMap<>();
            for (int node = 0; node < tree.size(); node++) {
                Map<?, ?> calls =
                        (Map<?, ?>) initial.get((long) node).get("calls").value();
                for (Object member : calls.keySet()) {
                    homes.put(Integer.valueOf(String.valueOf(member)), node);
                }
            }
            boolean onePerNode =
                    homes.entrySet().stream().allMatch(home -> home.getKey().equals(home.getValue()));
            return onePerNode
                    ? GroupMembers.onePerNode(homes.size())
                    : GroupMembers.of(
                            tree, homes.values().stream().mapToInt(node -> node).toArray());
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "enter" -> new FenceInput.Enter(member(input), payload(input.get("payload")));
                case "deadline" -> new FenceInput.Deadline(member(input), round(input));
                case "expire" -> new FenceInput.Expire(member(input), round(input));
                case "cancel" -> new FenceInput.Cancel(member(input), round(input));
                case "conclude" -> new FenceInput.Conclude(round(input));
                default -> throw new IllegalArgumentException("no such input: " + input);
            };
        }

        @Override
        public Object answer(Machine machine, int round) {
            Optional<Outcome> outcome = ((TreeFence) machine).recall(round);
            return outcome.isPresent() ? outcome.get() : Map.of("kind", "pending");
        }

        private static int member(Term input) {
            return input.get("member").number();
        }

        private static int round(Term input) {
            return input.get("round").number();
        }
    }

    /** {@link Membership}. */
    record OfMembership() implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Membership(node, initial.get((long) node).get("size").number(), layout);
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "suspect" -> new MembershipInput.Suspect(input.get("peer").number());
                case "grow" -> new MembershipInput.Grow(input.get("size").number());
                case "doubt" -> new MembershipInput.Doubt();
                case "evict" -> new MembershipInput.Evict(input.get("node").number());
                case "postpone" ->
                    new MembershipInput.Postpone(
                            input.get("from").number(), input.get("nodes").ranks());
                case "leave" -> new MembershipInput.Leave();
                default -> throw new IllegalArgumentException("no such input: " + input);
            };
        }
    }

    /** {@link ReliableChannel}, with the spec's constant {@code Direct} as text. */
    record OfCourier(String direct, int window, int windowBytes) implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            Term state = initial.get((long) node);
            Routing routing = Routing.TREE
                    .with(Routing.Option.DIRECT_TO_HEAD, direct.contains("head"))
                    .withConnectionLimit(direct.contains("daemons") ? Integer.MAX_VALUE : 0);
            return new ReliableChannel(
                    address(state.get("self")), state.get("routes").ranks(), layout, routing, window, windowBytes);
        }

        @Override
        public Input input(Term input) {
            return switch (input.kind()) {
                case "post" -> new ReliableChannel.Post(address(input.get("target")), parcel(input.get("parcel")));
                case "stall" -> new ReliableChannel.Stall(address(input.get("source")));
                case "cut" -> new ReliableChannel.Cut(input.get("family").number());
                default -> throw new IllegalArgumentException("no such input: " + input);
            };
        }
    }

    /** {@link Broadcast}. */
    record OfBroadcast(int window, int windowBytes) implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            Term state = initial.get((long) node);
            return new Broadcast(
                    node,
                    state.get("size").number(),
                    layout,
                    state.get("direct").flag(),
                    window,
                    windowBytes);
        }

        @Override
        public Input input(Term input) {
            if (input.kind().equals("hurry")) {
                return new Broadcast.UseDirect();
            } else if (input.kind().equals("stall")) {
                return new Broadcast.Stall(input.get("from").number());
            }
            return new Broadcast.Publish(entry(input.get("entry")));
        }
    }

    /** {@link EarlyMessageBuffer}, which looks neither into messages nor into rosters. */
    record OfGate(int holdLimit) implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new EarlyMessageBuffer(holdLimit);
        }

        @Override
        public Input input(Term input) {
            int group = input.get("group").number();
            return switch (input.kind()) {
                case "arrive" ->
                    new EarlyMessageBuffer.Arrive(
                            input.get("from").number(),
                            group,
                            new FenceMessage.Poll(1, false),
                            input.get("bytes").number());
                case "open" -> new EarlyMessageBuffer.Open(group, GroupMembers.onePerNode(0));
                case "release" -> new EarlyMessageBuffer.Release(group);
                default -> throw new IllegalArgumentException("no such input: " + input);
            };
        }
    }

    /** {@link Admission}. */
    record OfAdmission() implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Admission(node, initial.get((long) node).get("life").number());
        }

        @Override
        public Input input(Term input) {
            int from = input.get("from").number();
            if (input.kind().equals("refused")) {
                return new Admission.Refused(from);
            }
            Term theirs = input.get("identity");
            Identity identity =
                    new Identity(theirs.get("life").number(), theirs.get("tree").number());
            return new Admission.Intro(from, identity, input.get("isAnswer").flag());
        }

        @Override
        public Object answer(Machine machine, int peer) {
            return ((Admission) machine).identity(peer);
        }
    }

    /** {@link FailureDetector}. */
    record OfDetector(int lossLimit, int joinLimit) implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            int[] neighbours = initial.get((long) node).get("peers").arguments();
            return new FailureDetector(node, Ranks.of(neighbours), lossLimit, joinLimit);
        }

        @Override
        public Input input(Term input) {
            return input.kind().equals("heard")
                    ? new FailureDetector.Heard(input.get("peer").number())
                    : new FailureDetector.Count(
                            input.get("watched").ranks(),
                            input.get("exited").ranks(),
                            input.get("late").ranks());
        }
    }

    /** {@link Closing}. */
    record OfClosing() implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new Closing(node);
        }

        @Override
        public Input input(Term input) {
            return input.kind().equals("close")
                    ? new Closing.Close(rounds(input.get("rounds")))
                    : new Closing.Review(
                            input.get("children").ranks(), input.get("waits").flag());
        }
    }

    /** {@link RepeatFilter}. */
    record OfRepeat() implements Subject {
        @Override
        public Machine create(int node, Layout layout, Term initial) {
            return new RepeatFilter();
        }

        @Override
        public Input input(Term input) {
            return new RepeatFilter.Offer(
                    input.get("to").number(), input.get("round").number());
        }
    }
}
