package io.espalier.launch.pmix;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.espalier.core.Ranks;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.os.Background;
import io.espalier.launch.pmi.RankServices;
import io.espalier.node.Gathered;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What libpmix asks of its host: the table {@code pmix_server_module_t}. All calls come on the library's one progress
 * thread, where a blocking call into the library would deadlock.
 */
final class Upcalls {
    /** More than any version has. Those that are null are not supported. */
    private static final int SLOTS = 64;

    private static final CallbackThreadInitializer STAY_ATTACHED =
            new CallbackThreadInitializer(/* daemon= */ true, /* detach= */ false, "espalier-pmix");

    private final String namespace;
    private final Ranks everyone;
    private final RankServices daemon;
    private final DirectModex modex;
    private final LateCalls calls;

    /** Native code holds no reference that the collector sees. */
    private final List<Callback> kept = new ArrayList<>();

    public interface OfClient extends Callback {
        int invoke(Pointer proc);
    }

    public interface OfAbort extends Callback {
        int invoke(Pointer proc, Pointer serverObject, int code, String message);
    }

    public interface OfFence extends Callback {
        int invoke(
                Pointer procs,
                long procCount,
                Pointer infos,
                long infoCount,
                Pointer data,
                long length,
                Pointer callback,
                Pointer context);
    }

    public interface OfModex extends Callback {
        int invoke(Pointer proc, Pointer infos, long infoCount, Pointer callback, Pointer context);
    }

    public interface OfLog extends Callback {
        void invoke(
                Pointer proc,
                Pointer infos,
                long infoCount,
                Pointer directives,
                long directiveCount,
                Pointer callback,
                Pointer context);
    }

    Upcalls(String namespace, int size, RankServices daemon, DirectModex modex, LateCalls calls) {
        this.calls = calls;
        this.namespace = namespace;
        this.everyone = Ranks.range(0, size);
        this.daemon = daemon;
        this.modex = modex;
    }

    /** The interfaces leave out trailing arguments that are not used, as C's calling convention allows. */
    Memory table() {
        Map<Integer, Callback> slots = Map.of(
                0, (OfClient) proc -> connected(proc),
                1, (OfClient) proc -> finalized(proc),
                2, (OfAbort) (proc, unused, code, message) -> abort(proc, code, message),
                3, (OfFence) this::fence,
                4, (OfModex) this::directModex,
                17,
                        (OfLog) (proc, infos, count, directives, directiveCount, callback, context) ->
                                log(Layouts.rank(proc), infos, count, callback, context),
                // Job control. Only if it exists does the library remove the files that clients register with it.
                19, (OfClient) unused -> Layouts.NOT_SUPPORTED);
        Memory table = new Memory((long) SLOTS * Long.BYTES);
        table.clear();
        slots.forEach((slot, upcall) -> {
            kept.add(upcall);
            Native.setCallbackThreadInitializer(upcall, STAY_ATTACHED);
            table.setPointer((long) slot * Long.BYTES, CallbackReference.getFunctionPointer(upcall));
        });
        return table;
    }

    private int connected(Pointer proc) {
        daemon.joined(Layouts.rank(proc));
        return Layouts.DONE;
    }

    private int finalized(Pointer proc) {
        daemon.finalized(Layouts.rank(proc));
        return Layouts.DONE;
    }

    /** The rank gets no answer, and so stays where it is until it is ended. */
    private int abort(Pointer proc, int code, String message) {
        daemon.aborted(Layouts.rank(proc), code, message == null || message.equals("N/A") ? "" : message);
        return Layouts.SUCCESS;
    }

    /** Open MPI 5 prints no error itself, but has its launcher do so. Blank lines and rules are left out. */
    private void log(int rank, Pointer infos, long count, Pointer callback, Pointer context) {
        List<String> texts = Layouts.texts(infos, count, Set.of("pmix.log.stderr", "pmix.log.stdout"));
        texts.stream()
                .flatMap(String::lines)
                .filter(line -> !line.matches("[-\\s]*"))
                .forEach(line -> daemon.note("rank " + rank + ": " + line));
        int status = texts.isEmpty() ? Layouts.NOT_SUPPORTED : Layouts.SUCCESS;
        // The library holds a lock that the callback takes.
        Background.start("pmix-logged", () -> {
            if (Pointer.nativeValue(callback) != 0) {
                calls.run(() ->
                        Function.getFunction(callback).invokeVoid(new Object[] {status, Pointer.nativeValue(context)}));
            }
        });
    }

    private int fence(
            Pointer procs,
            long procCount,
            Pointer infos,
            long infoCount,
            Pointer data,
            long length,
            Pointer callback,
            Pointer context) {
        Optional<Ranks> members = members(procs, procCount);
        if (members.isEmpty()) {
            return Layouts.BAD_PARAMETER;
        }
        byte[] brought = Layouts.bytes(data, length);
        // The data is the host's to free.
        Native.free(Pointer.nativeValue(data));
        var unused = daemon.fence(
                        members.orElseThrow(),
                        brought,
                        Layouts.timeout(infos, infoCount).orElse(Jobs.FOREVER))
                .thenAccept(result -> calls.run(() -> Libpmix.answer(
                        callback,
                        context,
                        result.isPresent() ? Layouts.SUCCESS : Layouts.TIMEOUT,
                        result.<List<ByteBuffer>>map(Upcalls::pieces).orElse(List.of()))));
        return Layouts.SUCCESS;
    }

    private static List<ByteBuffer> pieces(Gathered result) {
        List<ByteBuffer> pieces = new ArrayList<>();
        for (int member = 0; member < result.size(); member++) {
            pieces.add(result.view(member));
        }
        return pieces;
    }

    /** Returns nothing if a process is not of this job. */
    private Optional<Ranks> members(Pointer procs, long count) {
        int[] ranks = new int[Math.toIntExact(count)];
        for (int index = 0; index < ranks.length; index++) {
            Pointer proc = procs.share((long) index * Layouts.PROC_BYTES);
            ranks[index] = Layouts.rank(proc);
            if (ranks[index] == Layouts.EVERY_RANK && Layouts.namespace(proc).equals(namespace)) {
                return Optional.of(everyone);
            } else if (!isRank(proc)) {
                return Optional.empty();
            }
        }
        return Optional.of(Ranks.of(ranks));
    }

    private int directModex(Pointer proc, Pointer infos, long infoCount, Pointer callback, Pointer context) {
        if (!isRank(proc)) {
            return Layouts.NOT_FOUND;
        }
        modex.fetch(Layouts.rank(proc), Layouts.timeout(infos, infoCount).orElse(Jobs.FOREVER), callback, context);
        return Layouts.SUCCESS;
    }

    private boolean isRank(Pointer proc) {
        return Layouts.namespace(proc).equals(namespace) && everyone.contains(Layouts.rank(proc));
    }
}
