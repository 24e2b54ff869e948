package io.espalier.launch.pmix;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.espalier.launch.os.Background;
import io.espalier.launch.pmi.RankServices;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What libpmix asks of its host: the table {@code pmix_server_module_t}. All calls come on the library's one progress
 * thread, where a blocking call into the library would deadlock.
 */
final class Upcalls {
    /** More than any version has. Those that are null are not supported. */
    private static final int SLOTS = 64;

    private static final CallbackThreadInitializer STAY_ATTACHED =
            new CallbackThreadInitializer(/* daemon= */ true, /* detach= */ false, "espalier-pmix");

    /** By slot, the calls that name their caller first and are refused. libpmix itself refuses those that have no slot. */
    private static final Map<Integer, String> NOT_SERVED = Map.of(
            18, "Allocation_request",
            20, "Process_monitor",
            21, "Get_credential",
            22, "Validate_credential",
            24, "IOF_push",
            26, "Fabric_register");

    private final Namespaces namespaces;
    private final DirectModex modex;
    private final LateCalls calls;
    private final Collectives collectives;

    /** Native code holds no reference that the collector sees. */
    private final List<Callback> kept = new ArrayList<>();

    public interface OfClient extends Callback {
        int invoke(Pointer proc);
    }

    public interface OfAbort extends Callback {
        int invoke(
                Pointer proc,
                Pointer serverObject,
                int code,
                String message,
                Pointer procs,
                long count,
                Pointer callback,
                Pointer context);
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

    public interface OfInfos extends Callback {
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

    public interface OfConnect extends Callback {
        int invoke(Pointer procs, long procCount, Pointer infos, long infoCount, Pointer callback, Pointer context);
    }

    public interface OfKeys extends Callback {
        int invoke(Pointer proc, Pointer keys, Pointer infos, long infoCount, Pointer callback, Pointer context);
    }

    public interface OfSpawn extends Callback {
        int invoke(
                Pointer proc,
                Pointer infos,
                long infoCount,
                Pointer apps,
                long appCount,
                Pointer callback,
                Pointer context);
    }

    public interface OfGroup extends Callback {
        int invoke(
                int operation,
                Pointer name,
                Pointer procs,
                long procCount,
                Pointer infos,
                long infoCount,
                Pointer callback,
                Pointer context);
    }

    Upcalls(Namespaces namespaces, DirectModex modex, LateCalls calls, int daemon) {
        this.namespaces = namespaces;
        this.modex = modex;
        this.calls = calls;
        this.collectives = new Collectives(namespaces, calls, daemon);
    }

    /** The interfaces leave out trailing arguments that are not used, as C's calling convention allows. */
    Memory table() {
        NameCalls names = new NameCalls(namespaces, calls);
        Map<Integer, Callback> slots = new HashMap<>();
        slots.put(0, (OfClient) proc -> tell(proc, Layouts.DONE, services -> services.joined(Layouts.rank(proc))));
        slots.put(1, (OfClient) proc -> tell(proc, Layouts.DONE, services -> services.finalized(Layouts.rank(proc))));
        slots.put(2, (OfAbort) (proc, unused, code, message, procs, count, callback, context) ->
                abort(proc, code, message, callback, context));
        slots.put(3, (OfFence) collectives::fence);
        slots.put(4, (OfInfos) modex::fetch);
        slots.put(5, (OfInfos) names::publish);
        slots.put(6, (OfKeys) names::lookup);
        slots.put(7, (OfKeys) names::unpublish);
        slots.put(8, (OfSpawn) new SpawnCall(namespaces, calls)::spawn);
        slots.put(9, (OfConnect) collectives::connect);
        slots.put(10, (OfConnect) collectives::connect);
        slots.put(17, (OfLog) (proc, infos, count, directives, directiveCount, callback, context) ->
                log(proc, infos, count, callback, context));
        // Job control. Only if it exists does the library remove the files that clients register with it.
        slots.put(19, (OfClient) unused -> Layouts.NOT_SUPPORTED);
        slots.put(25, (OfGroup) collectives::group);
        NOT_SERVED.forEach((slot, name) -> slots.put(slot, (OfClient) proc ->
                tell(proc, Layouts.NOT_SUPPORTED, services -> services.note("PMIx_" + name + " is not served"))));
        Memory table = new Memory((long) SLOTS * Long.BYTES);
        table.clear();
        slots.forEach((slot, upcall) -> {
            kept.add(upcall);
            Native.setCallbackThreadInitializer(upcall, STAY_ATTACHED);
            table.setPointer((long) slot * Long.BYTES, CallbackReference.getFunctionPointer(upcall));
        });
        return table;
    }

    private int tell(Pointer proc, int status, Consumer<RankServices> news) {
        namespaces.services(namespaces.world(proc)).ifPresent(news);
        return status;
    }

    /** The rank gets its answer only when its world has ended, and so stays where it is. */
    private int abort(Pointer proc, int code, String message, Pointer callback, Pointer context) {
        String words = message == null || message.equals("N/A") ? "" : message;
        namespaces.beforeForgetting(
                namespaces.world(proc), () -> calls.answer(callback, Layouts.SUCCESS, Pointer.nativeValue(context)));
        return tell(proc, Layouts.SUCCESS, services -> services.aborted(Layouts.rank(proc), code, words));
    }

    /** Open MPI 5 prints no error itself, but has its launcher do so. Blank lines and rules are left out. */
    private void log(Pointer proc, Pointer infos, long count, Pointer callback, Pointer context) {
        List<String> texts = Layouts.texts(infos, count, Set.of("pmix.log.stderr", "pmix.log.stdout"));
        int status = tell(
                proc,
                texts.isEmpty() ? Layouts.NOT_SUPPORTED : Layouts.SUCCESS,
                services -> texts.stream()
                        .flatMap(String::lines)
                        .filter(line -> !line.matches("[-\\s]*"))
                        .forEach(line -> services.note("rank " + Layouts.rank(proc) + ": " + line)));
        // The library holds a lock that the callback takes.
        Background.start("pmix-logged", () -> calls.answer(callback, status, Pointer.nativeValue(context)));
    }
}
