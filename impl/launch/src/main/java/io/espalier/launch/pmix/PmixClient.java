package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.espalier.core.Ranks;
import io.espalier.launch.pmi.FenceClient;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Speaks PMIx to a launcher, through the client's side of libpmix. */
public final class PmixClient implements FenceClient {
    private static final byte GLOBAL_SCOPE = 3;

    /** These say that there was no fence to judge, and not that one failed. */
    private static final Set<Integer> NO_SERVICE =
            Set.of(Layouts.UNREACHABLE, Layouts.LOST_CONNECTION, Layouts.NOT_SUPPORTED);

    private final Libpmix library;
    private final String namespace;
    private final int rank;
    private final int size;

    private PmixClient(Libpmix library, String namespace, int rank, int size) {
        this.library = library;
        this.namespace = namespace;
        this.rank = rank;
        this.size = size;
    }

    /** A namespace alone does not mean a server. The address has a variable for each version of the protocol. */
    public static boolean isOffered(Map<String, String> environment) {
        return environment.keySet().stream().anyMatch(name -> name.startsWith("PMIX_SERVER_URI"));
    }

    public static FenceClient open(Libpmix library) throws IOException {
        try (Memory self = Layouts.proc("", 0)) {
            library.call("PMIx_Init", self, Libpmix.NULL, 0L);
            String namespace = Layouts.namespace(self);
            try (Memory job = Layouts.proc(namespace, Layouts.EVERY_RANK)) {
                long[] value = new long[1];
                library.call("PMIx_Get", job, "pmix.job.size", Libpmix.NULL, 0L, value);
                int size = new Pointer(value[0]).getInt(Layouts.VALUE_DATA);
                Native.free(value[0]);
                return new PmixClient(library, namespace, Layouts.rank(self), size);
            }
        }
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public String protocol() {
        return "PMIx " + library.version();
    }

    @Override
    public boolean hasFenceOptions() {
        return true;
    }

    @Override
    public void put(String key, String text) throws IOException {
        try (Memory bytes = new Memory(text.length());
                Memory value = new Memory(Layouts.VALUE_BYTES)) {
            bytes.write(0, text.getBytes(ISO_8859_1), 0, text.length());
            value.clear();
            value.setShort(0, Layouts.BYTE_OBJECT);
            value.setPointer(Layouts.VALUE_DATA, bytes);
            value.setLong(Layouts.VALUE_LENGTH, text.length());
            library.call("PMIx_Put", GLOBAL_SCOPE, key, value);
        }
        library.call("PMIx_Commit");
    }

    @Override
    public Optional<String> fence(Ranks members, boolean collect, int timeoutSeconds) throws IOException {
        // MPI libraries name the whole job by the wildcard, and launchers treat that apart.
        int[] named = members.size() == size
                ? new int[] {Layouts.EVERY_RANK}
                : members.stream().toArray();
        try (Memory procs = Layouts.procs(namespace, named);
                Infos options = new Infos()) {
            if (collect) {
                options.flag("pmix.collect");
            }
            if (timeoutSeconds > 0) {
                options.integer("pmix.timeout", timeoutSeconds);
            }
            Object array = options.count() == 0 ? Libpmix.NULL : options.toNative();
            int status = library.status("PMIx_Fence", procs, (long) named.length, array, options.count());
            if (NO_SERVICE.contains(status)) {
                throw new IOException("PMIx_Fence among ranks " + members + " failed with " + library.name(status));
            }
            return status == Layouts.SUCCESS || status == Layouts.DONE
                    ? Optional.empty()
                    : Optional.of(library.name(status));
        }
    }

    @Override
    public Optional<String> get(int owner, String key, int length) throws IOException {
        long[] found = new long[1];
        try (Memory proc = Layouts.proc(namespace, owner)) {
            // PMIX_IMMEDIATE would keep the server from fetching a value now, but libpmix 5 then finds no remote one.
            int status = library.status("PMIx_Get", proc, key, Libpmix.NULL, 0L, found);
            if (status == Layouts.NOT_FOUND) {
                return Optional.empty();
            } else if (status != Layouts.SUCCESS) {
                throw new IOException("PMIx_Get failed with " + library.name(status));
            }
        }
        Pointer value = new Pointer(found[0]);
        Optional<String> text = Optional.empty();
        if (value.getShort(0) == Layouts.BYTE_OBJECT) {
            long bytes = value.getLong(Layouts.VALUE_DATA);
            text = Optional.of(
                    new String(Layouts.bytes(new Pointer(bytes), value.getLong(Layouts.VALUE_LENGTH)), ISO_8859_1));
            Native.free(bytes);
        }
        Native.free(found[0]);
        return text;
    }

    @Override
    public void finish() throws IOException {
        library.call("PMIx_Finalize", Libpmix.NULL, 0L);
    }
}
