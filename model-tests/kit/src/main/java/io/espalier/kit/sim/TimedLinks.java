package io.espalier.kit.sim;

import io.espalier.kit.BadInputException;

/**
 * Says when messages arrive, by the LogGP model. A node sends or takes in one message at a time, and the network between
 * the nodes has room for all. Times are in microseconds.
 */
public final class TimedLinks {
    /**
     * What a message costs.
     *
     * @param latency its time on the way, which occupies no node
     * @param overhead its time at each of its two ends, whatever its size
     * @param bandwidth bytes a microsecond, which is MB/s, into or out of one node
     */
    public record Costs(double latency, double overhead, double bandwidth) {
        private static final double MOST = 1e9;
        private static final double LEAST_BANDWIDTH = 0.001;

        public Costs {
            // Written so that NaN fails too.
            if (!(latency >= 0 && latency <= MOST && overhead >= 0 && overhead <= MOST)) {
                throw new BadInputException("the latency and the overhead must be from 0 to 1e9 microseconds");
            } else if (!(bandwidth >= LEAST_BANDWIDTH && bandwidth <= MOST)) {
                throw new BadInputException("the bandwidth must be from 0.001 to 1e9 MB/s");
            }
        }
    }

    private final Costs costs;
    private final double[] busyUntil;

    TimedLinks(Costs costs, int nodes) {
        this.costs = costs;
        this.busyUntil = new double[nodes];
    }

    /** Returns when the first byte reaches the other end, which can take it in while the rest is being sent. */
    double send(int node, long bytes) {
        double start = busyUntil[node] + costs.overhead();
        busyUntil[node] = start + bytes / costs.bandwidth();
        return start + costs.latency();
    }

    /** Returns when the node has the whole message. It must be given its messages in the order of their arrival. */
    double receive(int node, long bytes, double arrival) {
        busyUntil[node] = Math.max(busyUntil[node], arrival) + bytes / costs.bandwidth() + costs.overhead();
        return busyUntil[node];
    }
}
