package io.espalier.kit.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Ranks;
import io.espalier.core.Tree;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.fence.FenceInput;
import io.espalier.core.fence.Outcome;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Parcel;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import io.espalier.core.machine.Terms;
import io.espalier.core.node.GroupInfo;
import io.espalier.core.node.NumberedProtocols;
import io.espalier.core.node.Output;
import io.espalier.core.node.ProtocolEvent;
import io.espalier.core.node.Protocols;
import io.espalier.core.node.Step;
import io.espalier.core.routing.ReliableChannel;
import io.espalier.kit.sim.Observer;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.SimulatedNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** Tells a run as its programs see it: their calls, messages and outcomes, without the protocols' own messages. */
final class UserEvents {
    private static final int SHOWN_BYTES = 32;

    private final Observer observer;

    /** The messages that each node has taken, and has yet to hand over. */
    private final Map<Integer, List<Parcel>> taken = new HashMap<>();

    /** For each callback that the latest outputs will queue, what to tell when it runs. */
    private final Queue<Runnable> forCallbacks = new ArrayDeque<>();

    /** The same, for the callbacks that are queued. */
    private final Map<Runnable, Runnable> untold = new HashMap<>();

    UserEvents(Observer observer) {
        this.observer = observer;
    }

    void tell(SimulatedNode node, List<Output> outputs) {
        forCallbacks.clear();
        for (Output output : outputs) {
            if (output instanceof Step step) {
                tell(node, step);
            } else if (output instanceof ProtocolEvent.Arrived arrived) {
                long number = takeNumber(node, arrived);
                String cause = "gets " + labelOf(arrived.data(), arrived.tag()) + " from "
                        + arrived.source().rank();
                forCallbacks.add(() -> observer.exchange(node.index, cause, number, List.of(), List.of()));
            } else if (output instanceof Output.CallEnded ended) {
                String round = " round " + ended.call().round() + " of "
                        + nameOf(node, ended.call().group());
                forCallbacks.add(() -> say(node, verbOf(ended.outcome()) + round));
            } else if (output instanceof Output.NotConfirmed failure) {
                forCallbacks.add(() -> say(node, "is told that a request failed: " + failure.why()));
            } else if (output instanceof Output.Confirmed confirmed
                    && confirmed.group().map(group -> group.view()).isPresent()) {
                GroupInfo.View view =
                        confirmed.group().map(group -> group.view()).orElseThrow();
                forCallbacks.add(() -> say(node, "gets view " + view.number() + " of " + view.names()));
            } else if (output instanceof Output.Answer) {
                forCallbacks.add(() -> {});
            } else if (output instanceof Output.Lost lost) {
                if (node.index == Tree.ROOT && node.protocols() instanceof NumberedProtocols) {
                    observer.lose(node.membership().lost());
                }
                say(
                        node,
                        "hears of the loss of " + (node.protocols() instanceof NumberedProtocols ? "" : "id ")
                                + lost.nodes());
            }
        }
    }

    /** A program sees a message or an outcome only when its callback runs, so that is when the story tells it. */
    Runnable narrated(Runnable callback) {
        Runnable telling = forCallbacks.poll();
        if (telling != null) {
            untold.put(callback, telling);
        }
        return narratedEarly(callback);
    }

    /** A completion that overtakes is queued a second time, and is told by whichever runs first. */
    Runnable narratedEarly(Runnable callback) {
        return () -> {
            Runnable telling = untold.remove(callback);
            if (telling != null) {
                telling.run();
            }
            callback.run();
        };
    }

