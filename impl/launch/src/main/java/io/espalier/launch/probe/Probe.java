package io.espalier.launch.probe;

import io.espalier.launch.os.Background;
import io.espalier.launch.os.Child;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.JvmVariables;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.Reaper;
import io.espalier.launch.os.SearchPath;
import io.espalier.launch.os.SystemException;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.start.Addresses;
import io.espalier.launch.start.DaemonJvm;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Has a launcher start the probe's ranks, records their fences, and ends whatever the launcher leaves. */
public final class Probe {
    /** How long a launcher whose ranks have ended gets to clean up on its hosts, before it is signalled. */
    private static final Duration CLEAN_UP = Duration.ofSeconds(10);

    /** It is shorter, because the command may be no launcher at all. */
    private static final Duration CLEAN_UP_AFTER_FAILED_START = Duration.ofSeconds(2);

    private final ProbeSettings settings;
    private final Inbox inbox = new Inbox();
    private final String secret = HexFormat.of().formatHex(ProbeLink.randomToken());
    private final CountDownLatch launcherEnded = new CountDownLatch(1);

    private Probe(ProbeSettings settings) {
        this.settings = settings;
    }

    /**
     * Returns when no process of the launcher is left. {@link ThisProcess#prepare} must have been called.
     *
     * @param launcher the raw command to which the rank program is appended
     * @throws IOException if there was no job to probe
     */
    public static Recording run(List<String> launcher, ProbeSettings settings)
            throws IOException, InterruptedException {
        Reaper reaper = Reaper.ofLauncher();
        // The reaper would do its work after a signal anyway, but only once this process had gone.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Background.loudly(() -> reaper.close())));
        try {
            return new Probe(settings).run(launcher, reaper);
        } finally {
            reaper.close();
        }
    }

    private Recording run(List<String> launcher, Reaper reaper) throws IOException, InterruptedException {
        RankListener listener = RankListener.open(settings.address(), secret, news -> inbox.add(news));
        try {
            Roster roster = start(launcher, listener, reaper);
            ProbePlan plan =
                    ProbePlan.of(roster.hosts(), roster.hasFenceOptions(), settings.kinds(), settings.largeBytes());
            ProbeRounds rounds = new ProbeRounds(inbox, roster, plan, settings);
            Recording recording = rounds.run();
            if (!rounds.isFinished() || !finish(roster)) {
                listener.close();
            }
            var unused = launcherEnded.await(CLEAN_UP.toMillis(), TimeUnit.MILLISECONDS);
            return recording;
        } finally {
            listener.close();
        }
    }

    /** Returns whether every rank could be told. */
    private static boolean finish(Roster roster) {
        try {
            for (ProbeLink link : roster.links()) {
                link.send(new ProbeMessage.Finish());
            }
            return true;
        } catch (IOException rankHasEnded) {
            return false;
        }
    }

    private Roster start(List<String> launcher, RankListener listener, Reaper reaper)
            throws IOException, InterruptedException {
        // Only its owner can read a temporary file.
        Path secretFile = Files.createTempFile(settings.folder(), ".secret-", "");
        secretFile.toFile().deleteOnExit();
        try {
            Files.writeString(secretFile, secret);
            Child child = spawn(launcher, listener.port(), secretFile, reaper);
            reaper.watchRank(child);
            Background.start("probe-launcher", () -> {
                try {
                    inbox.add(new News.Stopped(
                            "the launcher exited with status " + child.await().status()));
                } catch (SystemException reapedMeanwhile) {
                    inbox.add(new News.Stopped("the launcher has ended"));
                }
                launcherEnded.countDown();
            });
            return awaitRanks(listener);
        } finally {
            Files.deleteIfExists(secretFile);
        }
    }

    private Roster awaitRanks(RankListener listener) throws IOException, InterruptedException {
        try {
            return Roster.await(inbox, settings.startTimeout());
        } catch (IOException e) {
            listener.close();
            var unused = launcherEnded.await(CLEAN_UP_AFTER_FAILED_START.toMillis(), TimeUnit.MILLISECONDS);
            throw e;
        }
    }

    private Child spawn(List<String> launcher, int port, Path secretFile, Reaper reaper) throws IOException {
        Map<String, String> environment = new LinkedHashMap<>(ThisProcess.environment());
        // They were meant for this JVM. In a rank's, a second collector would keep it from starting.
        JvmVariables.OPTIONS.forEach(name -> environment.remove(name));
        environment.put(ProbeRank.SECRET_VARIABLE, secret);
        environment.put(Reaper.MARK, Raw.of("" + reaper.folder()));
        try {
            String file = SearchPath.of(environment).find(launcher.get(0));
            List<String> command = new ArrayList<>(launcher);
            for (String word : DaemonJvm.command(ProbeRank.class)) {
                command.add(Raw.of(word));
            }
            command.addAll(new ProbeRank.Arguments(
                            addresses(),
                            port,
                            absolute(Raw.of("" + secretFile)),
                            settings.pmi(),
                            Raw.of(settings.libpmix()),
                            absolute(file))
                    .toWords());
            // Standard output is for the verdict.
            return Child.start(file, command, environment, Descriptor.NOTHING, Descriptor.ERRORS, Descriptor.ERRORS);
        } catch (SystemException e) {
            throw new IOException("cannot start " + Raw.toText(launcher.get(0)) + ": " + e.getMessage(), e);
        }
    }

    /** A rank may start in another directory. */
    private static String absolute(String path) throws SystemException {
        return path.startsWith("/") ? path : ThisProcess.directory() + "/" + path;
    }

    /** Loopback comes first, because it fails at once on any other host. */
    private List<String> addresses() throws IOException {
        String loopback = InetAddress.getLoopbackAddress().getHostAddress();
        return settings.address().isPresent()
                ? List.of(settings.address().get().getHostAddress())
                : Addresses.towards(loopback).stream()
                        .sorted((one, other) -> Boolean.compare(other.equals(loopback), one.equals(loopback)))
                        .toList();
    }
}
