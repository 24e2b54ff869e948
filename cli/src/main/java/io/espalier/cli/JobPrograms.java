package io.espalier.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParameterException;

/**
 * The programs of a job, which colons part.
 *
 * @param laterHosts the placement options of all programs but the first
 */
record JobPrograms(List<ProgramOptions> programs, List<ProgramHosts> laterHosts) {
    /** Without {@code -c} and {@code -f}, which common tools take after a colon. */
    private static final Pattern RANKS_OR_HOSTS =
            Pattern.compile("(^| )--?((n|np|N|ppn|npernode)[ =]?[0-9]+ |(H|hosts?|hostfile|machinefile)[ =])");

    @Command(name = "run")
    private static final class Later {
        @Mixin
        ProgramHosts hosts = new ProgramHosts();

        @Mixin
        ProgramOptions program = new ProgramOptions();
    }

    /**
     * Cuts the later programs from the first one's command.
     *
     * @param words the whole command line
     */
    static JobPrograms split(ProgramOptions first, List<String> words, CommandLine run) {
        JobPrograms job = new JobPrograms(new ArrayList<>(List.of(first)), new ArrayList<>());
        for (ProgramOptions last = first; ; ) {
            List<String> command = last.command;
            int before = words.size() - command.size() - 1;
            int colon = nextColon(command, words.get(before).equals("--"));
            if (colon < 0) {
                return job;
            } else if (colon == 0 || colon == command.size() - 1) {
                throw new ParameterException(run, "a colon must stand between two programs");
            }
            Later later;
            try {
                later = parse(command.subList(colon + 1, command.size()));
            } catch (ParameterException e) {
                throw new ParameterException(
                        run,
                        "after a colon: " + e.getMessage() + ". Options for the whole job go before its first program,"
                                + " and -- before a program keeps a colon among its arguments");
            }
            last.command = command.subList(0, colon);
            last = later.program;
            job.programs.add(later.program);
            job.laterHosts.add(later.hosts);
        }
    }

    /** After {@code --} the words are the program's own, as in {@code cut -d : -f 1}, unless ranks or hosts follow. */
    private static int nextColon(List<String> command, boolean afterDashes) {
        for (int index = 0; index < command.size(); index++) {
            if (command.get(index).equals(":")
                    && (!afterDashes || asksForRanks(command.subList(index + 1, command.size())))) {
                return index;
            }
        }
        return -1;
    }

    /** It does not parse them, because a mistake among them must be reported, and not passed to the program before. */
    private static boolean asksForRanks(List<String> words) {
        String upToColon = words.stream()
                .takeWhile(word -> !word.equals(":"))
                .map(word -> word.replace(' ', '_'))
                .collect(Collectors.joining(" "));
        return upToColon.startsWith("-") && RANKS_OR_HOSTS.matcher(upToColon).find();
    }

    private static Later parse(List<String> words) {
        Later later = new Later();
        Main.strict(new CommandLine(later).setStopAtPositional(true)).parseArgs(words.toArray(new String[0]));
        return later;
    }
}
