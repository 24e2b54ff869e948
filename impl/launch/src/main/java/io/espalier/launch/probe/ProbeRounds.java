package io.espalier.launch.probe;

import io.espalier.core.Ranks;
import io.espalier.launch.Durations;
import io.espalier.launch.probe.ProbePlan.Fence;
import io.espalier.launch.probe.ProbePlan.Kind;
import io.espalier.launch.probe.Recording.Event;
import io.espalier.launch.probe.Recording.EventType;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Takes the ranks through the plan, each at its own pace, and records what they say.
 *
 * <p>An enter is stamped before the rank is told to call, and an outcome after the rank has told of it. So every call
 * lies within its two stamps, all from one clock, and no delay anywhere can make a correct fence look wrong.
 */
final class ProbeRounds {
    /** A launcher may count whole seconds, and so time out up to a second early. */
    private static final Duration EARLIEST_TIMEOUT = Duration.ofSeconds(ProbePlan.ABSENT_TIMEOUT_SECONDS - 1);

    private enum Phase {
        IDLE,
        PUTTING,
        IN_FENCE,
        GETTING
    }

    private static final class Rank {
        final int number;
        final ProbeLink link;

        /** The first is the one that it is in, unless it is idle. */
        final Deque<Fence> fences = new ArrayDeque<>();

        Phase phase = Phase.IDLE;

        /** The index of its last event. */
        int last;

        Rank(int number, ProbeLink link) {
            this.number = number;
            this.link = link;
        }
    }

    private static final class Progress {
        int called;
        long lastCallNanos;
    }

    private final Inbox inbox;
    private final Roster roster;
    private final ProbePlan plan;
    private final ProbeSettings settings;
    private final long origin = System.nanoTime();
    private final List<Rank> ranks = new ArrayList<>();
    private final Map<ProbeLink, Rank> byLink = new HashMap<>();
    private final Map<Integer, Progress> byFence = new HashMap<>();
    private final List<Event> events = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final Set<Integer> unanswered = new HashSet<>();
    private int lastBegun;
    private boolean hasFailedCall;
    private boolean pinged;
    private Duration silentSince;

    ProbeRounds(Inbox inbox, Roster roster, ProbePlan plan, ProbeSettings settings) {
        this.inbox = inbox;
        this.roster = roster;
        this.plan = plan;
        this.settings = settings;
        this.silentSince = inbox.waited();
        for (ProbeLink link : roster.links()) {
            Rank rank = new Rank(ranks.size(), link);
            for (Fence fence : plan.fences()) {
                if (fence.members().contains(rank.number) && !fence.isAbsent(rank.number)) {
                    rank.fences.add(fence);
                }
            }
            ranks.add(rank);
            byLink.put(link, rank);
        }
    }

    Recording run() throws InterruptedException {
        Optional<String> problem = Optional.empty();
        try {
            while (!isFinished() && !isStuck()) {
                for (Rank rank : ranks) {
                    if (isDue(rank)) {
                        enter(rank, rank.fences.getFirst());
                    }
                }
                Optional<News> news = inbox.poll();
                if (news.isPresent()) {
                    take(news.get());
                }
            }
        } catch (IOException e) {
            problem = Optional.of(String.valueOf(e.getMessage()));
        }
        endOpenCalls(problem.isEmpty());
        int hosts = new HashSet<>(roster.hosts()).size();
        return new Recording(ranks.size(), hosts, roster.protocol(), plan, events, notes, problem);
    }

    /** Returns whether every rank has ended its last call. */
    boolean isFinished() {
        for (Rank rank : ranks) {
            if (hasWork(rank)) {
                return false;
            }
        }
        return true;
    }

    /** PMI does not say what follows a failed fence, so no new ones are begun after that. */
    private boolean hasWork(Rank rank) {
        return !rank.fences.isEmpty()
                && (!hasFailedCall || rank.fences.getFirst().id() <= lastBegun);
    }

