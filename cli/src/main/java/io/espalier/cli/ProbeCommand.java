package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.TextFiles;
import io.espalier.kit.Validation;
import io.espalier.kit.report.Page;
import io.espalier.kit.report.Timeline;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.probe.Probe;
import io.espalier.launch.probe.ProbePlan.Fence;
import io.espalier.launch.probe.ProbePlan.Kind;
import io.espalier.launch.probe.ProbeSettings;
import io.espalier.launch.probe.ProbeSettings.Pmi;
import io.espalier.launch.probe.Recording;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "probe", description = "Judge the fence of any launcher that speaks PMI-1 or PMIx.")
final class ProbeCommand extends JudgingCommand {
    /** A shorter value could not name its fence and its rank. */
    private static final int FEWEST_BYTES = 16;

    private static final int MOST_BYTES = 16 << 20;

    /** Slurm fails the other two however it is set up, so with them no run would tell a sound tree from a broken one. */
    private static final List<Kind> USUAL_KINDS =
            List.of(Kind.BARRIER, Kind.DATA, Kind.RAPID, Kind.LARGE, Kind.SUBSETS);

    @Parameters(
            arity = "1..*",
            paramLabel = "LAUNCHER",
            description = "A command that starts ranks of the program that is appended to it: mpiexec -n 3")
    List<String> launcher = new ArrayList<>();

    @Option(
            names = "--out",
            paramLabel = "DIR",
            description = "Where the history and a violation's picture are kept. Default: espalier-probe.")
    Path out = Path.of("espalier-probe");

    @Option(names = "--pmi", paramLabel = "P", description = "pmi1 or pmix. Default: PMIx if it is offered.")
    Pmi pmi = Pmi.AUTO;

    @Option(names = "--libpmix", paramLabel = "FILE", description = "The ranks' libpmix. Default: the launcher's.")
    String libpmix = "";

    @Option(
            names = "--only",
            paramLabel = "KIND",
            split = ",",
            description = "Only these rounds: barrier, data, rapid, large, subsets, partial, absent.")
    List<Kind> only = new ArrayList<>();

    @Option(names = "--skip", paramLabel = "KIND", split = ",", description = "Leave these rounds out.")
    List<Kind> skipped = new ArrayList<>();

    @Option(names = "--partial", description = "Also try fences among ranks that are not on every host.")
    boolean partial;

    @Option(names = "--absent", description = "Also try a fence with a timeout, from which one rank stays away.")
    boolean absent;

    @Option(names = "--bytes", paramLabel = "B", description = "The size of a large value. Default: up to 100000.")
    @Nullable
    Integer bytes;

    @Option(names = "--delay", paramLabel = "T", description = "How long a straggler is held back. Default: 200ms.")
    Duration delay = Duration.ofMillis(200);

    @Option(names = "--timeout", paramLabel = "T", description = "How long a call may be overdue. Default: 30s.")
    Duration timeout = Duration.ofSeconds(30);

    @Option(names = "--start-timeout", paramLabel = "T", description = "How long ranks may take to join. Default: 60s.")
    Duration startTimeout = Duration.ofSeconds(60);

    @Option(names = "--address", paramLabel = "A", description = "Listen for ranks only at this address of this host.")
    @Nullable
    String address;

    @Mixin
    Picture picture = new Picture();

    @Override
    public Integer call() throws IOException, InterruptedException {
        if (!System.getProperty("os.name", "").equals("Linux")) {
            throw new IOException("probe needs Linux");
        }
        ProbeSettings settings = settings();
        Path history = out.resolve("history.jsonl");
        Path page = out.resolve("violation.html");
        TextFiles.requireApart(picture.file, List.of(history));
        prepare(history, page);
        ThisProcess.prepare();
        Recording recording;
        try {
            // As bytes, because the JDK has decoded the words by the locale.
            recording = Probe.run(ThisProcess.lastArguments(launcher.size()), settings);
        } catch (IOException e) {
            return noVerdict(String.valueOf(e.getMessage()), object());
        }
        if (recording.events().isEmpty()) {
            return noVerdict(recording.problem().orElse("none of those rounds can be tried in this job"), object());
        }
        return judge(recording, history, page);
    }

    private ProbeSettings settings() throws IOException {
        Integer large = bytes;
        if (delay.isZero() || timeout.isZero() || startTimeout.isZero()) {
            throw new BadInputException("--delay, --timeout and --start-timeout must be more than 0");
        } else if (large != null && (large < FEWEST_BYTES || large > MOST_BYTES)) {
            throw new BadInputException("--bytes must be from " + FEWEST_BYTES + " to " + MOST_BYTES);
        }
        Set<Kind> kinds = EnumSet.copyOf(only.isEmpty() ? USUAL_KINDS : only);
        if (partial) {
            kinds.add(Kind.PARTIAL);
        }
        if (absent) {
            kinds.add(Kind.ABSENT);
        }
        skipped.forEach(kind -> kinds.remove(kind));
        if (kinds.isEmpty()) {
            throw new BadInputException("--skip leaves no rounds");
        }
        String library = libpmix.contains("/") ? new File(libpmix).getAbsolutePath() : libpmix;
        return new ProbeSettings(
                pmi, library, kinds, large == null ? 0 : large, delay, timeout, startTimeout, ownAddress(), out);
    }

