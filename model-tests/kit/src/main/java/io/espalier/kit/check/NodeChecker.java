package io.espalier.kit.check;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.codec.Decoder;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.EarlyMessageBuffer;
import io.espalier.core.fence.FenceEffect;
import io.espalier.core.fence.FenceMessage;
import io.espalier.core.fence.Outcome;
import io.espalier.core.flow.FlowMessage;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.membership.MembershipInput;
import io.espalier.core.node.Envelope;
import io.espalier.core.node.LinkStatus;
import io.espalier.core.node.NodeConfig;
import io.espalier.core.node.NumberedCore;
import io.espalier.core.node.NumberedProtocols;
import io.espalier.core.node.Output;
import io.espalier.core.node.Step;
import io.espalier.core.node.Timer;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.core.routing.RoutedMessage;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Reads one node's outputs, and hands each to the checker of the guarantee that it is about. */
public final class NodeChecker {
    final Address self;
    final NumberedCore core;
    final TreeChecker tree;

    private final RequestChecker requests;
    private final DetectorChecker detector;
    private final Set<Situation> reached;
    private final Predicate<Address> isLost;
    private final long graceHeartbeats;
    private int knownLosses;
    private boolean isOut;
    private long heartbeatsSinceOut;

    NodeChecker(
            NodeConfig config,
            NumberedCore core,
            LinkStatus links,
            TreeChecker tree,
            RequestChecker requests,
            Predicate<Address> isLost,
            Set<Situation> reached) {
        this.self = new Address(config.setup().family(), config.id());
        this.core = core;
        this.tree = tree;
        this.requests = requests;
        this.isLost = isLost;
        this.reached = reached;
        this.detector = new DetectorChecker(config, links);
        this.graceHeartbeats = config.graceNanos() / config.heartbeatNanos();
    }

    /** Comes before the node is given the message. */
    public void receiving(int from, Envelope envelope, boolean isCopy) {
        detector.heard(from);
        noticeIf(envelope.message() instanceof FlowMessage.Mark, Situation.MARK);
        if ((isCopy || envelope.message() instanceof FenceMessage.Contribution)
                && envelope.message() instanceof FenceMessage message) {
            core.protocols().fences().of(envelope.group()).ifPresent(fence -> {
                if (isCopy && message.round() < fence.openRound()) {
                    reached.add(Situation.STALE_DUPLICATE);
                } else if (message instanceof FenceMessage.Contribution && message.round() > fence.decided() + 1) {
                    reached.add(Situation.EARLY_CONTRIBUTION);
                }
            });
        }
    }

    /** Checks the outputs of one input. */
    public void check(List<Output> outputs) {
        boolean isHeartbeat = false;
        for (Output output : outputs) {
            if (output instanceof Step step) {
                if (isHeartbeat && step.input() instanceof MembershipInput.Suspect suspect) {
                    reached.add(detector.suspected(suspect.peer()));
                } else if (isHeartbeat && step.input() instanceof MembershipInput.Leave && self.node() != ROOT) {
                    reached.add(detector.suspected(ROOT));
                }
                checkInput(step);
                for (Effect effect : step.effects()) {
                    check(step, effect);
                }
            } else if (output instanceof Output.SetTimer set && set.timer().kind() == Timer.Kind.HEARTBEAT) {
                isHeartbeat = true;
                heartbeatsSinceOut += isOut ? 1 : 0;
                detector.beginHeartbeat();
            } else if (output instanceof Output.Confirmed || output instanceof Output.NotConfirmed) {
                requests.answered(self, (Output.Answer) output, isLost);
            }
        }
        if (isHeartbeat) {
            detector.endHeartbeat(core.protocols().membership().watched());
        }
    }

    private void checkInput(Step step) {
        Input input = step.input();
        if (step.protocol() == Step.Protocol.FENCE) {
            tree.fence(step.group()).input(input);
        } else if (input instanceof ReliableChannel.Post post) {
            posted(post.target(), post.parcel());
        } else if (input instanceof Broadcast.Publish publish
                && publish.entry().parcel().purpose() == Purpose.GROW) {
            requests.made(self, self, publish.entry().parcel());
        } else if (input instanceof ReliableChannel.Cut) {
            requests.routeCut();
        } else if (input instanceof ReliableChannel.Stall) {
            reached.add(Situation.HELD_LETTER);
        } else if (input instanceof MembershipInput.Doubt) {
            reached.add(Situation.DOUBT);
        } else if (input instanceof MembershipInput.Leave) {
            heartbeatsSinceOut = graceHeartbeats; // A node that is closed waits for nothing.
        }
    }

