package io.espalier.launch.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.launch.control.Call;
import io.espalier.launch.control.Reply;
import io.espalier.launch.os.Raw;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** One rank's conversation in PMI-1.1, which goes in lock-step. */
final class Pmi1Session {
    private static final int KEY_BYTES = 256;
    private static final int VALUE_BYTES = 1024;
    private static final String MAPPING = "PMI_process_mapping";

    private final int rank;
    private final Job job;
    private final Consumer<String> replies;
    private final Runnable readmit;
    private final StringBuilder puts = new StringBuilder();
    private SpawnRequest spawn = new SpawnRequest();

    /** What the sessions of one host share. */
    record Job(JobLayout layout, Optional<String> mapping, KeyStore keys, RankServices daemon) {
        static Job of(JobLayout layout, RankServices daemon) {
            return new Job(
                    layout,
                    ProcessMapping.of(layout.map()),
                    new KeyStore(layout.parent().keys()),
                    daemon);
        }

        int size() {
            return layout.map().size();
        }
    }

    /** {@code readmit} lets the next program of a rank that is a script join in its turn. */
    Pmi1Session(int rank, Job job, Consumer<String> replies, Runnable readmit) {
        this.rank = rank;
        this.job = job;
        this.replies = replies;
        this.readmit = readmit;
    }

    void greet() {
        job.daemon().joined(rank);
        replies.accept("cmd=initack\ncmd=set size=" + job.size() + "\ncmd=set rank=" + rank + "\ncmd=set debug=0\n");
    }

    void serve(String line) {
        if (spawn.isBegun() || line.equals("mcmd=spawn")) {
            spawn(line);
            return;
        }
        Pmi1Line request = new Pmi1Line(line);
        switch (request.get("cmd")) {
            case "init" -> init(request.get("pmi_version"));
            case "get_maxes" ->
                reply("maxes rc=0 kvsname_max=256 keylen_max=" + KEY_BYTES + " vallen_max=" + VALUE_BYTES);
            case "get_appnum" -> reply("appnum rc=0 appnum=" + job.layout().programOf(rank));
            case "get_my_kvsname" ->
                reply("my_kvsname rc=0 kvsname=" + job.layout().name());
            case "get_universe_size" ->
                reply("universe_size rc=0 size=" + job.layout().universe());
            case "put" -> put(request.get("key"), request.get("value"));
            case "get" -> get(request.get("key"));
            case "barrier_in" -> barrier();
            case "publish_name" -> publish(request.get("service"), request.get("port"));
            case "unpublish_name" -> ask("unpublish_result", new Call.Unpublish(List.of(request.get("service"))));
            case "lookup_name" -> ask("lookup_result", new Call.Lookup(List.of(request.get("service")), 0, 0));
            case "abort" -> {
                String code = request.get("exitcode");
                job.daemon()
                        .aborted(
                                rank,
                                code.matches("-?[0-9]{1,18}") ? (int) Long.parseLong(code) : 1,
                                Raw.toText(request.get("message")));
            }
            case "finalize" -> {
                job.daemon().finalized(rank);
                readmit.run();
                reply("finalize_ack rc=0");
            }
            default ->
                job.daemon()
                        .refuse(
                                rank,
                                "sent the PMI-1 request '" + line.substring(0, Math.min(60, line.length()))
                                        + "', which is not served");
        }
    }

    private void init(String version) {
        if (!version.equals("1")) {
            job.daemon().note("PMI-" + version + " is not served");
        }
        reply("response_to_init pmi_version=1 pmi_subversion=1 rc=" + (version.equals("1") ? 0 : -1));
    }

    private void spawn(String line) {
        if (spawn.add(line)) {
            SpawnRequest whole = spawn;
            spawn = new SpawnRequest();
            try {
                ask("spawn_result", whole.toCall());
            } catch (IllegalArgumentException e) {
                job.daemon().note("rank " + rank + " cannot spawn: " + e.getMessage());
                reply("spawn_result rc=-1");
            }
        }
    }

    private void publish(String service, String port) {
        Call.Entry entry = new Call.Entry(
                service, Call.Entry.TEXT, ISO_8859_1.encode(port), job.layout().world(), rank);
        ask("publish_result", new Call.Publish(List.of(entry), /* once= */ false, /* shared= */ true));
    }

    private void ask(String result, Call call) {
        var unused = job.daemon().ask(rank, call).thenAccept(answer -> reply(result + " " + fields(answer)));
    }

    /** MPICH 4 reads {@code info}, and version 5 {@code rc}. */
    private static String fields(Reply answer) {
        if (answer instanceof Reply.Found found) {
            return "port=" + ISO_8859_1.decode(found.entries().get(0).value()) + " info=ok rc=0";
        } else if (answer instanceof Reply.Done || answer instanceof Reply.World) {
            return "info=ok rc=0";
        }
        String why = answer instanceof Reply.Taken
                ? "key_already_present"
                : answer instanceof Reply.Missing ? "service_not_found" : "refused";
        return "info=" + why + " rc=1 msg=" + why;
    }

    private void put(String key, String value) {
        if (key.isEmpty() || key.length() > KEY_BYTES || value.length() > VALUE_BYTES) {
            reply("put_result rc=-1 msg=key_or_value_too_long_or_missing");
        } else {
            puts.append(puts.isEmpty() ? KeyStore.MARK : "").append(KeyStore.entry(key, value));
            reply("put_result rc=0");
        }
    }

    private void get(String key) {
        Optional<String> value =
                key.equals(MAPPING) ? job.mapping() : job.keys().get(key);
        if (value.isEmpty() && key.equals(MAPPING)) {
            job.daemon()
                    .note(MAPPING + " is withheld: this placement needs more than " + ProcessMapping.LONGEST
                            + " characters, so MPICH is not told which ranks share a host");
        }
        reply(value.isPresent() ? "get_result rc=0 value=" + value.orElseThrow() : "get_result rc=-1 msg=not_found");
    }

    private void barrier() {
        byte[] brought = puts.toString().getBytes(ISO_8859_1);
        puts.setLength(0);
        job.daemon().await(rank, brought).ifPresent(result -> {
            if (job.keys().add(result)) {
                reply("barrier_out rc=0");
            } else {
                job.daemon().refuse(rank, "uses PMI-1, and other ranks of its world use PMIx");
            }
        });
    }

    private void reply(String line) {
        replies.accept("cmd=" + line + "\n");
    }
}
