package io.espalier.kit.sim;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.daemon.Event;
import io.espalier.core.daemon.Setup;
import io.espalier.core.machine.Parcel.Purpose;
import io.espalier.core.machine.Payload;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.IntPredicate;

/** The messages, broadcasts and requests of a run, judged as they happen by R2, B1 and B2. */
final class PostLog {
    private static final int NOBODY = -1;

    private static final class Request {
        final int origin;
        final int target;
        final String what;
        boolean arrived;
        boolean answered;

        Request(int origin, int target, String what) {
            this.origin = origin;
            this.target = target;
            this.what = what;
        }
    }

    /** A request's ticket is its index here, and a user's data is that ticket. */
    private final List<Request> requests = new ArrayList<>();

    private final Map<Integer, Queue<Integer>> streams = new HashMap<>();
    private final List<Entry> accepted = new ArrayList<>();

    /** By node: the number of the next broadcast that it is due, or 0 if it has not been launched. */
    private final int[] due;

    /** By node: how many more users' broadcasts its protocol has delivered than its user has seen. */
    private final int[] unseen;

    PostLog(Setup setup) {
        this.due = new int[setup.maxSize()];
        this.unseen = new int[setup.maxSize()];
        Arrays.fill(due, 0, setup.size(), 1);
    }

    static Payload data(int ticket) {
        return Payload.wrap(ByteBuffer.allocate(Integer.BYTES).putInt(ticket).array());
    }

    int request(int origin, String what) {
        requests.add(new Request(origin, NOBODY, what));
        return requests.size() - 1;
    }

    int message(int origin, int target) {
        requests.add(new Request(origin, target, "message"));
        stream(origin, target).add(requests.size() - 1);
        return requests.size() - 1;
    }

    private Queue<Integer> stream(int origin, int target) {
        return streams.computeIfAbsent(origin * Script.MOST_NODES + target, unused -> new ArrayDeque<>());
    }

    void arrived(int node, Event.Arrived arrived) {
        int ticket = arrived.data().view().getInt();
        if (arrived.broadcast()) {
            if (unseen[node]-- == 0) {
                throw new Violation("OneOrder", "node " + node + " handed over " + describe(ticket) + " twice");
            }
            return;
        }
        Integer next = stream(arrived.source().rank(), node).poll();
        if (next == null || next != ticket) {
            throw new Violation(
                    "OnceInOrder",
                    "node " + node + " got " + describe(ticket)
                            + (requests.get(ticket).arrived ? " again" : " out of turn"));
        }
        requests.get(ticket).arrived = true;
    }

    void delivered(int node, Broadcast.Deliver deliver) {
        Entry entry = deliver.entry();
        if (node == ROOT) {
            accepted.add(entry);
            entry.joins().forEach(newcomer -> due[newcomer] = accepted.size());
            Request request = requests.get((int) entry.parcel().ticket());
            if (request.arrived && entry.parcel().purpose() != Purpose.RELEASE) {
                throw new Violation(
                        "AllOrLost",
                        "the root accepted " + describe((int) entry.parcel().ticket()) + " twice");
            }
            request.arrived = true;
        }
        if (deliver.number() != due[node]
                || due[node] > accepted.size()
                || !accepted.get(due[node] - 1).equals(entry)) {
            throw new Violation(
                    "OneOrder",
                    "node " + node + " delivered broadcast " + deliver.number()
                            + (due[node] == 0 ? " before its launch" : " when it was due number " + due[node]));
        }
        due[node]++;
        unseen[node] += entry.parcel().purpose() == Purpose.BROADCAST ? 1 : 0;
    }

    void settled(long number, Ranks lost) {
        for (int node = 0; node < due.length; node++) {
            if (due[node] != 0 && due[node] <= number && !lost.contains(node)) {
                throw new Violation(
                        "AllOrLost",
                        "the root took broadcast " + number + " for settled before node " + node + " had it");
            }
        }
    }

    void answered(long ticket, boolean done, Ranks lost) {
        Request request = requests.get((int) ticket);
        boolean untrue = request.target != NOBODY && !(done ? request.arrived : lost.contains(request.target));
        if (request.answered || untrue) {
            throw new Violation(
                    "OnceInOrder",
                    describe((int) ticket) + " was reported " + (done ? "done" : "failed")
                            + (untrue ? ", which is not so" : " after an earlier answer"));
        }
        request.answered = true;
    }

    /** Returns something that the survivors are still owed. */
    Optional<Violation> owed(IntPredicate survives) {
        for (int node = 0; node < due.length; node++) {
            if (survives.test(node) && due[node] != 0 && (due[node] <= accepted.size() || unseen[node] > 0)) {
                return Optional.of(Violation.stuck(
                        "AllOrLost", "node " + node + " never delivers broadcast " + (due[node] - unseen[node])));
            }
        }
        for (int ticket = 0; ticket < requests.size(); ticket++) {
            Request request = requests.get(ticket);
            if (!request.answered && survives.test(request.origin)) {
                return Optional.of(Violation.stuck(
                        request.target == NOBODY ? "AllOrLost" : "OnceInOrder",
                        describe(ticket) + " is never answered"));
            }
        }
        return Optional.empty();
    }

    private String describe(int ticket) {
        Request request = requests.get(ticket);
        return "node " + request.origin + "'s " + request.what + " (request " + ticket + ")";
    }
}
