package io.espalier.launch.probe;

import io.espalier.core.Ranks;
import io.espalier.launch.Durations;
import io.espalier.launch.probe.ProbeMessage.Joined;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The ranks of one job, all of which have joined.
 *
 * @param links by rank
 * @param hosts by rank
 */
record Roster(List<ProbeLink> links, List<String> hosts, String protocol, boolean hasFenceOptions) {
    /** Throws if the launcher does not start one whole job, of a size that can be judged. */
    static Roster await(Inbox inbox, Duration timeout) throws IOException, InterruptedException {
        Map<Integer, ProbeLink> links = new TreeMap<>();
        Map<Integer, String> hosts = new TreeMap<>();
        Optional<Joined> first = Optional.empty();
        while (first.isEmpty() || links.size() < first.get().size()) {
            News news = inbox.poll().orElse(null);
            if (news instanceof News.Stopped stopped) {
                throw new IOException(stopped.why() + ", and " + missing(first, links));
            } else if (news instanceof News.Said said && said.message() instanceof ProbeMessage.Failed failed) {
                throw new IOException("a rank failed to start: " + failed.why());
            } else if (news instanceof News.Said said && said.message() instanceof Joined rank) {
                requireFit(rank, first.orElse(rank));
                if (links.put(rank.rank(), said.link()) != null) {
                    throw new IOException("the launcher started rank " + rank.rank() + " twice");
                }
                hosts.put(rank.rank(), rank.host());
                first = Optional.of(first.orElse(rank));
            } else if (inbox.waited().compareTo(timeout) > 0) {
                throw new IOException("after " + Durations.seconds(timeout) + ", " + missing(first, links)
                        + "; see --start-timeout and --address");
            }
        }
        Joined job = first.get();
        return new Roster(
                List.copyOf(links.values()), List.copyOf(hosts.values()), job.protocol(), job.hasFenceOptions());
    }

    private static void requireFit(Joined rank, Joined first) throws IOException {
        if (rank.size() < 2 || rank.size() > ProbePlan.MOST_RANKS) {
            throw new IOException("the launcher's " + rank.protocol() + " tells of a job of size " + rank.size()
                    + ", and the probe needs 2 to " + ProbePlan.MOST_RANKS + " ranks");
        } else if (rank.rank() < 0 || rank.rank() >= rank.size() || rank.size() != first.size()) {
            throw new IOException(
                    "the launcher started rank " + rank.rank() + " of " + rank.size() + " in a job of " + first.size());
        } else if (rank.hasFenceOptions() != first.hasFenceOptions()) {
            throw new IOException("some ranks speak " + first.protocol() + " and others " + rank.protocol()
                    + "; choose one with --pmi");
        }
    }

    private static String missing(Optional<Joined> first, Map<Integer, ProbeLink> links) {
        if (first.isEmpty()) {
            return "no rank has joined";
        }
        Ranks absent = Ranks.of(IntStream.range(0, first.get().size()).filter(rank -> !links.containsKey(rank)));
        return (absent.size() == 1 ? "rank " + absent + " has" : "ranks " + absent + " have") + " not joined";
    }
}
