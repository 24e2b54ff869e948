package io.espalier.cli;

import io.espalier.launch.control.Program;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** One program of a job, with its variables and its directory. */
final class ProgramOptions {
    @Option(names = "-x", paramLabel = "NAME[=VALUE]", description = "Set a variable, or pass on the launcher's own.")
    List<String> exported = new ArrayList<>();

    @Option(
            names = "--env",
            paramLabel = "NAME VALUE",
            parameterConsumer = Assignments.class,
            description = "Set a variable for this program.")
    List<String> assigned = new ArrayList<>();

    @Option(
            names = {"--wdir", "--wd"},
            paramLabel = "FOLDER",
            description = "Where this program runs. Default: here.")
    String directory = "";

    @Parameters(
            arity = "1..*",
            paramLabel = "PROGRAM",
            description = "The program and its arguments. A colon starts the options of a further program.")
    List<String> command = new ArrayList<>();

    /**
     * All strings are raw, these options' too.
     *
     * @param ofJob the assignments for all programs
     */
    Program toProgram(List<String> ofJob, Map<String, String> launcher, String here) {
        String folder = directory.isEmpty() ? here : directory.startsWith("/") ? directory : here + "/" + directory;
        List<String> entries = new ArrayList<>(directory.isEmpty() ? List.of() : List.of("PWD=" + folder));
        entries.addAll(ofJob);
        for (String entry : exported) {
            if (entry.contains("=")) {
                entries.add(entry);
            } else if (launcher.containsKey(entry)) {
                entries.add(entry + "=" + launcher.get(entry));
            }
        }
        entries.addAll(assigned);
        Map<String, String> lastByName = new LinkedHashMap<>();
        entries.forEach(entry -> lastByName.put(entry.split("=", 2)[0], entry));
        return new Program(command, List.copyOf(lastByName.values()), folder);
    }
}
