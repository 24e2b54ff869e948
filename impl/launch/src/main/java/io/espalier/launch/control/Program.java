package io.espalier.launch.control;

import java.util.List;

/**
 * One of the programs of a job. All strings are raw.
 *
 * @param variables of the form {@code NAME=VALUE}, which replace those of the launcher and the host
 * @param directory an absolute path
 */
public record Program(List<String> command, List<String> variables, String directory) {
    /** A variable with folders in which the program is looked for before the {@code PATH}. */
    public static final String SEARCH_FIRST = "ESPALIER_SPAWN_PATH";
}
