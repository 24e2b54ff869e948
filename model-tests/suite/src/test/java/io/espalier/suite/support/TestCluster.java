package io.espalier.suite.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.cli.Main;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A private cluster for one test: head, where scripts run, and node1 to node4. All share the test's folder. The script
 * {@code run/test-cluster} among the resources makes it.
 */
public final class TestCluster implements AutoCloseable {
    private static final Path RESOURCES = Checkout.ROOT.resolve("model-tests/suite/src/test/resources/run");
    private static final int NOT_ALLOWED = 77;

    private static final String ESPALIER = espalierCommand();

    private final Path folder;
    private final Process process;
    private final ProcessHandle init;
    private final List<ProcessHandle> furniture;
    private final List<String> enter = new ArrayList<>(List.of("nsenter", "--mount", "--pid"));
    private int scripts;

    private TestCluster(Path folder, Process process) throws IOException {
        this.folder = folder;
        this.process = process;
        init = process.children().flatMap(ProcessHandle::children).findAny().orElseThrow();
        furniture = init.descendants().toList();
        enter.add("--target=" + init.pid());
        if (!Files.isSameFile(Path.of("/proc/self/ns/user"), Path.of("/proc/" + init.pid() + "/ns/user"))) {
            enter.addAll(List.of("--user", "--preserve-credentials"));
        }
    }

    /**
     * The command's own script, with this build's classes. Where the build has packaged them, it takes the distribution's
     * jars as users do, since their class-data archives halve each JVM's start.
     */
    private static String espalierCommand() {
        String jar = "" + Main.class.getProtectionDomain().getCodeSource().getLocation();
        Matcher packaged =
                Pattern.compile("/cli/target/espalier-cli-([^/]+)[.]jar$").matcher(jar);
        boolean isPackaged = packaged.find();
        String classPath = isPackaged
                ? Checkout.ROOT.resolve("cli/target/espalier-" + packaged.group(1) + "/lib") + "/*"
                : Checkout.CLASS_PATH;
        String command =
                "source " + quote(List.of("" + Checkout.ROOT.resolve("cli/src/distribution/lib/java.bash"), classPath));
        if (isPackaged && System.getProperty("os.name").equals("Linux")) {
            // The first job makes the archives, which no test's job is to wait for.
            Checkout.run(List.of("bash", "-c", command + " run -n 1 true"));
        }
        return command;
    }

    public static TestCluster open(Path folder, Prerequisite... needs) throws IOException {
        Prerequisite.HOSTS.check();
        Stream.of(needs).forEach(Prerequisite::check);
        Path bin = Files.createDirectory(folder.resolve("bin"));
        writeProgram(bin.resolve("espalier"), "#!/bin/bash\n" + ESPALIER + " \"$@\"\n");

        List<String> command = new ArrayList<>(List.of("" + RESOURCES.resolve("test-cluster")));
        if (List.of(needs).contains(Prerequisite.SSHD)) {
            command.add("--sshd");
        }
        if (List.of(needs).contains(Prerequisite.SLURM)) {
            command.add("--slurm");
        }
        // The cluster lasts as long as its input, so it ends with this JVM too.
        command.addAll(List.of("sh", "-c", "echo ready; exec cat"));
        Path log = folder.resolve("test-cluster.log");
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(log.toFile());
        builder.environment().clear();
        builder.environment()
                .put("PATH", bin + ":" + System.getProperty("java.home") + "/bin:" + System.getenv("PATH"));
        Process process = builder.start();
        if (process.inputReader(UTF_8).readLine() == null) {
            int status = process.onExit().join().exitValue();
            Prerequisite.require(status != NOT_ALLOWED, "private namespaces: " + Checkout.read(log));
            throw new AssertionError("the cluster did not start: " + Checkout.read(log));
        }
        return new TestCluster(folder, process);
    }

    /** Returns the command that launches on the cluster's hosts. No clock matters, unless the arguments set it. */
    public static String espalierRun(String arguments) {
        return Stream.of("--start-timeout", "--loss-timeout", "--fence-warning")
                        .filter(option -> !arguments.contains(option))
                        .map(option -> option + " 5m ")
                        .collect(joining("", "espalier run ", ""))
                + arguments;
    }

    public static String quote(List<String> words) {
        return words.stream()
                .map(word -> "'" + word.replace("'", "'\\''") + "'")
                .collect(joining(" "));
    }

    /** Starts the launcher as the leader of a process group, with the stand-in for ssh. */
    public Job launch(String arguments) {
        return start("exec " + espalierRun("--rsh on " + arguments));
    }

    /** Starts a bash script on head, in the test's folder. */
    public Job start(String script) {
        String name = "script" + ++scripts;
        write(name, "set -eu -o pipefail\nexport LANG=C.UTF-8\necho $$ >" + name + ".pid\n" + script);
        try {
            return new Job(
                    this,
                    name,
                    on("head", List.of("bash", name))
                            .redirectInput(Path.of("/dev/null").toFile())
                            .redirectOutput(file(name + ".out").toFile())
                            .redirectError(file(name + ".err").toFile())
                            .start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Prepares a program to run on the host, in the test's folder. */
    public ProcessBuilder on(String host, List<String> program) {
        List<String> command = new ArrayList<>(enter);
        command.addAll(List.of("" + RESOURCES.resolve("on"), host));
        command.add("cd " + quote(List.of("" + folder)) + " && exec " + quote(program));
        return new ProcessBuilder(command);
    }

    /** Runs a script that must succeed, and returns its output. */
    public String sh(String script) {
        return start(script).endsWith(0).out();
    }

    /** Writes the bash program {@code ./rank}, which has the functions of {@code rank.sh}. */
    public void rank(String script) {
        writeProgram(file("rank"), "#!/bin/bash\nset -eu\n. " + resource("rank.sh") + "\n" + script + "\n");
    }

    /** Builds {@code ./allreduce} with one of the two MPI libraries. */
    public void buildAllreduce(Prerequisite mpi) {
        sh((mpi == Prerequisite.MPICH ? "mpicc.mpich" : "mpicc.openmpi") + " -o allreduce " + resource("allreduce.c"));
    }

    public static String resource(String name) {
        return quote(List.of("" + RESOURCES.resolve(name)));
    }

    public Path file(String name) {
        return folder.resolve(name);
    }

    public void write(String name, String text) {
        writeProgram(file(name), text);
    }

    /** Returns every path in the hosts' TMPDIR and /dev/shm. */
    public List<String> temporaryFiles() {
        return sh("""
                for host in head node{1..4}; do
                  on $host "find \\$TMPDIR /dev/shm -ignore_readdir_race -mindepth 1 -printf '$host:%p\\n' || true"
                done
                """).lines().toList();
    }

    /** Orphans fall to process 1, so after a job's end all that it left is found there. */
    public void assertNoProcessIsLeft() {
        Job.await(() -> strays().isEmpty(), () -> "the end of " + strays());
    }

    public void assertNothingIsLeft() {
        assertNoProcessIsLeft();
        assertThat(temporaryFiles()).as("temporary files").isEmpty();
    }

    private List<String> strays() {
        return init.descendants()
                .filter(stray -> !furniture.contains(stray))
                .map(stray -> stray.info().commandLine().orElse("?"))
                .toList();
    }

    @Override
    public void close() {
        init.destroyForcibly();
        process.onExit().join();
    }

    private static void writeProgram(Path file, String text) {
        try {
            Files.setPosixFilePermissions(Files.writeString(file, text), PosixFilePermissions.fromString("rwxr-xr-x"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