    private void tell(SimulatedNode node, Step step) {
        if (step.input() instanceof FenceInput.Enter enter) {
            long round = node.protocols()
                    .fences()
                    .of(step.group())
                    .map(fence -> fence.roundOf(enter.member()))
                    .orElse(0L);
            say(node, "enters round " + round + " of " + nameOf(node, step.group()) + brought(enter.payload()));
        } else if (step.input() instanceof ReliableChannel.Post post) {
            tellSending(node, post.parcel(), post.target().node());
        }
        for (Effect effect : step.effects()) {
            if (effect instanceof ReliableChannel.Deliver deliver
                    && deliver.parcel().purpose() == Purpose.MESSAGE) {
                takenBy(node).add(deliver.parcel());
            } else if (effect instanceof Broadcast.Deliver deliver
                    && deliver.entry().parcel().purpose() == Purpose.BROADCAST) {
                takenBy(node).add(deliver.entry().parcel());
            }
        }
    }

    private void tellSending(SimulatedNode node, Parcel parcel, int target) {
        boolean toAll = parcel.purpose() == Purpose.BROADCAST;
        if (toAll || parcel.purpose() == Purpose.MESSAGE) {
            Ranks targets = toAll ? Ranks.range(0, node.protocols().groups().size()) : Ranks.of(target);
            List<Observer.Sent> sent = targets
                    .minus(
                            node.protocols() instanceof NumberedProtocols
                                    ? Ranks.of()
                                    : node.protocols().lost())
                    .stream()
                    .map(id -> node.indexOf(id))
                    .filter(index -> index >= 0)
                    .<Observer.Sent>mapToObj(
                            to -> new Observer.Sent(numberOf(parcel, to), to, labelOf(parcel.data(), parcel.tag())))
                    .toList();
            observer.exchange(node.index, toAll ? "calls broadcast" : "calls send", 0, List.of(), sent);
        }
    }

    private List<Parcel> takenBy(SimulatedNode node) {
        return taken.computeIfAbsent(node.index, unused -> new ArrayList<>());
    }

    /** A broadcast to a job is handed over once for each process, and its arrow goes to the first. */
    private long takeNumber(SimulatedNode node, ProtocolEvent.Arrived arrived) {
        List<Parcel> parcels = takenBy(node);
        for (int index = 0; index < parcels.size(); index++) {
            Parcel parcel = parcels.get(index);
            if (parcel.origin() == arrived.source().rank()
                    && parcel.tag() == arrived.tag()
                    && parcel.data().equals(arrived.data())) {
                return numberOf(parcels.remove(index), node.index);
            }
        }
        return 0;
    }

    private void say(SimulatedNode node, String what) {
        observer.say(node.index, "node " + node.index + " " + what);
    }

    private static long numberOf(Parcel parcel, int target) {
        return (parcel.ticket() * Script.MOST_NODES + parcel.origin()) * Script.MOST_NODES + target;
    }

    private static String labelOf(Payload data, int tag) {
        return show(data) + " (tag " + tag + ")";
    }

    private static String nameOf(SimulatedNode node, long group) {
        return group == Protocols.WORLD
                ? "'world'"
                : node.protocols()
                        .groups()
                        .group(group)
                        .map(info -> "'" + info.name() + "'")
                        .orElse("a released group");
    }

    private static String verbOf(Outcome outcome) {
        return outcome instanceof Outcome.Aborted aborted
                ? "is told of the abort (" + Terms.of(aborted.verdict().cause()) + ") of"
                : outcome instanceof Outcome.Completed ? "completes" : "gets no outcome of";
    }

    private static String brought(Payload payload) {
        if (payload.operation() != null) {
            return " for a " + payload.id() + " of length " + payload.size() / Long.BYTES;
        }
        return payload.size() == 0 ? "" : " with " + show(payload);
    }

    /** Text is shown as such, and any other bytes in hexadecimal. */
    private static String show(Payload payload) {
        byte[] start = new byte[Math.min(SHOWN_BYTES, payload.size())];
        payload.view().get(start);
        String text = new String(start, UTF_8);
        return (text.matches("[^\\p{Cc}\\uFFFD]*")
                        ? "'" + text + "'"
                        : "0x" + HexFormat.of().formatHex(start))
                + (payload.size() > start.length ? "... (" + payload.size() + " bytes)" : "");
    }
}
