package io.espalier.launch.head;

import io.espalier.launch.client.Client;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Order;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.os.SystemException;
import io.espalier.placement.Host;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Runs one job on daemons that start and end with it. */
public final class Launcher {
    private Launcher() {}

    /**
     * Runs the job and exits the process with its status. {@link ThisProcess#prepare} must have been called.
     *
     * @param hosts all that a spawn may use
     */
    public static void runAndExit(List<Host> hosts, Submission job, TreeOptions options)
            throws InterruptedException, SystemException {
        PendingPlacement placement = job.placement().apply(hosts);
        Order.Prepare prepare =
                new Order.Prepare(job.programs(), job.environment(), options.libpmix(), placement.needsHardware());
        HostPool.Setup setup =
                new HostPool.Setup(/* standing= */ false, prepare, options.startTimeout(), options.lossTimeout());
        HostTable table = new HostTable(hosts);
        Client.runAndExit(client -> {
            HeadThread thread = HeadThread.start(
                    table, table.indicesOf(placement.hosts()), options, setup, new HostPool.Listener() {}, text -> {});
            CompletableFuture<RunningJob> running = thread.ask(() -> thread.head.submit(job, 0, word -> {
                if (word instanceof ToClient.End end) {
                    thread.post(() -> end(thread, end, client));
                } else {
                    client.accept(word);
                }
            }));
            var unused = running.whenComplete((result, problem) -> {
                if (problem != null) {
                    client.accept(new ToClient.Note("" + problem));
                    thread.post(() -> end(thread, new ToClient.End(Status.BROKEN), client));
                }
            });
            return word -> {
                if (word instanceof FromClient.Suspend suspension) {
                    // The launcher stops too, so the daemons must not miss it.
                    thread.daemons.suspend(suspension.suspended());
                } else {
                    thread.post(() -> running.join().hear(word));
                }
            };
        });
    }

    private static void end(HeadThread thread, ToClient.End end, Consumer<ToClient> client) {
        try {
            thread.close(text -> client.accept(new ToClient.Note(text)));
            client.accept(end);
        } catch (IOException | RuntimeException e) {
            client.accept(new ToClient.Note(e instanceof IOException ? String.valueOf(e.getMessage()) : "" + e));
            client.accept(new ToClient.End(Status.BROKEN));
        }
    }
}
