package io.espalier.launch.pmix;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.pmi.JobLayout;
import io.espalier.launch.pmi.OwnUserListener;
import io.espalier.launch.pmi.RankServices;
import io.espalier.node.Node;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Hosts libpmix's server for all of one host's ranks. There can be one in a process. */
public final class PmixServer {
    private final Libpmix library;
    private final Namespaces namespaces;
    private final DirectModex modex;
    private final Upcalls upcalls;
    private final LateCalls lateCalls = new LateCalls();

    /** Where ranks connect. */
    private int port;

    private PmixServer(Libpmix library, Node node, Namespaces namespaces) {
        this.library = library;
        this.namespaces = namespaces;
        this.modex = new DirectModex(library, lateCalls, node, namespaces);
        this.upcalls = new Upcalls(namespaces, modex, lateCalls, node.id());
    }

    /**
     * The server's files go in the folder.
     *
     * @param prefix what each world's name has before its number
     * @param shared whether a world may have several ranks here
     */
    public static PmixServer start(
            Libpmix library, Node node, String prefix, JobLayout first, boolean shared, Path folder)
            throws IOException {
        // JNA would log an upcall's exception and report success.
        Native.setCallbackExceptionHandler((unused, problem) -> Background.loudly(() -> {
            throw new IllegalStateException(problem);
        }));
        // Fences within one host go through the tree too, where they are traced and timed.
        ThisProcess.setVariable("PMIX_MCA_pmix_server_fence_localonly_opt", "0");
        // The server reads the hardware tree, for which hwloc's plug-ins would load X11, ICU and more.
        ThisProcess.setVariable("HWLOC_PLUGINS_PATH", "");
        // Its stores in shared memory take several MiB, and grow with every fence.
        ThisProcess.setVariable("PMIX_MCA_gds", System.getenv().getOrDefault("PMIX_MCA_gds", "hash"));
        // The kernel says who a client is, so munge would add nothing. Clients that lack it would warn.
        ThisProcess.setVariable("PMIX_MCA_psec", "native");
        String files = "" + Files.createDirectories(folder.resolve("pmix"));
        // libpmix 5 puts its shared memory there, and leaves it behind if a rank is killed.
        ThisProcess.setVariable("TMPDIR", files);
        // Open MPI 5 names the host by this in its messages, where "localhost" would say nothing.
        String hostName = first.hosts().contains(ThisProcess.hostName())
                ? first.hosts().get(first.here())
                : ThisProcess.hostName();
        Namespaces namespaces = new Namespaces(library, node, prefix, hostName, files);
        if (shared) {
            Arrivals.follow(namespaces);
        }
        PmixServer server = new PmixServer(library, node, namespaces);
        PrivateListener listener = new PrivateListener(folder.resolve("pmix-listener"));
        // The library copies both.
        try (Memory table = server.upcalls.table();
                Infos infos = new Infos()) {
            infos.text("pmix.hname", hostName)
                    .flag("pmix.fqdn")
                    .text("pmix.srvr.tmpdir", files)
                    .text("pmix.sys.tmpdir", files);
            library.call("PMIx_server_init", table, infos.toNative(), infos.count());
        }
        SocketAddress address = listener.install();
        server.modex.serve();
        server.port = OwnUserListener.start("pmix", client -> ClientConnection.relay(client, address))
                .port();
        return server;
    }

    /** Returns the raw variables by which each of the world's ranks here gets in. They keep their files in the folder. */
    public Map<Integer, Map<String, String>> admit(JobLayout layout, Path folder, RankServices services)
            throws IOException {
        JobRegistration job = namespaces.open(layout, Files.createDirectory(folder.resolve("pmix")), services);
        Map<Integer, Map<String, String>> admissions = new HashMap<>();
        for (int rank : layout.localRanks()) {
            Map<String, String> variables = ThisProcess.variables(register(layout.name(), rank));
            variables.replaceAll((name, value) -> name.startsWith("PMIX_SERVER_URI")
                    ? ClientConnection.uri(value.substring(0, value.indexOf(';')), port)
                    : name.endsWith("_TMPDIR") ? folder + "/pmix" : value);
            variables.putAll(OpenMpi.ONLY_PMIX);
            variables.putAll(job.programVariables());
            admissions.put(rank, variables);
        }
        return admissions;
    }

    private List<String> register(String namespace, int rank) throws IOException {
        PointerByReference result = new PointerByReference();
        try (Memory proc = Layouts.proc(namespace, rank)) {
            library.call(
                    "PMIx_server_register_client",
                    proc,
                    ThisProcess.user(),
                    ThisProcess.group(),
                    Libpmix.NULL,
                    Libpmix.NULL,
                    Libpmix.NULL);
            library.call("PMIx_server_setup_fork", proc, result);
        }
        Pointer array = result.getValue();
        List<String> entries = Layouts.raws(array);
        for (long entry : array.getLongArray(0, entries.size())) {
            Native.free(entry);
        }
        Native.free(Pointer.nativeValue(array));
        return entries;
    }

    /** Returns the raw variables that each rank gets unless the user has set them. */
    public static Map<String, String> defaults(JobLayout layout) {
        return layout.oversubscribed() ? OpenMpi.OVERSUBSCRIBED : Map.of();
    }

    /** Follows the end of any world. It may block for ever if a client misbehaved. */
    public void forget(int world) {
        lateCalls.run(() -> namespaces.forget(world));
        modex.forget(world);
    }

    /** Removes the shared memory that ranks have left. It may block likewise. */
    public void close() throws IOException {
        lateCalls.close();
        try {
            namespaces.forgetAll();
            library.status("PMIx_server_finalize");
        } finally {
            Reference.reachabilityFence(upcalls);
        }
    }
}
