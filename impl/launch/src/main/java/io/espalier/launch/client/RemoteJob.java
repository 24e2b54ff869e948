package io.espalier.launch.client;

import io.espalier.launch.control.ClientSocket;
import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.ThisProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;

/** Runs a job on the daemons of {@code serve}. That reads the command line too, since it is warm and this process is not. */
public final class RemoteJob {
    /** How long an interrupted client waits for its job's end. A server that is not frozen needs half of it at most. */
    private static final Duration ENDING = Duration.ofSeconds(12);

    private RemoteJob() {}

    /** The last {@code words} of this process's arguments are the job's, from {@code run} on. */
    public static void runAndExit(String file, int words) throws IOException, InterruptedException {
        ThisProcess.prepare();
        FromClient.Submit job = new FromClient.Submit(
                ThisProcess.lastArguments(words),
                ThisProcess.entries(),
                ThisProcess.directory(),
                ProcessHandle.current().pid(),
                Client.hasTerminal());
        ClientSocket socket;
        try {
            // It waits for a server that is not ready, and a signal then needs no handler.
            socket = ClientSocket.connect(file);
        } catch (IOException e) {
            System.err.println("espalier: " + e.getMessage());
            ThisProcess.exit(Status.BROKEN);
            return;
        }
        Client.runAndExit(client -> {
            socket.send(FromClient.class, job);
            Background.start("launcher", () -> listen(socket, file, client));
            return word -> {
                if (word instanceof FromClient.Interrupt) {
                    Background.start("patience", () -> {
                        Thread.sleep(ENDING.toMillis());
                        socket.close();
                    });
                }
                send(socket, word);
            };
        });
    }

    public static ToClient.Listing survey(String file) throws IOException {
        try (ClientSocket socket = ClientSocket.connect(file)) {
            socket.send(FromClient.class, new FromClient.Survey());
            return (ToClient.Listing) socket.receive(ToClient.class);
        }
    }

    private static void listen(ClientSocket socket, String file, Consumer<ToClient> client) {
        try {
            ToClient word;
            do {
                word = socket.receive(ToClient.class);
                client.accept(word);
            } while (!(word instanceof ToClient.End));
        } catch (IOException e) {
            client.accept(new ToClient.Note("the daemons at " + file + " are gone, or do not answer"));
            client.accept(new ToClient.End(Status.BROKEN));
        }
    }

    private static void send(ClientSocket socket, FromClient word) {
        try {
            socket.send(FromClient.class, word);
        } catch (IOException gone) {
            // The listening thread says so.
        }
    }
}
