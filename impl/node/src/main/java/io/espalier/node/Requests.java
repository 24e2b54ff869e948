package io.espalier.node;

import io.espalier.core.daemon.Listing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Function;

/** The messages, broadcasts and other requests of one node that await their answer, by ticket. */
final class Requests {
    /** A request that has timed out still counts, because the protocols still hold its data. */
    static final int MOST = 1 << 16;

    /**
     * One request.
     *
     * @param what names it in an error
     * @param result is given the job or group that the answer names, if it is still open
     */
    record Request<T>(String what, int bytes, NodeFuture<T> future, Function<Optional<Listing>, T> result) {
        void succeed(Optional<Listing> listing) {
            try {
                future.succeed(result.apply(listing));
            } catch (DeliveryException e) {
                future.fail(e);
            }
        }
    }

    private record Pending(Request<?> request, Future<?> timer) {}

    private final Executor callbacks;
    private final int queueLimit;
    private final Map<Long, Pending> pending = new TreeMap<>();

    /** Tickets that only wait to hear of a job, with its number. */
    private final Map<Long, Integer> awaitedJobs = new HashMap<>();

    private long lastTicket;
    private long bytes;

    Requests(Executor callbacks, int queueLimit) {
        this.callbacks = callbacks;
        this.queueLimit = queueLimit;
    }

    long nextTicket() {
        if (pending.size() >= MOST || bytes >= queueLimit) {
            throw new IllegalStateException(pending.size() + " requests of " + bytes
                    + " bytes await their answer, and the queue limit is " + queueLimit + " bytes or " + MOST
                    + " requests; wait for some before making more");
        }
        return ++lastTicket;
    }

    boolean isAnyPending() {
        return !pending.isEmpty();
    }

    void add(long ticket, Request<?> request, Future<?> timer) {
        pending.put(ticket, new Pending(request, timer));
        bytes += request.bytes();
    }

    void awaitJob(long ticket, int job) {
        awaitedJobs.put(ticket, job);
    }

    /** Answers those who wait for a job that is now known. */
    void reviewJobs(Function<Integer, Optional<Listing>> jobs) {
        new TreeMap<>(awaitedJobs)
                .forEach((ticket, job) -> jobs.apply(job).ifPresent(listing -> done(ticket, Optional.of(listing))));
    }

    void done(long ticket, Optional<Listing> listing) {
        remove(ticket).ifPresent(request -> callbacks.execute(() -> request.succeed(listing)));
    }

    void fail(long ticket, String reason, String why) {
        remove(ticket).ifPresent(request -> tell(request, reason, why));
    }

    void timeOut(long ticket, String why) {
        Pending late = pending.get(ticket);
        if (awaitedJobs.containsKey(ticket)) {
            fail(ticket, DeliveryException.TIMEOUT, why);
        } else if (late != null) {
            tell(late.request(), DeliveryException.TIMEOUT, why);
        }
    }

    void failAll(String why) {
        List.copyOf(pending.keySet()).forEach(ticket -> fail(ticket, DeliveryException.ENDED, why));
    }

    private void tell(Request<?> request, String reason, String why) {
        callbacks.execute(() -> request.future().fail(new DeliveryException(request.what(), reason, why)));
    }

    private Optional<Request<?>> remove(long ticket) {
        awaitedJobs.remove(ticket);
        Pending answered = pending.remove(ticket);
        if (answered == null) {
            return Optional.empty();
        }
        bytes -= answered.request().bytes();
        answered.timer().cancel(false);
        return Optional.of(answered.request());
    }
}
