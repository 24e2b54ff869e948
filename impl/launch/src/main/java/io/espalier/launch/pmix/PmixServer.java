package io.espalier.launch.pmix;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import io.espalier.core.ProcessMap;
import io.espalier.launch.os.Background;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.pmi.JobLayout;
import io.espalier.launch.pmi.RankServices;
import io.espalier.node.Node;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Hosts libpmix's server for one host's ranks. There can be one in a process. */
public final class PmixServer {
    private final Libpmix library;
    private final JobLayout layout;
    private final String namespace;
    private final Upcalls upcalls;

    private PmixServer(Libpmix library, JobLayout layout, Upcalls upcalls) {
        this.library = library;
        this.layout = layout;
        this.namespace = layout.name();
        this.upcalls = upcalls;
    }

    /** The node must have both maps. The server's files, and those that ranks keep beside them, go in the folder. */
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
        ProcessMap ranks = layout.map();
        String namespace = layout.name();
        if (IntStream.range(0, ranks.size()).anyMatch(rank -> ranks.localRank(rank) > 0)) {
            Arrivals.follow(daemon);
        }
        DirectModex modex = new DirectModex(library, node, namespace);
        PmixServer server = new PmixServer(library, layout, new Upcalls(namespace, ranks.size(), daemon, modex));
        String files = "" + Files.createDirectory(folder.resolve("pmix"));
        // libpmix 5 puts its shared memory there, and leaves it behind if a rank is killed.
        ThisProcess.setVariable("TMPDIR", files);
        server.initialise(layout.hosts().get(layout.here()), files);
        server.register(layout.hosts(), ranks, layout.here(), files);
        modex.serve();
        return server;
    }

    private void initialise(String host, String files) throws IOException {
        Libpmix.Array infos = library.infos()
                .text("pmix.hname", host)
                .flag("pmix.fqdn")
                .text("pmix.srvr.tmpdir", files)
                .text("pmix.sys.tmpdir", files)
                .toArray();
        // The library copies the table.
        try (Memory table = upcalls.table()) {
            library.call("PMIx_server_init", table, infos.address(), infos.count());
        }
    }

    private void register(List<String> hosts, ProcessMap ranks, int here, String files) throws IOException {
        StringJoiner names = new StringJoiner(",");
        List<StringJoiner> ranksByHost = new ArrayList<>();
        for (int host = 0; host < hosts.size(); host++) {
            names.add(hosts.get(host));
            ranksByHost.add(new StringJoiner(","));
        }
        int local = 0;
        for (int rank = 0; rank < ranks.size(); rank++) {
            ranksByHost.get(ranks.node(rank)).add("" + rank);
            local += ranks.node(rank) == here ? 1 : 0;
        }
        String lists = ranksByHost.stream().map(list -> "" + list).collect(Collectors.joining(";"));
        // From the two maps the library works out sizes, peers and local ranks.
        Libpmix.Array infos = library.infos()
                .add("pmix.nmap", library.regex("PMIx_generate_regex", "" + names), Layouts.REGEX)
                .add("pmix.pmap", library.regex("PMIx_generate_ppn", lists), Layouts.REGEX)
                .number("pmix.univ.size", ranks.size())
                .text("pmix.tmpdir", files)
                .toArray();
        library.call(
                "PMIx_server_register_nspace",
                namespace,
                local,
                infos.address(),
                infos.count(),
                Libpmix.NULL,
                Libpmix.NULL);
    }

    /** Returns the raw variables by which this rank gets in. */
    public Map<String, String> admit(int rank) throws IOException {
        PointerByReference entries = new PointerByReference();
        try (Memory proc = Layouts.proc(namespace, rank)) {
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
        // Open MPI 4 would see that mpirun did not start it, and run each rank alone.
        variables.put("OMPI_MCA_schizo", "^orte,slurm");
        return variables;
    }

    /** Returns the raw variables that this rank gets unless the user has set them. */
    public Map<String, String> defaults(int rank) {
        return layout.oversubscribed() ? Map.of("OMPI_MCA_mpi_oversubscribe", "1") : Map.of();
    }

    /** Removes the shared memory that ranks have left. It may block for ever if a client misbehaved. */
    public void close() {
        try {
            library.status("PMIx_server_deregister_nspace", namespace, Libpmix.NULL, Libpmix.NULL);
            library.status("PMIx_server_finalize");
        } finally {
            Reference.reachabilityFence(upcalls);
        }
    }
}
