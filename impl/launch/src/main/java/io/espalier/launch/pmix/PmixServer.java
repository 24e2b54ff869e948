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
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Hosts libpmix's server for one host's ranks. There can be one in a process. */
public final class PmixServer {
    private final Libpmix library;
    private final JobLayout layout;
    private final JobRegistration job;
    private final Upcalls upcalls;
    private final LateCalls lateCalls;

    /** Where ranks connect. */
    private final int port;

    private PmixServer(
            Libpmix library, JobLayout layout, JobRegistration job, Upcalls upcalls, LateCalls lateCalls, int port) {
        this.lateCalls = lateCalls;
        this.library = library;
        this.layout = layout;
        this.job = job;
        this.upcalls = upcalls;
        this.port = port;
    }

    /** The server's files, and those that ranks keep beside them, go in the folder. */
    public static PmixServer start(Libpmix library, Node node, JobLayout layout, Path folder, RankServices daemon)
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
        if (layout.localRanks().size() > 1) {
            Arrivals.follow(daemon);
        }
        LateCalls lateCalls = new LateCalls();
        DirectModex modex = new DirectModex(library, lateCalls, node, layout.name());
        Upcalls upcalls = new Upcalls(layout.name(), layout.map().size(), daemon, modex, lateCalls);
        String files = "" + Files.createDirectory(folder.resolve("pmix"));
        // libpmix 5 puts its shared memory there, and leaves it behind if a rank is killed.
        ThisProcess.setVariable("TMPDIR", files);
        JobRegistration job = new JobRegistration(library, layout, ThisProcess.hostName());
        PrivateListener listener = new PrivateListener(folder.resolve("pmix-listener"));
        // The library copies both.
        try (Memory table = upcalls.table();
                Infos infos = new Infos()) {
            infos.text("pmix.hname", job.hostName())
                    .flag("pmix.fqdn")
                    .text("pmix.srvr.tmpdir", files)
                    .text("pmix.sys.tmpdir", files);
            library.call("PMIx_server_init", table, infos.toNative(), infos.count());
        }
        SocketAddress address = listener.install();
        job.register(files);
        modex.serve();
        int port = OwnUserListener.start("pmix", client -> ClientConnection.relay(client, address));
        return new PmixServer(library, layout, job, upcalls, lateCalls, port);
    }

    /** Returns the raw variables by which this rank gets in. */
    public Map<String, String> admit(int rank) throws IOException {
        PointerByReference entries = new PointerByReference();
        try (Memory proc = Layouts.proc(layout.name(), rank)) {
            library.call(
                    "PMIx_server_register_client",
                    proc,
                    ThisProcess.user(),
                    ThisProcess.group(),
                    Libpmix.NULL,
                    Libpmix.NULL,
                    Libpmix.NULL);
            library.call("PMIx_server_setup_fork", proc, entries);
        }
        Pointer array = entries.getValue();
        Map<String, String> variables = ThisProcess.variables(List.of(array.getStringArray(0, "ISO-8859-1")));
        variables.replaceAll((name, value) -> name.startsWith("PMIX_SERVER_URI")
                ? ClientConnection.uri(value.substring(0, value.indexOf(';')), port)
                : value);
        variables.putAll(OpenMpi.ONLY_PMIX);
        variables.putAll(job.programVariables());
        return variables;
    }

    /** Returns the raw variables that each rank gets unless the user has set them. */
    public Map<String, String> defaults() {
        return layout.oversubscribed() ? OpenMpi.OVERSUBSCRIBED : Map.of();
    }

    /** Removes the shared memory that ranks have left. It may block for ever if a client misbehaved. */
    public void close() {
        lateCalls.close();
        try {
            library.status("PMIx_server_deregister_nspace", layout.name(), Libpmix.NULL, Libpmix.NULL);
            library.status("PMIx_server_finalize");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            Reference.reachabilityFence(upcalls);
        }
    }
}
