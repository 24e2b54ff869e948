package io.espalier.launch.daemon;

import io.espalier.core.Ranks;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Report;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.Subset;
import io.espalier.launch.os.Child;
import io.espalier.launch.pmi.RankServices;
import io.espalier.node.Gathered;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Follows one host's ranks of a world through their life in PMI, and reports it. */
final class WorldServices implements RankServices {
    private final WorldFences fences;
    private final Uplink uplink;
    private final Consumer<Report> reports;
    private final Map<Integer, RankProcess> processes;

    WorldServices(WorldFences fences, Uplink uplink, Map<Integer, RankProcess> processes, Consumer<Report> reports) {
        this.fences = fences;
        this.uplink = uplink;
        this.processes = processes;
        this.reports = reports;
    }

    void exited(int rank, Child.Ending ending) {
        reports.accept(new Report.Exited(rank, ending.status(), ending.signal()));
    }

    @Override
    public void joined(int rank) {
        reports.accept(new Report.Joined(rank));
    }

    @Override
    public void finalized(int rank) {
        reports.accept(new Report.Finalized(rank));
    }

    @Override
    public void gathering(Ranks ranks) {
        reports.accept(new Report.Gathering(ranks));
    }

    @Override
    public void aborted(int rank, int code, String message) {
        // MPICH 5 would return from MPI_Abort and go on.
        RankProcess process = processes.get(rank);
        if (process != null) {
            process.freeze();
        }
        reports.accept(new Report.Aborted(rank, code, message));
    }

    @Override
    public void refuse(int rank, String why) {
        reports.accept(new Report.Failed(Status.BROKEN, "rank " + rank + " " + why));
    }

    @Override
    public void note(String text) {
        reports.accept(new Report.Note(text));
    }

    @Override
    public Optional<Gathered> await(int rank, byte[] data) {
        return fences.await(rank, data);
    }

    @Override
    public CompletableFuture<Optional<Gathered>> fence(Subset members, byte[] data, Duration timeout) {
        return fences.enterAll(members, data, timeout);
    }

    @Override
    public CompletableFuture<Reply> ask(int rank, Call call) {
        return uplink.ask(rank, call);
    }
}
