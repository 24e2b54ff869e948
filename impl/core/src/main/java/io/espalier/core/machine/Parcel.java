package io.espalier.core.machine;

/**
 * What routed messages and broadcasts carry. Neither protocol looks inside. Spec: {@code Parcels}.
 *
 * @param origin the daemon that asked for it
 * @param ticket the origin's number for that request
 * @param job with {@code rank} and {@code tag}, whom a user's message is for. A request's rank is the term in which it was made.
 */
public record Parcel(Purpose purpose, int origin, long ticket, int job, int rank, int tag, Payload data) {
    /** What the data means. */
    public enum Purpose {
        /** A user's message to one process. */
        MESSAGE,
        /** A user's message to every process of a job. */
        BROADCAST,
        /** A new node map, by which the tree may grow. */
        GROW,
        /** Launches the job, or for job 0 opens a named group. */
        OPEN,
        /** Sees to it that every node has the decisions of a job or group which is to be freed. */
        SEAL,
        /** Frees it. */
        RELEASE,
        /** The root's answer to a request that it has carried out. */
        DONE,
        /** The root's answer to any other. */
        REFUSED,
        /** Asks for a place in the next view. */
        REGROUP,
        /** Opens that view. */
        VIEW
    }

    /** Returns the next stage of this request. */
    public Parcel as(Purpose stage, Payload stageData) {
        return new Parcel(stage, origin, ticket, job, rank, tag, stageData);
    }
}
