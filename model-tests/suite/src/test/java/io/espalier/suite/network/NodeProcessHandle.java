package io.espalier.suite.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Job;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A test's handle on one {@link NodeProcess}. */
final class NodeProcessHandle {
    private final int id;
    private final Path out;
    private final Path err;
    private final Process process;
    private final Map<String, List<String>> reports = new TreeMap<>();
    private long bytesRead;

    NodeProcessHandle(TestCluster cluster, int id, String name, List<String> javaOptions) {
        this.id = id;
        out = cluster.file(name + ".out");
        err = cluster.file(name + ".err");
        List<String> java = Checkout.javaCommand(Checkout.CLASS_PATH, NodeProcess.class.getName(), "" + id);
        // These hosts encrypt, and only the optimising compiler uses the processor's instructions for that.
        java.remove("-XX:TieredStopAtLevel=1");
        java.addAll(1, javaOptions);
        try {
            process = cluster.on(NodeHosts.name(id), java)
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String ask(String order) {
        tell(order);
        return awaitReply();
    }

    void tell(String order) {
        try {
            process.getOutputStream().write((order + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            throw new AssertionError("no order reaches " + this, e);
        }
    }

    String awaitReply() {
        return await("reply", 1).remove(0);
    }

    List<String> await(String topic, int count) {
        Job.await(
                () -> reported(topic).size() >= count || !isAlive(), () -> count + " of '" + topic + "' from " + this);
        assertThat(reported(topic).size()).as("'%s' from %s", topic, this).isGreaterThanOrEqualTo(count);
        return reported(topic);
    }

    List<String> reported(String topic) {
        readOn();
        return linesOf(topic);
    }

    void forgetReports() {
        readOn();
        reports.clear();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** What a node's own threads throw shows nowhere else. */
    void assertNoStackTrace() {
        assertThat(Checkout.read(err)).as("the log of node %d", id).doesNotContain("\tat ");
    }

    private List<String> linesOf(String topic) {
        return reports.computeIfAbsent(topic, unused -> new ArrayList<>());
    }

    private void readOn() {
        try (SeekableByteChannel file = Files.newByteChannel(out).position(bytesRead)) {
            ByteBuffer fresh = ByteBuffer.allocate((int) (file.size() - bytesRead));
            file.read(fresh);
            int end = fresh.position();
            while (end > 0 && fresh.get(end - 1) != '\n') {
                end--;
            }
            bytesRead += end;
            new String(fresh.array(), 0, end, UTF_8).lines().forEach(line -> {
                String[] parts = line.split(":", 2);
                linesOf(parts[0]).add(parts[parts.length - 1]);
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder("node " + id + (isAlive() ? "" : ", which has exited"));
        reports.forEach((topic, lines) -> text.append("%n  %s: %d, ending in %s"
                .formatted(topic, lines.size(), lines.subList(Math.max(0, lines.size() - 3), lines.size()))));
        return text + "%n%.6000s".formatted(Checkout.read(err));
    }
}
