package io.espalier.launch.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.launch.os.Raw;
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

    /** What the sessions of one host share. */
    record Job(JobLayout layout, Optional<String> mapping, KeyStore keys, RankServices daemon) {
        static Job of(JobLayout layout, RankServices daemon) {
            return new Job(layout, ProcessMapping.of(layout.map()), new KeyStore(), daemon);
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
        Pmi1Line request = new Pmi1Line(line);
        switch (request.get("cmd")) {
            case "init" ->
                reply("response_to_init pmi_version=1 pmi_subversion=1 rc="
                        + (request.get("pmi_version").equals("1") ? 0 : -1));
            case "get_maxes" ->
                reply("maxes rc=0 kvsname_max=256 keylen_max=" + KEY_BYTES + " vallen_max=" + VALUE_BYTES);
            case "get_appnum" -> reply("appnum rc=0 appnum=" + job.layout().programOf(rank));
            case "get_my_kvsname" ->
                reply("my_kvsname rc=0 kvsname=" + job.layout().name());
            case "get_universe_size" -> reply("universe_size rc=0 size=" + job.size());
            case "put" -> put(request.get("key"), request.get("value"));
            case "get" -> get(request.get("key"));
            case "barrier_in" -> barrier();
            case "publish_name" -> reply("publish_result rc=-1 msg=not_supported");
            case "unpublish_name" -> reply("unpublish_result rc=-1 msg=not_supported");
            case "lookup_name" -> reply("lookup_result rc=-1 msg=not_supported");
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

    private void put(String key, String value) {
        if (key.isEmpty() || key.length() > KEY_BYTES || value.length() > VALUE_BYTES) {
            reply("put_result rc=-1 msg=key_or_value_too_long_or_missing");
        } else {
            puts.append(KeyStore.entry(key, value));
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
        var unused = job.daemon().fence(rank, brought).thenAccept(result -> {
            job.keys().add(result);
            reply("barrier_out rc=0");
        });
    }

    private void reply(String line) {
        replies.accept("cmd=" + line + "\n");
    }
}
