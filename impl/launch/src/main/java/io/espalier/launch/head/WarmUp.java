package io.espalier.launch.head;

import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.ThisProcess;
import io.espalier.placement.Host;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs small jobs on new standing daemons, so that their code is compiled before a user's job comes. */
final class WarmUp {
    /** A rank that passes so many PMI-1 barriers, each after so many puts of 1,000 bytes. It then waits for so many
     * turns at most, until its daemon has stopped compiling. */
    private static final String RANK = """
            exec 3<>"/dev/tcp/${PMI_PORT/://}"
            echo "cmd=initack pmiid=$PMI_ID" >&3
            for reply in 1 2 3 4; do read -r <&3; done
            for request in 'init pmi_version=1' get_maxes get_my_kvsname; do
              echo "cmd=$request" >&3
              read -r <&3
              echo "$REPLY"
            done
            printf -v value %01000d 0
            for ((round = 0; round < $1; round++)); do
              for ((put = 0; put < $2; put++)); do
                echo "cmd=put kvsname=a key=$PMI_RANK-$put value=$value" >&3
                read -r <&3
              done
              echo cmd=barrier_in >&3
              read -r <&3
            done
            for request in "get key=$PMI_RANK-0" finalize; do
              echo "cmd=$request" >&3
              read -r <&3
            done
            for ((turn = 0, used = -9; turn < $3; turn++)); do
              read -ra stat </proc/$PPID/stat
              ((stat[13] + stat[14] > used + 1)) || break
              used=$((stat[13] + stat[14]))
              sleep 0.5
            done
            """;

    /** The data of a fence grows with the square of the hosts, so a large tree is warmed in parts. */
    private static final int MOST_HOSTS = 32;

    /** A loaded host would take many times as long, and warms in its first jobs instead. */
    private static final Duration LONGEST = Duration.ofSeconds(80);

    /** The arguments of each job's ranks. */
    private static final List<String> JOBS =
            List.of("20 1 0", "5 16 0", "1100 0 0", "600 1 0", "25 16 40", "1100 0 0", "500 1 40", "500 0 40");

    private WarmUp() {}

    /** Returns why it has failed, if it has. */
    static Optional<String> run(HeadThread thread, Server.Reader reader) throws IOException {
        List<Host> all = thread.ask(() -> thread.head.hosts.stated()).join();
        List<String> names = all.stream()
                .filter(host -> host.slots().orElse(0) > 0)
                .<String>map(host -> host.name())
                .toList();
        long start = System.nanoTime();
        for (String job : JOBS) {
            if (System.nanoTime() - start > LONGEST.toNanos()) {
                break;
            }
            List<CompletableFuture<Optional<String>>> parts = new ArrayList<>();
            for (int first = 0; first < names.size(); first += MOST_HOSTS) {
                String hosts = String.join(",", names.subList(first, Math.min(names.size(), first + MOST_HOSTS)));
                List<String> words = new ArrayList<>(List.of(
                        "run", "--timeout=100", "-H", Raw.of(hosts), "--", "bash", "-c", RANK, "espalier-warm-up"));
                words.addAll(List.of(job.split(" ", -1)));
                try {
                    parts.add(submit(
                            thread,
                            reader.read(
                                    new FromClient.Submit(
                                            words,
                                            List.of("PATH="
                                                    + ThisProcess.environment().getOrDefault("PATH", "/bin")),
                                            "/",
                                            0,
                                            false),
                                    all)));
                } catch (Server.Refusal e) {
                    return Optional.of(String.valueOf(e.getMessage()));
                }
            }
            for (CompletableFuture<Optional<String>> part : parts) {
                if (part.join().isPresent()) {
                    return part.join();
                }
            }
        }
        return Optional.empty();
    }

    private static CompletableFuture<Optional<String>> submit(HeadThread thread, Submission job) {
        CompletableFuture<Optional<String>> failure = new CompletableFuture<>();
        List<String> notes = new ArrayList<>();
        CompletableFuture<RunningJob> running = new CompletableFuture<>();
        thread.post(() -> running.complete(thread.head.submit(job, 0, word -> {
            if (word instanceof ToClient.Output output) {
                thread.post(() -> running.join().hear(output.receipt()));
            } else if (word instanceof ToClient.InputWanted) {
                thread.post(() -> running.join().hear(new FromClient.Input(ByteBuffer.allocate(0))));
            } else if (word instanceof ToClient.Note note) {
                notes.add(note.text());
            } else if (word instanceof ToClient.End end) {
                failure.complete(end.status() == 0 ? Optional.empty() : Optional.of(String.join("; ", notes)));
            }
        })));
        return failure;
    }
}
