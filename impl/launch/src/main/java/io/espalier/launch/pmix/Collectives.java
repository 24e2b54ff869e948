package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Callback;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Records;
import io.espalier.launch.control.Subset;
import io.espalier.launch.pmi.KeyStore;
import io.espalier.launch.pmi.RankServices;
import io.espalier.node.Gathered;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The upcalls that all of a host's members make together, and that go on a fence of the tree's. */
final class Collectives {
    private static final String CONTEXT_WANTED = "pmix.grp.actxid";
    private static final String ENDPOINTS = "pmix.grp.endpt";

    private final Namespaces namespaces;
    private final LateCalls calls;
    private final AtomicLong lastContext;

    /** What libpmix reads later, by the number with which it then calls {@link #release}. */
    private final Map<Long, Infos> lent;

    private final OfRelease release;

    public interface OfRelease extends Callback {
        void invoke(long number);
    }

    /** How a collective ended, with each host's data in the order of the members. */
    private record Ending(int status, List<ByteBuffer> pieces) {}

    Collectives(Namespaces namespaces, LateCalls calls, int daemon) {
        Map<Long, Infos> held = new ConcurrentHashMap<>();
        this.namespaces = namespaces;
        this.calls = calls;
        // Daemons never share an id, so no two groups get the same context.
        this.lastContext = new AtomicLong((daemon + 1L) << 40);
        this.lent = held;
        this.release = number -> Optional.ofNullable(held.remove(number)).ifPresent(infos -> infos.close());
    }

    int fence(
            Pointer procs,
            long procCount,
            Pointer infos,
            long infoCount,
            Pointer data,
            long length,
            Pointer callback,
            Pointer context) {
        Optional<Subset> members = namespaces.subset("", procs, procCount);
        if (members.isEmpty()) {
            return Layouts.BAD_PARAMETER;
        }
        byte[] brought = Layouts.bytes(data, length);
        // The data is the host's to free.
        Native.free(Pointer.nativeValue(data));
        var unused = enter(members.orElseThrow(), brought, Layouts.timeout(infos, infoCount))
                .thenAccept(
                        ending -> calls.run(() -> Libpmix.answer(callback, context, ending.status(), ending.pieces())));
        return Layouts.SUCCESS;
    }

    /** Serves a disconnect too. */
    int connect(Pointer procs, long procCount, Pointer infos, long infoCount, Pointer callback, Pointer context) {
        Optional<Subset> members = namespaces.subset("", procs, procCount);
        if (members.isEmpty()) {
            return Layouts.NOT_FOUND;
        }
        var unused = meet(members.orElseThrow(), new byte[0], Layouts.timeout(infos, infoCount))
                .thenAccept(ending -> calls.answer(callback, ending.status(), Pointer.nativeValue(context)));
        return Layouts.SUCCESS;
    }

    /** Constructs or destructs a group. Each host offers a context, and the first member's counts. */
    int group(
            int operation,
            Pointer name,
            Pointer procs,
            long procCount,
            Pointer infos,
            long infoCount,
            Pointer callback,
            Pointer context) {
        Optional<Subset> members = namespaces.subset("group " + name.getString(0, ISO_8859_1.name()), procs, procCount);
        if (members.isEmpty()) {
            return Layouts.NOT_FOUND;
        } else if (Layouts.find(infos, infoCount, "pmix.grp.add").isPresent()) {
            servicesOf(members.orElseThrow())
                    .ifPresent(services -> services.note("PMIX_GROUP_ADD_MEMBERS is not served"));
            return Layouts.NOT_SUPPORTED;
        }
        boolean wantsContext = Layouts.find(infos, infoCount, CONTEXT_WANTED).isPresent();
        byte[] endpoints = Layouts.find(infos, infoCount, ENDPOINTS)
                .map(info -> Layouts.byteObject(info))
                .orElse(new byte[0]);
        byte[] membership = Layouts.bytes(procs, procCount * Layouts.PROC_BYTES);
        long offered = lastContext.incrementAndGet();
        byte[] brought = ByteBuffer.allocate(Long.BYTES + endpoints.length)
                .putLong(offered)
                .put(endpoints)
                .array();
        var unused = meet(members.orElseThrow(), brought, Layouts.timeout(infos, infoCount))
                .thenAccept(ending -> {
                    Infos results = resultsOf(ending.pieces(), wantsContext).procs("pmix.grp.mbrs", membership);
                    lent.put(offered, results);
                    calls.answer(
                            callback,
                            ending.status(),
                            results.toNative(),
                            results.count(),
                            Pointer.nativeValue(context),
                            release,
                            offered);
                });
        return Layouts.SUCCESS;
    }

    private static Infos resultsOf(List<ByteBuffer> pieces, boolean wantsContext) {
        Infos results = new Infos();
        ByteArrayOutputStream endpoints = new ByteArrayOutputStream();
        for (ByteBuffer piece : pieces) {
            if (piece.hasRemaining()) {
                long offered = piece.getLong();
                if (wantsContext && results.count() == 0) {
                    results.size("pmix.grp.ctxid", offered);
                }
                endpoints.writeBytes(Records.toArray(piece));
            }
        }
        return endpoints.size() == 0 ? results : results.bytes(ENDPOINTS, endpoints.toByteArray());
    }

    /** Afterwards the members ask libpmix about each other's worlds. */
    private CompletableFuture<Ending> meet(Subset members, byte[] data, Optional<Duration> timeout) {
        return CompletableFuture.allOf(members.parts().stream()
                        .<CompletableFuture<?>>map(part -> namespaces.learn(part.world()))
                        .toArray(count -> new CompletableFuture<?>[count]))
                .thenCompose(unused -> enter(members, data, timeout));
    }

    private CompletableFuture<Ending> enter(Subset members, byte[] data, Optional<Duration> timeout) {
        Ending failed = new Ending(Layouts.UNREACHABLE, List.of());
        Optional<RankServices> services = servicesOf(members);
        if (services.isEmpty()) {
            return CompletableFuture.completedFuture(failed);
        }
        return services.orElseThrow()
                .fence(members, data, timeout.orElse(Jobs.FOREVER))
                .<Ending>thenApply(result -> result.isPresent()
                        ? new Ending(Layouts.SUCCESS, pieces(result.orElseThrow()))
                        : new Ending(Layouts.TIMEOUT, List.of()))
                .<Ending>thenApply(ending -> {
                    if (ending.pieces().stream().noneMatch(piece -> KeyStore.isMarked(piece))) {
                        return ending;
                    }
                    services.orElseThrow().note("some ranks of the world use PMIx, and others PMI-1");
                    return failed;
                })
                .exceptionally(problem -> failed);
    }

    private Optional<RankServices> servicesOf(Subset members) {
        for (Subset.Part part : members.parts()) {
            Optional<RankServices> services = namespaces.services(part.world());
            if (services.isPresent()) {
                return services;
            }
        }
        return Optional.empty();
    }

    private static List<ByteBuffer> pieces(Gathered result) {
        List<ByteBuffer> pieces = new ArrayList<>();
        for (int member = 0; member < result.size(); member++) {
            pieces.add(result.view(member));
        }
        return pieces;
    }
}
