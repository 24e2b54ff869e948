package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The structures and constants of {@code pmix_common.h}, which are the same in libpmix 4 to 6 on 64-bit hosts. */
final class Layouts {
    static final int SUCCESS = 0;
    static final int TIMEOUT = -24;
    static final int UNREACHABLE = -25;
    static final int BAD_PARAMETER = -27;
    static final int NOT_FOUND = -46;
    static final int NOT_SUPPORTED = -47;
    static final int DUPLICATE_KEY = -53;
    static final int LOST_CONNECTION = -61;
    static final int FAILED_TO_LAUNCH = -181;

    /** Success, with no callback to follow. */
    static final int DONE = -157;

    static final short BOOL = 1;
    static final short STRING = 3;
    static final short SIZE = 4;
    static final short INT = 6;
    static final short UINT32 = 14;
    static final short STATUS = 20;
    static final short PROC = 22;
    static final short INFO = 24;
    static final short BYTE_OBJECT = 27;
    static final short ARRAY = 39;
    static final short RANK = 40;
    static final short VARIABLE = 46;

    static final int EVERY_RANK = -2;

    static final int PROC_BYTES = 260;
    static final int PROC_RANK = 256;

    static final int ARRAY_BYTES = 24;
    static final int ARRAY_COUNT = 8;
    static final int ARRAY_ITEMS = 16;

    static final int CPUSET_BYTES = 16;

    /** A {@code pmix_value_t} has its type and then its data, which for a byte object is a pointer and a length. */
    static final int VALUE_BYTES = 32;

    static final int VALUE_DATA = 8;
    static final int VALUE_LENGTH = 16;

    static final int INFO_BYTES = 552;

    /** Where the {@code pmix_value_t} starts, with its type. */
    static final int INFO_TYPE = 520;

    static final int INFO_VALUE = 528;

    private Layouts() {}

    static Memory proc(String namespace, int rank) {
        return procs(namespace, new int[] {rank});
    }

    static Memory procs(String namespace, int[] ranks) {
        Memory procs = new Memory((long) ranks.length * PROC_BYTES);
        procs.clear();
        long at = 0;
        for (int rank : ranks) {
            procs.setString(at, namespace);
            procs.setInt(at + PROC_RANK, rank);
            at += PROC_BYTES;
        }
        return procs;
    }

    static String namespace(Pointer proc) {
        return proc.getString(0);
    }

    static int rank(Pointer proc) {
        return proc.getInt(PROC_RANK);
    }

    /** Returns the {@code PMIX_TIMEOUT} among these directives, where 0 means none. */
    static Optional<Duration> timeout(Pointer infos, long count) {
        for (long at = 0; at < count * INFO_BYTES; at += INFO_BYTES) {
            if (infos.getString(at).equals("pmix.timeout") && infos.getInt(at + INFO_VALUE) > 0) {
                return Optional.of(Duration.ofSeconds(infos.getInt(at + INFO_VALUE)));
            }
        }
        return Optional.empty();
    }

    /** Returns each {@code pmix_info_t} of the array, which may be null if it has none. */
    static List<Pointer> each(Pointer infos, long count) {
        List<Pointer> all = new ArrayList<>();
        for (long at = 0; at < count * INFO_BYTES; at += INFO_BYTES) {
            all.add(infos.share(at));
        }
        return all;
    }

    static Optional<Pointer> find(Pointer infos, long count, String key) {
        return each(infos, count).stream()
                .filter(info -> info.getString(0).equals(key))
                .findFirst();
    }

    /** Returns the raw string to which the word at this offset points, or an empty one for null. */
    static String raw(Pointer structure, long offset) {
        return structure.getLong(offset) == 0
                ? ""
                : structure.getPointer(offset).getString(0, ISO_8859_1.name());
    }

    /** Likewise for an array of strings that ends with null. */
    static List<String> raws(Pointer array) {
        return Pointer.nativeValue(array) == 0 ? List.of() : List.of(array.getStringArray(0, ISO_8859_1.name()));
    }

    /** Returns the bytes of an info whose value is a byte object. */
    static byte[] byteObject(Pointer info) {
        return bytes(info.getPointer(INFO_VALUE), info.getLong(INFO_TYPE + VALUE_LENGTH));
    }

    /** Returns the strings that have one of these keys. */
    static List<String> texts(Pointer infos, long count, Set<String> keys) {
        List<String> texts = new ArrayList<>();
        for (long at = 0; at < count * INFO_BYTES; at += INFO_BYTES) {
            if (keys.contains(infos.getString(at))
                    && infos.getShort(at + INFO_TYPE) == STRING
                    && infos.getLong(at + INFO_VALUE) != 0) {
                texts.add(infos.getPointer(at + INFO_VALUE).getString(0, "UTF-8"));
            }
        }
        return texts;
    }

    /** The pointer may be null if the length is 0. */
    static byte[] bytes(Pointer data, long length) {
        return length == 0 ? new byte[0] : data.getByteArray(0, Math.toIntExact(length));
    }
}
