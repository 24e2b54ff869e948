package io.espalier.launch.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Pointer;
import com.sun.jna.StringArray;
import java.util.List;

/**
 * Raw strings, in which each char is one byte. Arguments, variables and paths are kept so, because the JDK decodes them
 * by the locale, and loses what that cannot hold.
 */
public final class Raw {
    private Raw() {}

    public static String of(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** Returns the text for a message. */
    public static String toText(String raw) {
        return new String(raw.getBytes(ISO_8859_1), UTF_8);
    }

    public static byte[] toC(String raw) {
        return (raw + '\0').getBytes(ISO_8859_1);
    }

    static Pointer toC(List<String> raws) {
        return new StringArray(raws.toArray(new String[0]), ISO_8859_1.name());
    }
}
