package io.espalier.kit.tlc;

import io.espalier.kit.BadInputException;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Runs TLC as a child process, because it keeps static state and leaves threads behind. */
final class ChildTlc implements Tlc {
    private static final int WALK_DEPTH = 150;

    private final @Nullable Path officialJar;

    private record Ran(int status, String output) {}

    ChildTlc(@Nullable Path officialJar) {
        if (officialJar != null && !officialJar.toFile().isFile()) {
            throw new BadInputException(officialJar + ": no such file");
        }
        this.officialJar = officialJar;
    }

    @Override
    public Verdict check(Model model, int workers, Consumer<String> progress) {
        Model watched = Witnesses.watching(model);
        Model checked = PlusCal.translated(watched, (file, text) -> translate(model, file, text));
        try (Workspace workspace = Workspace.of(checked)) {
            Ran ran = run(command(checked, workers, workspace.folder()), workspace.folder(), progress);
            Verdict verdict = TlcOutput.read(model, ran.status(), ran.output());
            checked.files().forEach((file, text) -> {
                String before = watched.files().getOrDefault(file, text);
                if (!text.equals(before) && PlusCal.differ(text, before)) {
                    progress.accept("the translation in " + file + " is missing or out of date, so a copy got one");
                }
            });
            return verdict;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The translator is the one in TLC's jar. It too keeps static state, and it ends the JVM on an error. */
    private String translate(Model model, String file, String text) {
        try (Workspace workspace = Workspace.of(Map.of(file, text))) {
            List<String> command = java(1, workspace.folder(), "pcal.trans");
            command.addAll(List.of("-nocfg", file));
            Ran ran = run(command, workspace.folder(), line -> {});
            // After some errors its exit status is 0, and the file is as it was.
            if (ran.status() != 0 || !ran.output().contains("New file " + file + " written")) {
                throw new BadInputException(model.name() + ": cannot translate the PlusCal in " + file + ": "
                        + TlcOutput.complaint(ran.output()));
            }
            return Files.readString(workspace.folder().resolve(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Ran run(List<String> command, Path folder, Consumer<String> progress) throws IOException {
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        StringBuilder output = new StringBuilder();
        int reports = 0;
        try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                output.append(line).append('\n');
                // The first comes after three seconds, however short the run; the others once a minute.
                if (line.startsWith("Progress") && line.contains("s/min") && reports++ > 0) {
                    progress.accept(line.substring(line.lastIndexOf(": ") + 2));
                }
            }
            return new Ran(process.onExit().join().exitValue(), output.toString());
        } finally {
            process.destroyForcibly();
        }
    }

    private List<String> java(int compilerLevel, Path folder, String mainClass) {
        Path tlc = officialJar != null ? officialJar.toAbsolutePath() : locationOf(tlc2.TLC.class);
        return new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=" + compilerLevel,
                "-Dfile.encoding=UTF-8",
                // TLC unpacks its standard modules there, where two runs would overwrite each other's.
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                tlc + File.pathSeparator + locationOf(TlcMain.class),
                mainClass));
    }

    private List<String> command(Model model, int workers, Path folder) {
        // A brief check is over before the optimising compiler has paid for itself.
        List<String> command = java(Models.isBrief(model.name()) ? 1 : 4, folder, TlcMain.class.getName());
        // Only one worker searches strictly breadth first, and so finds a shortest witness.
        int used = model.walks() > 0 || model.meantToViolate() != null ? 1 : workers;
        command.addAll(List.of("-config", Workspace.CONFIG + ".cfg", "-workers", Integer.toString(used)));
        // A JVM refuses to start with two collectors.
        if (Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .noneMatch(name -> System.getenv().getOrDefault(name, "").matches("(?s).*-XX:\\+Use\\w+GC\\b.*"))) {
            command.add(1, "-XX:+UseParallelGC");
        }
        if (model.walks() > 0) {
            command.addAll(List.of("-seed", "1", "-depth", "" + WALK_DEPTH, "-simulate", "num=" + model.walks()));
        }
        command.add(model.module());
        return command;
    }

    private static Path locationOf(Class<?> type) {
        CodeSource source = type.getProtectionDomain().getCodeSource();
        if (source == null) {
            throw new IllegalStateException("cannot tell where " + type + " was loaded from");
        }
        try {
            return Path.of(source.getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public Evaluator load(Model model) {
        return LoadedModel.load(model);
    }
}