    private void posted(Address target, Parcel parcel) {
        requests.made(self, target, parcel);
        if (parcel.purpose() == Purpose.SEAL) {
            tree.fence(new Decoder(parcel.data().view()).number()).releaseAskedAt(self.node());
        }
    }

    private void check(Step step, Effect effect) {
        Input input = step.input();
        if (effect instanceof Effect.Send send) {
            checkSend(input, send);
        } else if (effect instanceof FenceEffect.Tell tell) {
            requirePatience(step, tell);
            tree.fence(step.group()).told(tell, input, isOut, tree.lost());
            noticeIf(
                    tell.outcome() instanceof Outcome.Completed end
                            && !end.data().arrays().isEmpty(),
                    Situation.REDUCTION);
            noticeIf(
                    tell.outcome() instanceof Outcome.Aborted end
                            && end.verdict().cause() == AbortReason.Cause.MISMATCH,
                    Situation.MISMATCH);
        } else if (effect instanceof ReliableChannel.Deliver deliver) {
            requests.arrived(deliver.source(), self, deliver.parcel());
            noticeIf(deliver.source().family() != self.family(), Situation.FOREIGN_MESSAGE);
        } else if (effect instanceof Broadcast.Deliver deliver) {
            if (self.node() == ROOT) {
                requests.accepted(self.family(), deliver.entry().parcel());
                core.protocols().groups().group(deliver.number()).ifPresent(group -> tree.opened(group));
            }
            tree.broadcasts.delivered(self.node(), deliver);
            noticeIf(deliver.entry().joins().contains(self.node()), Situation.GROWTH);
        } else if (effect instanceof Broadcast.Settle settle) {
            tree.broadcasts.settled(settle.number(), tree.lost());
        } else if (effect instanceof EarlyMessageBuffer.Pass) {
            noticeIf(input instanceof EarlyMessageBuffer.Open, Situation.HELD_MESSAGE);
        } else if (effect instanceof MembershipEffect.Adopt adopt) {
            checkLosses(adopt.lost());
        } else if (effect instanceof MembershipEffect.End) {
            isOut = true;
        }
    }

    private void checkSend(Input input, Effect.Send send) {
        if (input instanceof Input.Receive receive
                && receive.from() == send.to()
                && send.message() instanceof RoutedMessage
                && send.to() != self.node()
                && receive.message().equals(send.message())) {
            throw new Violation("Reachable", "node " + self.node() + " sent a message back to node " + send.to());
        }
        noticeIf(
                input instanceof Input.Adopt && send.message() instanceof FenceMessage.Contribution,
                Situation.REPAIR_DURING_FENCE);
    }

    /** Word that the root has closed may overtake its last decision, so a waiting call gets the grace period. */
    private void requirePatience(Step step, FenceEffect.Tell tell) {
        NumberedProtocols protocols = core.protocols();
        if (isOut
                && step.input() instanceof Input.End
                && self.node() != ROOT
                && protocols.membership().lost().contains(ROOT)
                && heartbeatsSinceOut < graceHeartbeats
                && protocols.fences().of(step.group()).isPresent()) {
            throw new Violation(
                    "NoNeedlessAbort",
                    "node " + self.node() + " gave up round " + tell.round()
                            + " when the root closed, without waiting for a last decision");
        }
    }

    private void checkLosses(Ranks lost) {
        if (!lost.minus(tree.lost()).isEmpty()) {
            throw new Violation(
                    "OneHistory",
                    "node " + self.node() + " takes " + lost + " for lost, and the root only " + tree.lost());
        }
        noticeIf(lost.size() > knownLosses + 1, Situation.TWO_LOSSES_AT_ONCE);
        knownLosses = lost.size();
    }

    private void noticeIf(boolean condition, Situation situation) {
        if (condition) {
            reached.add(situation);
        }
    }
}
