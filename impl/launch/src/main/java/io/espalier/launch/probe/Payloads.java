package io.espalier.launch.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.SplittableRandom;
import java.util.zip.CRC32;

/** The values that ranks put. Each names its fence and its rank, so a stale or misplaced one is told at a glance. */
final class Payloads {
    static final String MISSING = "(missing)";

    private static final String LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    private static final int SHOWN = 16;

    private Payloads() {}

    /** The rest is random, or PMIx would compress a large value into a small one. */
    static String of(int fence, int rank, int length) {
        StringBuilder value = new StringBuilder("f" + fence + "r" + rank);
        SplittableRandom random = new SplittableRandom((long) fence << 32 | rank);
        while (value.length() < length) {
            value.append(LETTERS.charAt(random.nextInt(LETTERS.length())));
        }
        return value.substring(0, length);
    }

    /** Returns what stands for the value in a history. */
    static String summary(String value) {
        if (value.length() <= SHOWN) {
            return value;
        }
        CRC32 checksum = new CRC32();
        checksum.update(value.getBytes(ISO_8859_1));
        return value.substring(0, SHOWN / 2) + "+" + (value.length() - SHOWN / 2) + "#"
                + Long.toHexString(checksum.getValue());
    }
}
