package io.espalier.core.node;

import io.espalier.core.fence.LocalFence;
import io.espalier.core.fence.Outcome;
import io.espalier.core.node.Output.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The requests that the protocols have yet to settle, by ticket. Each is answered once, by its timeout at the latest. */
final class RequestTable {
    static final int MOST = 1 << 16;

    private static final class Pending {
        final int bytes;
        final boolean isRegroup;

        /** It still counts against the limits, because the protocols still hold its data. */
        boolean timedOut;

        Pending(Request request) {
            this.bytes = request.data().size();
            this.isRegroup = request instanceof Request.Regroup;
        }
    }

    private final List<Output> outputs;
    private final int queueLimit;
    private final Map<Long, Pending> pending = new TreeMap<>();

    /** The tickets that only wait to hear of a job, with its number. */
    private final Map<Long, Integer> awaitedJobs = new TreeMap<>();

    /** The tickets that only wait for a round's outcome. */
    private final Map<Long, Request.Recall> recalls = new TreeMap<>();

    private long bytes;

    RequestTable(List<Output> outputs, int queueLimit) {
        this.outputs = outputs;
        this.queueLimit = queueLimit;
    }

    void requireRoom() {
        if (pending.size() >= MOST || bytes >= queueLimit) {
            throw new IllegalStateException(pending.size() + " requests of " + bytes
                    + " bytes await their answer, and the queue limit is " + queueLimit + " bytes or " + MOST
                    + " requests; wait for some before making more");
        }
    }

    boolean isEmpty() {
        return pending.isEmpty();
    }

    int size() {
        return pending.size();
    }

    long bytes() {
        return bytes;
    }

    void add(long ticket, Request request, long timeoutNanos) {
        pending.put(ticket, new Pending(request));
        bytes += request.data().size();
        outputs.add(new Output.SetTimer(Timer.request(ticket), timeoutNanos));
        if (request instanceof Request.AwaitJob awaited) {
            awaitedJobs.put(ticket, awaited.job());
        } else if (request instanceof Request.Recall recall) {
            recalls.put(ticket, recall);
        }
    }

    /** Answers those who wait for an outcome that is now known, or never will be. {@code ending} is why the node has ended. */
    void reviewRecalls(Fences fences, String ending) {
        if (recalls.isEmpty()) {
            return;
        }
        new TreeMap<>(recalls).forEach((ticket, recall) -> {
            LocalFence fence = fences.of(recall.group()).orElse(null);
            if (fence == null) {
                settle(new Output.Recalled(ticket, new Outcome.Unknown(), "the group was released"));
            } else {
                String why = fence.isDoubted(recall.round())
                        ? Explanations.DOUBTED
                        : fence.decided() > recall.round() ? "a later round has completed" : ending;
                fence.recall(recall.round()).ifPresent(outcome -> settle(new Output.Recalled(ticket, outcome, why)));
            }
        });
    }

    /** Answers those who wait for a job that is now known. */
    void reviewJobs(GroupTable groups) {
        new TreeMap<>(awaitedJobs)
                .forEach((ticket, job) -> groups.findJob(job).ifPresent(group -> confirm(ticket, Optional.of(group))));
    }

    void confirm(long ticket, Optional<GroupInfo> group) {
        settle(new Output.Confirmed(ticket, group));
    }

    void fail(long ticket, Reason reason, String why) {
        settle(new Output.NotConfirmed(ticket, reason, why));
    }

    void failAll(String why) {
        List.copyOf(pending.keySet()).forEach(ticket -> fail(ticket, Reason.ENDED, why));
    }

    void timeOut(long ticket, Explanations words) {
        Pending late = pending.get(ticket);
        String why = words.whyUnanswered(late != null && late.isRegroup);
        if (awaitedJobs.containsKey(ticket) || recalls.containsKey(ticket)) {
            fail(ticket, Reason.TIMEOUT, why);
        } else if (late != null && !late.timedOut) {
            late.timedOut = true;
            outputs.add(new Output.NotConfirmed(ticket, Reason.TIMEOUT, why));
        }
    }

    private void settle(Output.Answer answer) {
        awaitedJobs.remove(answer.ticket());
        recalls.remove(answer.ticket());
        Pending settled = pending.remove(answer.ticket());
        if (settled == null) {
            return;
        }
        bytes -= settled.bytes;
        if (!settled.timedOut) {
            outputs.add(answer);
        }
    }
}
