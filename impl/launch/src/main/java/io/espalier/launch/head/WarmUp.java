package io.espalier.launch.head;

import io.espalier.launch.control.FromClient;
import io.espalier.launch.control.ToClient;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.ThisProcess;
import io.espalier.placement.Host;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Runs small jobs on new standing daemons, so that their code is compiled before a user's job comes. */
final class WarmUp {
    /** A rank that passes so many PMI-1 barriers, each after so many puts of 1,000 bytes. */
    private static final String RANK = """
            exec 3<>"/dev/tcp/${PMI_PORT/://}"
            echo "cmd=initack pmiid=$PMI_ID" >&3
            for reply in 1 2 3 4; do read -r <&3; done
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
            """;

    /** The data of a fence grows with the square of the hosts, so a large tree is warmed in parts. */
    private static final int MOST_HOSTS = 32;

    /** The barriers and the puts of each job. A compiler that had seen only one job would undo its work at the next. */
    private static final List<List<String>> JOBS = Stream.of(System.getenv()
                    .getOrDefault("WARM", "20 1,20 0,5 16,1000 0,1000 1,30 16,1000 0,1000 1,1000 0")
                    .split(","))
            .<List<String>>map(job -> List.of(job.split(" ")))
            .toList();

    private WarmUp() {}

    /** Returns why it has failed, if it has. */
    static Optional<String> run(HeadThread thread, Server.Reader reader) throws IOException {
        List<Host> all = thread.ask(() -> thread.head.hosts.stated()).join();
        List<String> names = all.stream()
                .filter(host -> host.slots().orElse(0) > 0)
                .<String>map(host -> host.name())
                .toList();
        for (List<String> job : JOBS) {
            List<CompletableFuture<Optional<String>>> parts = new ArrayList<>();
            for (int first = 0; first < names.size(); first += MOST_HOSTS) {
                String hosts = String.join(",", names.subList(first, Math.min(names.size(), first + MOST_HOSTS)));
                List<String> words = new ArrayList<>(List.of(
                        "run", "--timeout=100", "-H", Raw.of(hosts), "--", "bash", "-c", RANK, "espalier-warm-up"));
                words.addAll(job);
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
        thread.post(() -> thread.head.submit(job, 0, word -> {
            if (word instanceof ToClient.Note note) {
                notes.add(note.text());
            } else if (word instanceof ToClient.End end) {
                failure.complete(end.status() == 0 ? Optional.empty() : Optional.of(String.join("; ", notes)));
            }
        }));
        return failure;
    }
}
