package io.espalier.launch.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.launch.os.Descriptor.Pipe;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A shell that ends this process's children and removes its folder, even after SIGKILL. It learns of our end from the
 * end of its input, on which it otherwise reads orders.
 *
 * <p>Each world has one for its ranks, which that of its daemon waits for.
 *
 * <p>A daemon's reaper also ends the daemon when the daemon's own input ends, and has the last words on its output.
 * For the line {@code suspend} on that input it sends the daemon {@link #SUSPEND_SIGNAL}, and for {@code resume} SIGCONT.
 */
public final class Reaper {
    /** Not SIGTSTP, which Slurm sends to every process when it suspends a job by itself. */
    public static final String SUSPEND_SIGNAL = "PWR";

    /** A process in whose environment this names the {@link #folder} counts as a rank, in whichever session it is. */
    public static final String MARK = "ESPALIER_TMPDIR";

    private final Path folder;
    private final Child shell;
    private final Descriptor orders;
    private final List<Child> wards = new ArrayList<>();
    private boolean closed;

    private Reaper(Path folder, Child shell, Descriptor orders) {
        this.folder = folder;
        this.shell = shell;
        this.orders = orders;
    }

    public static Reaper ofLauncher() throws IOException {
        return start(newFolder(), "", Descriptor.NOTHING, Descriptor.NOTHING);
    }

    public static Reaper ofDaemon(String host) throws IOException {
        return start(newFolder(), host, Descriptor.OUTPUT, Descriptor.INPUT);
    }

    /** Starts the reaper of one world's ranks, whose folder is within this one's. Give it to {@link #dismiss}. */
    public Reaper ofWorld(int world) throws IOException {
        Path own = Files.createDirectory(
                folder.resolve("" + world),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Reaper reaper = start(own, "", Descriptor.NOTHING, Descriptor.NOTHING);
        reaper.tell("marked");
        tell("starter " + reaper.shell.id);
        return reaper;
    }

    /** Returns when nothing of that world is left. */
    public void dismiss(Reaper ofWorld) throws SystemException {
        ofWorld.close(() -> tell("forget " + ofWorld.shell.id));
    }

    private static Reaper start(Path folder, String host, Descriptor lastWords, Descriptor lifeline)
            throws IOException {
        String script;
        try (InputStream in = Reaper.class.getResourceAsStream("reaper.sh")) {
            if (in == null) {
                throw new IOException("this build lacks reaper.sh");
            }
            script = new String(in.readAllBytes(), ISO_8859_1);
        }
        Pipe orders = Descriptor.pipe();
        // In a variable, so that a list of processes stays readable.
        Child shell;
        try {
            shell = Child.start(
                    List.of(
                            "/bin/sh",
                            "-c",
                            "eval \"$script\"",
                            "espalier-reaper",
                            "" + ProcessHandle.current().pid(),
                            Raw.of("" + folder),
                            Raw.of(host)),
                    Map.of(
                            "script",
                            script,
                            "PATH",
                            "/usr/bin:/bin:" + ThisProcess.environment().getOrDefault("PATH", "/sbin")),
                    orders.reading(),
                    lastWords,
                    Descriptor.NOTHING,
                    lifeline);
        } catch (IOException e) {
            orders.writing().close();
            Files.delete(folder);
            throw e;
        } finally {
            orders.reading().close();
        }
        return new Reaper(folder, shell, orders.writing());
    }

    private static Path newFolder() throws IOException {
        String asked = System.getenv().getOrDefault("TMPDIR", "");
        Path parent = Path.of(asked.matches("/[ -~]*") && Files.isDirectory(Path.of(asked)) ? asked : "/tmp");
        try {
            return Files.createTempDirectory(parent, "espalier-");
        } catch (IOException e) {
            throw new IOException("cannot make a folder in " + parent + "; set TMPDIR to one that is writable", e);
        }
    }

    /** Returns a folder that only this user can read. */
    public Path folder() {
        return folder;
    }

    /** The rank's session gets SIGTERM at the end, and SIGKILL 2 s later. */
    public void watchRank(Child rank) {
        watch("rank", rank);
    }

    /** The session of a process that stands for a daemon gets 6 s to end by itself, and then SIGKILL. */
    public void watchStarter(Child starter) {
        watch("starter", starter);
    }

    /** The starter must have ended. */
    public synchronized void forgetStarter(Child starter) throws SystemException {
        if (!closed && wards.remove(starter)) {
            tell("forget " + starter.id);
            starter.reap();
        }
    }

    /** Ends the ranks now, without waiting. */
    public void stopRanks() {
        tell("stop");
    }

    /** Returns whether {@link #stopRanks} has done all that it can. */
    public boolean hasStoppedRanks() {
        return Files.exists(folder.resolve("stopped"));
    }

    /** Stops all processes of the ranks, or lets them go on, without waiting. */
    public void suspendRanks(boolean suspended) {
        tell(suspended ? "suspend" : "resume");
    }

    /** Returns when nothing is left. */
    public void close() throws SystemException {
        close(() -> {});
    }

    private synchronized void close(Runnable beforeItsIdIsFree) throws SystemException {
        if (!closed) {
            closed = true;
            orders.close();
            shell.await();
            beforeItsIdIsFree.run();
            shell.reap();
            for (Child ward : wards) {
                ward.reap();
            }
        }
    }

    private synchronized void watch(String kind, Child child) {
        wards.add(child);
        if (!tell(kind + " " + child.id)) {
            child.terminate();
        }
    }

    private synchronized boolean tell(String order) {
        try {
            if (!closed) {
                orders.write((order + "\n").getBytes(ISO_8859_1));
                return true;
            }
        } catch (SystemException reaperWasKilled) {
            wards.forEach(Child::terminate);
        }
        return false;
    }
}
