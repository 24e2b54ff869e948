package io.espalier.launch.head;

import io.espalier.launch.control.ClientSocket;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.daemon.Preparation;
import io.espalier.launch.os.Background;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** One client's connection to {@code serve}. It has two threads, so a client that is stopped holds up nobody else. */
final class ClientSession {
    private final HeadThread thread;
    private final Server.Reader reader;
    private final ClientSocket socket;
    private final BlockingQueue<ToClient> words = new LinkedBlockingQueue<>();

    private ClientSession(HeadThread thread, Server.Reader reader, ClientSocket socket) {
        this.thread = thread;
        this.reader = reader;
        this.socket = socket;
    }

    /** Returns when the client has hung up. */
    static void serve(SocketChannel channel, HeadThread thread, Server.Reader reader) {
        try (ClientSocket socket = ClientSocket.over(channel)) {
            if (socket.receive(FromClient.class) instanceof FromClient.Submit job) {
                new ClientSession(thread, reader, socket).run(job);
            } else {
                socket.send(
                        ToClient.class, thread.ask(() -> listing(thread.head)).join());
            }
        } catch (IOException | RuntimeException goneOrNotEspalier) {
            // Its job, if it had one, is being ended.
        }
    }

    private void run(FromClient.Submit job) throws IOException {
        Submission submission;
        try {
            submission = reader.read(
                    job, thread.ask(() -> thread.head.hosts.stated()).join());
        } catch (Server.Refusal refusal) {
            socket.send(ToClient.class, new ToClient.Note(String.valueOf(refusal.getMessage())));
            socket.send(ToClient.class, new ToClient.End(refusal.status));
            return;
        }
        int revision = submission.options().pmix() && thread.head.hosts.choosesLibpmix()
                ? Preparation.revisionFor(submission.programs(), submission.environment())
                : 0;
        RunningJob running = thread.ask(() -> thread.head.submit(submission, revision, word -> words.add(word)))
                .join();
        Background.start("client-output", () -> write());
        try {
            while (true) {
                FromClient word = socket.receive(FromClient.class);
                thread.post(() -> running.hear(word));
            }
        } finally {
            thread.post(() -> running.hangUp());
            words.add(new ToClient.End(Status.BROKEN));
        }
    }

    private void write() throws InterruptedException {
        try {
            ToClient word;
            do {
                word = words.take();
                socket.send(ToClient.class, word);
            } while (!(word instanceof ToClient.End));
        } catch (IOException gone) {
            // The reading thread finds that too.
        }
    }

    private static ToClient listing(Head head) {
        HostPool pool = head.hosts;
        return new ToClient.Listing(
                pool.table.all().stream()
                        .<ToClient.ListedHost>mapToObj(host -> new ToClient.ListedHost(
                                pool.table.get(host).name(),
                                pool.state(host),
                                pool.slots(host),
                                head.supervisor.free(host)))
                        .toList(),
                head.jobs().stream()
                        .<ToClient.ListedJob>map(job -> job.listed())
                        .toList());
    }
}