    private Optional<InetAddress> ownAddress() throws IOException {
        String given = address;
        if (given == null) {
            return Optional.empty();
        }
        try {
            InetAddress named = InetAddress.getByName(given);
            if (named.isLoopbackAddress() || NetworkInterface.getByInetAddress(named) != null) {
                return Optional.of(named);
            }
        } catch (UnknownHostException e) {
            throw new BadInputException("--address: there is no host '" + given + "'");
        }
        throw new BadInputException("--address: " + given + " is not an address of this host");
    }

    /** Fails before a job is started, and leaves no result of an earlier run to be taken for this one's. */
    private void prepare(Path history, Path page) {
        TextFiles.write(history, "");
        try {
            Files.deleteIfExists(history);
            Files.deleteIfExists(page);
        } catch (IOException e) {
            throw TextFiles.problem(out, e);
        }
    }

    private int judge(Recording recording, Path history, Path page) {
        Validation validation = ProbeHistory.keepAndJudge(recording, history, String.join(" ", launcher));
        boolean violated = validation.rejection().isPresent();
        ObjectNode facts = object().put("history", history.toString());
        // What a job broke before it failed is still broken, but a part of a run is no pass.
        if (!violated && recording.problem().isPresent()) {
            return noVerdict(recording.problem().get(), facts);
        }
        describe(recording, violated, facts);
        ObjectNode result = report(validation);
        Timeline story = validation.story().get();
        picture.draw(story);
        if (violated) {
            TextFiles.write(page, Page.of(story));
            facts.put("picture", page.toString());
            say(story.text());
            Kind kind = ProbeHistory.eventAt(
                            recording, validation.rejection().get().place())
                    .fence()
                    .kind();
            facts.put("kind", kind.label());
            say("That round is of the kind '" + kind.label() + "'. --only and --skip choose among the kinds.");
        }
        recording.problem().ifPresent(why -> note(Timeline.printable("espalier: the run was cut short: " + why)));
        recording.notes().forEach(line -> say(Timeline.printable(line)));
        recording.notes().forEach(line -> facts.withArrayProperty("notes").add(line));
        say("The history is in " + history + (violated ? ", and the violation is drawn in " + page : "") + ".");
        result.setAll(facts);
        sayJson(result);
        return violated ? Exit.VIOLATED : Exit.OK;
    }

    /** Says how far the run reached, so that a pass is not taken for more. */
    private void describe(Recording recording, boolean violated, ObjectNode facts) {
        facts.put("protocol", recording.protocol())
                .put("ranks", recording.ranks())
                .put("hosts", recording.hosts());
        String hosts = recording.hosts() == 1 ? "one host" : recording.hosts() + " hosts";
        say("Probed " + recording.ranks() + " ranks on " + hosts + " through " + recording.protocol() + ".");
        if (violated) {
            return;
        }
        ObjectNode rounds = facts.putObject("rounds");
        int largest = 0;
        for (Fence fence : recording.plan().fences()) {
            rounds.put(fence.kind().label(), rounds.path(fence.kind().label()).asInt() + 1);
            largest = Math.max(largest, fence.bytes());
        }
        facts.put("bytes", largest);
        List<String> counts = new ArrayList<>();
        rounds.properties().forEach(kind -> counts.add(kind.getValue() + " " + kind.getKey()));
        say(String.format(
                Locale.ROOT,
                "Rounds: %s. Values had up to %,d bytes, and stragglers were %,d ms late.",
                String.join(", ", counts),
                largest,
                delay.toMillis()));
        Map<String, List<String>> byReason = new LinkedHashMap<>();
        recording.plan().untried().forEach((kind, reason) -> {
            facts.withArrayProperty("untried").add(kind.label());
            byReason.computeIfAbsent(reason, unused -> new ArrayList<>()).add(kind.label());
        });
        byReason.forEach((reason, kinds) -> say("Not tried, as " + reason + ": " + String.join(", ", kinds) + "."));
        if (recording.hosts() == 1) {
            say("Not tried, as all ranks have one host name: a fence between hosts.");
        }
    }

    private int noVerdict(String why, ObjectNode facts) {
        note(Timeline.printable("espalier: no verdict: " + why));
        ObjectNode result = object().put("verdict", "none").put("reason", why);
        result.setAll(facts);
        sayJson(result);
        return Exit.NO_VERDICT;
    }
}
