package io.espalier.launch.pmix;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads libpmix's own account of its version, such as {@code OpenPMIx 4.2.2 (PMIx Standard: 4.2, ...)}. */
public final class PmixVersion {
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1,4}(\\.[0-9]+)+");
    private static final Pattern FILE = Pattern.compile("/libpmix\\.so\\.2\\.([0-9]{1,6})");
    private static final int OLDEST = 4;

    private PmixVersion() {}

    /** Returns the version number, or an empty string for a library that is too old to serve with. */
    static String of(String text) {
        Matcher number = NUMBER.matcher(text);
        return number.find() && major(number.group()) >= OLDEST ? number.group() : "";
    }

    /** Returns a number that is equal for versions whose fence data can be mixed. That of 6 crashes 4. */
    public static int family(String version) {
        return major(version) == 5 ? 4 : major(version);
    }

    /**
     * Returns a number that grows with each release that adds to the interface, or 0 if the file's real name has none.
     * It is the 6 of {@code libpmix.so.2.6.2}, and can be had without loading the library.
     */
    static int revisionOf(String text) {
        Matcher name = FILE.matcher(text);
        return name.find() ? Integer.parseInt(String.valueOf(name.group(1))) : 0;
    }

    private static int major(String version) {
        return Integer.parseInt(version.substring(0, version.indexOf('.')));
    }
}