    private boolean isDue(Rank rank) {
        if (rank.phase != Phase.IDLE || !hasWork(rank)) {
            return false;
        }
        Fence fence = rank.fences.getFirst();
        if (fence.straggler() != rank.number) {
            return true;
        }
        Progress progress = progress(fence);
        // Word of an early exit that has arrived already must get its stamp first.
        return progress.called == fence.members().size() - 1
                && inbox.isEmpty()
                && now() - progress.lastCallNanos >= settings.delay().toNanos();
    }

    private void enter(Rank rank, Fence fence) throws IOException {
        List<String> data = fence.bytes() == 0
                ? List.of()
                : List.of(Payloads.summary(Payloads.of(fence.id(), rank.number, fence.bytes())));
        record(rank, EventType.ENTER, data);
        lastBegun = Math.max(lastBegun, fence.id());
        advance(rank, Phase.PUTTING);
        int timeout = fence.kind() == Kind.ABSENT ? ProbePlan.ABSENT_TIMEOUT_SECONDS : 0;
        send(rank, new ProbeMessage.Enter(fence.id(), fence.members(), fence.bytes(), timeout));
    }

    private void take(News news) throws IOException {
        if (news instanceof News.Stopped stopped) {
            throw new IOException(stopped.why() + " before the last round");
        } else if (news instanceof News.Said said) {
            Rank rank = byLink.get(said.link());
            if (rank == null) {
                throw new IOException("the launcher started more ranks than the " + ranks.size() + " that it told of");
            }
            take(rank, said.message());
        }
    }

    private void take(Rank rank, ProbeMessage message) throws IOException {
        if (message instanceof ProbeMessage.Ping) {
            // A rank that has only just been resumed gets the second half of the time anew.
            if (unanswered.remove(rank.number) && pinged) {
                silentSince = inbox.waited();
            }
        } else if (message instanceof ProbeMessage.Calling && rank.phase == Phase.PUTTING) {
            Progress progress = progress(rank.fences.getFirst());
            progress.called++;
            progress.lastCallNanos = now();
            advance(rank, Phase.IN_FENCE);
        } else if (message instanceof ProbeMessage.Returned returned && rank.phase == Phase.IN_FENCE) {
            end(rank, rank.fences.getFirst(), returned);
        } else if (message instanceof ProbeMessage.Fetched fetched && rank.phase == Phase.GETTING) {
            Event exit = events.get(rank.last);
            events.set(rank.last, new Event(rank.number, exit.type(), exit.fence(), exit.nanos(), fetched.data()));
            advance(rank, Phase.IDLE);
        } else {
            throw new IOException("rank " + rank.number + " failed: "
                    + (message instanceof ProbeMessage.Failed failed ? failed.why() : "it spoke out of turn"));
        }
    }

    private void end(Rank rank, Fence fence, ProbeMessage.Returned returned) {
        recordTimeout(rank);
        if (!returned.failed()) {
            record(rank, EventType.COMPLETED, List.of());
            advance(rank, fence.bytes() > 0 ? Phase.GETTING : Phase.IDLE);
            return;
        }
        if (!hasFailedCall) {
            notes.add("The launcher ended " + name(fence) + " at rank " + rank.number + " with " + returned.error()
                    + ".");
        }
        hasFailedCall = true;
        // An error does not promise that the round completes nowhere, but a round that lacks a member cannot.
        record(rank, fence.kind() == Kind.ABSENT ? EventType.ABORTED : EventType.UNKNOWN, List.of());
        advance(rank, Phase.IDLE);
    }

    private void recordTimeout(Rank rank) {
        Event enter = events.get(rank.last);
        if (enter.fence().kind() == Kind.ABSENT && now() - enter.nanos() >= EARLIEST_TIMEOUT.toNanos()) {
            record(rank, EventType.TIMEOUT, List.of());
        }
    }

