package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Reply;
import io.espalier.launch.pmi.RankServices;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The upcalls that publish names and look them up, which the launcher answers. */
final class NameCalls {
    /** A {@code pmix_pdata_t} has the publisher, the key and the value. */
    private static final int DATUM_BYTES = 808;

    private static final int DATUM_VALUE = 776;
    private static final int FIRST_READ = 1;
    private static final Set<Integer> NARROW_RANGES = Set.of(3, 7);

    private final Namespaces namespaces;
    private final LateCalls calls;

    NameCalls(Namespaces namespaces, LateCalls calls) {
        this.namespaces = namespaces;
        this.calls = calls;
    }

    int publish(Pointer proc, Pointer infos, long count, Pointer callback, Pointer context) {
        List<Call.Entry> entries = new ArrayList<>();
        for (Pointer info : Layouts.each(infos, count)) {
            String key = info.getString(0, ISO_8859_1.name());
            // PMIx keeps that prefix for its directives.
            if (!key.startsWith("pmix.")) {
                short type = info.getShort(Layouts.INFO_TYPE);
                if (type != Layouts.BYTE_OBJECT && (type < Layouts.BOOL || type > Layouts.STATUS)) {
                    namespaces
                            .services(namespaces.world(proc))
                            .ifPresent(
                                    services -> services.note("PMIx_Publish is not served for values of type " + type));
                    return Layouts.NOT_SUPPORTED;
                }
                entries.add(new Call.Entry(key, type, valueOf(info, type), namespaces.world(proc), Layouts.rank(proc)));
            }
        }
        Call call = new Call.Publish(
                entries,
                byteOf(infos, count, "pmix.persist") == FIRST_READ,
                !NARROW_RANGES.contains(byteOf(infos, count, "pmix.range")));
        return ask(proc, call, reply -> calls.answer(callback, statusOf(reply), Pointer.nativeValue(context)));
    }

    int unpublish(Pointer proc, Pointer keys, Pointer infos, long count, Pointer callback, Pointer context) {
        return ask(
                proc,
                new Call.Unpublish(Layouts.raws(keys)),
                reply -> calls.answer(callback, statusOf(reply), Pointer.nativeValue(context)));
    }

    int lookup(Pointer proc, Pointer keys, Pointer infos, long count, Pointer callback, Pointer context) {
        List<String> wanted = Layouts.raws(keys);
        // The standard has a number, where 0 is all. Open MPI gives a flag.
        int awaited = Layouts.find(infos, count, "pmix.wait")
                .map(wait -> wait.getShort(Layouts.INFO_TYPE) == Layouts.BOOL
                        ? (wait.getByte(Layouts.INFO_VALUE) == 0 ? 0 : wanted.size())
                        : wait.getInt(Layouts.INFO_VALUE) > 0 ? wait.getInt(Layouts.INFO_VALUE) : wanted.size())
                .orElse(0);
        long timeout =
                Layouts.timeout(infos, count).map(limit -> limit.toMillis()).orElse(0L);
        return ask(
                proc,
                new Call.Lookup(wanted, Math.min(awaited, wanted.size()), timeout),
                reply -> answer(reply, callback, context));
    }

    /** libpmix has copied the data when the callback returns. */
    private void answer(Reply reply, Pointer callback, Pointer context) {
        List<Call.Entry> entries = reply instanceof Reply.Found found ? found.entries() : List.of();
        try (Infos owner = new Infos()) {
            Memory data = owner.allocate((long) Math.max(1, entries.size()) * DATUM_BYTES);
            for (int index = 0; index < entries.size(); index++) {
                write(entries.get(index), data.share((long) index * DATUM_BYTES), owner);
            }
            calls.answer(callback, statusOf(reply), data, (long) entries.size(), Pointer.nativeValue(context));
        }
    }

    private void write(Call.Entry entry, Pointer datum, Infos owner) {
        byte[] value = Records.toArray(entry.value());
        datum.setString(0, namespaces.name(entry.world()));
        datum.setInt(Layouts.PROC_RANK, entry.rank());
        datum.setString(Layouts.PROC_BYTES, entry.key(), ISO_8859_1.name());
        datum.setShort(DATUM_VALUE, (short) entry.type());
        if (entry.type() == Layouts.STRING || entry.type() == Layouts.BYTE_OBJECT) {
            datum.setPointer(DATUM_VALUE + Layouts.VALUE_DATA, owner.copy(value));
            datum.setLong(DATUM_VALUE + Layouts.VALUE_LENGTH, value.length);
        } else {
            datum.write(DATUM_VALUE + Layouts.VALUE_DATA, value, 0, value.length);
        }
    }

    /** A number or a time lies in the value itself. */
    private static ByteBuffer valueOf(Pointer info, short type) {
        return type == Layouts.STRING
                ? ISO_8859_1.encode(Layouts.raw(info, Layouts.INFO_VALUE))
                : ByteBuffer.wrap(
                        type == Layouts.BYTE_OBJECT
                                ? Layouts.byteObject(info)
                                : info.getByteArray(Layouts.INFO_VALUE, 2 * Long.BYTES));
    }

    private static int byteOf(Pointer infos, long count, String key) {
        return Layouts.find(infos, count, key)
                .map(info -> (int) info.getByte(Layouts.INFO_VALUE))
                .orElse(0);
    }

    private int ask(Pointer proc, Call call, Consumer<Reply> then) {
        Optional<RankServices> services = namespaces.services(namespaces.world(proc));
        if (services.isEmpty()) {
            return Layouts.NOT_FOUND;
        }
        var unused = services.orElseThrow().ask(Layouts.rank(proc), call).thenAccept(then);
        return Layouts.SUCCESS;
    }

    private static int statusOf(Reply reply) {
        if (reply instanceof Reply.Missing) {
            return Layouts.NOT_FOUND;
        } else if (reply instanceof Reply.Taken) {
            return Layouts.DUPLICATE_KEY;
        } else if (reply instanceof Reply.TimedOut) {
            return Layouts.TIMEOUT;
        }
        return reply instanceof Reply.Refused ? Layouts.UNREACHABLE : Layouts.SUCCESS;
    }
}
