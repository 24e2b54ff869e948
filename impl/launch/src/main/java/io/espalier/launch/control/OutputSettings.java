package io.espalier.launch.control;

/**
 * Where the ranks' output goes.
 *
 * @param shown whether it goes to the client's own streams
 * @param folder where each rank gets files for it, or empty
 * @param numbered whether the first world's files are in a folder of its number, as those of spawned ones are
 */
public record OutputSettings(boolean shown, boolean tagged, String folder, boolean numbered) {}