    /**
     * Returns whether some fence should have returned long ago, and throws if the silence has another cause. Halfway,
     * the ranks are asked for a sign of life, so that one that is suspended is not held against the launcher.
     */
    private boolean isStuck() throws IOException {
        Duration half = settings.timeout().dividedBy(2);
        Duration silence = inbox.waited().minus(silentSince);
        if (!pinged && silence.compareTo(half.plus(expectedSilence())) > 0) {
            pinged = true;
            silentSince = inbox.waited();
            for (Rank rank : ranks) {
                unanswered.add(rank.number);
                send(rank, new ProbeMessage.Ping());
            }
            return false;
        } else if (!pinged || silence.compareTo(half) <= 0) {
            return false;
        } else if (!unanswered.isEmpty()) {
            throw new IOException(names(unanswered) + " stopped answering the probe; see --timeout");
        }
        Set<Integer> busy = new HashSet<>();
        for (Rank rank : ranks) {
            if (isOwedAnOutcome(rank)) {
                return true;
            } else if (rank.phase == Phase.PUTTING || rank.phase == Phase.GETTING) {
                busy.add(rank.number);
            }
        }
        throw new IOException("the launcher did not answer a put or a get of " + names(busy) + " within "
                + Durations.seconds(settings.timeout()) + "; see --timeout");
    }

    private Duration expectedSilence() {
        return plan.fences().get(lastBegun).kind() == Kind.ABSENT
                ? Duration.ofSeconds(ProbePlan.ABSENT_TIMEOUT_SECONDS)
                : settings.delay();
    }

    private boolean isOwedAnOutcome(Rank rank) {
        return rank.phase == Phase.IN_FENCE
                && progress(rank.fences.getFirst()).called
                        == rank.fences.getFirst().callers();
    }

    /** A call is left without an outcome only if the launcher owes one. The others end with their ranks. */
    private void endOpenCalls(boolean mayBeOwed) {
        Map<Fence, Set<Integer>> owed = new LinkedHashMap<>();
        for (Rank rank : ranks) {
            if (mayBeOwed && isOwedAnOutcome(rank)) {
                recordTimeout(rank);
                owed.computeIfAbsent(rank.fences.getFirst(), unused -> new HashSet<>())
                        .add(rank.number);
            } else if (rank.phase == Phase.PUTTING || rank.phase == Phase.IN_FENCE) {
                record(rank, EventType.CRASH, List.of());
            }
        }
        for (Map.Entry<Fence, Set<Integer>> hung : owed.entrySet()) {
            String since = hung.getKey().kind() == Kind.ABSENT ? "its timeout" : "the last member's call";
            notes.add("The launcher had not ended " + name(hung.getKey()) + " at " + names(hung.getValue()) + ", "
                    + Durations.seconds(settings.timeout()) + " after " + since + ".");
        }
    }

    private void advance(Rank rank, Phase phase) {
        rank.phase = phase;
        if (phase == Phase.IDLE) {
            rank.fences.removeFirst();
        }
        silentSince = inbox.waited();
        pinged = false;
    }

    private void record(Rank rank, EventType type, List<String> data) {
        rank.last = events.size();
        events.add(new Event(rank.number, type, rank.fences.getFirst(), now(), data));
    }

    private static void send(Rank rank, ProbeMessage message) throws IOException {
        try {
            rank.link.send(message);
        } catch (IOException e) {
            throw new IOException("rank " + rank.number + " failed: it has ended (" + e.getMessage() + ")", e);
        }
    }

    private Progress progress(Fence fence) {
        return byFence.computeIfAbsent(fence.id(), unused -> new Progress());
    }

    private long now() {
        return System.nanoTime() - origin;
    }

    private static String name(Fence fence) {
        return "round " + fence.round() + " of group '" + fence.group() + "'";
    }

    private static String names(Set<Integer> ranks) {
        return (ranks.size() == 1 ? "rank " : "ranks ")
                + Ranks.of(ranks.stream().mapToInt(rank -> rank));
    }
}
