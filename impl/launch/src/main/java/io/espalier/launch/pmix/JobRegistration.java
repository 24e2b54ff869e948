package io.espalier.launch.pmix;

import static java.util.stream.Collectors.joining;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import io.espalier.core.Ranks;
import io.espalier.launch.pmi.JobLayout;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/** Tells libpmix what ranks may ask about a world. */
final class JobRegistration {
    private final Libpmix library;
    private final JobLayout layout;
    private final String hostName;
    private final List<Integer> firstRanks = new ArrayList<>();

    JobRegistration(Libpmix library, JobLayout layout, String hostName) {
        this.library = library;
        this.layout = layout;
        this.hostName = hostName;
        int first = 0;
        for (int size : layout.programSizes()) {
            firstRanks.add(first);
            first += size;
        }
    }

    /** Ranks keep their own files in the folder. */
    void register(String folder, String namePrefix) throws IOException {
        Ranks local = layout.localRanks();
        try (Infos job = new Infos()) {
            job.number("pmix.univ.size", layout.universe())
                    .number("pmix.max.size", layout.universe())
                    .number("pmix.job.size", layout.map().size())
                    .text("pmix.tmpdir", folder);
            if (layout.oversubscribed()) {
                // Open MPI 5 looks only at whether the key is there.
                job.flag("pmix.ndosub");
            }
            if (layout.parent().exists()) {
                job.flag("pmix.spawned")
                        .proc(
                                "pmix.parent",
                                namePrefix + layout.parent().world(),
                                layout.parent().rank());
            }
            addMaps(job);
            addPrograms(job);
            library.call(
                    "PMIx_server_register_nspace",
                    layout.name(),
                    local.size(),
                    job.toNative(),
                    job.count(),
                    Libpmix.NULL,
                    Libpmix.NULL);
        }
        // Given any rank's keys with the job's, libpmix would derive none from the maps, and need them for all ranks.
        for (int rank : local) {
            describe(rank);
        }
    }

    /** Returns the variables from which Open MPI 4 fills {@code MPI_INFO_ENV}. */
    Map<String, String> programVariables() {
        return Map.of(
                "OMPI_NUM_APP_CTX", "" + firstRanks.size(),
                "OMPI_APP_CTX_NUM_PROCS", spaced(layout.programSizes()),
                "OMPI_FIRST_RANKS", spaced(firstRanks));
    }

    /** From the two maps the library works out sizes, peers and local ranks. It cannot take a host with no ranks. */
    private void addMaps(Infos job) {
        Map<Integer, StringJoiner> ranksByHost = new TreeMap<>();
        for (int rank = 0; rank < layout.map().size(); rank++) {
            ranksByHost
                    .computeIfAbsent(layout.map().node(rank), unused -> new StringJoiner(","))
                    .add("" + rank);
        }
        // The library's own compression would sort names such as node1,login,node2, and leave the ranks as they are.
        StringJoiner hosts = new StringJoiner(",", "raw:", "");
        StringJoiner ranks = new StringJoiner(";", "raw:", "");
        ranksByHost.forEach((host, list) -> {
            String name = layout.hosts().get(host);
            // libpmix finds this host by its name, which is fixed by the first world.
            hosts.add(host == layout.here() ? hostName : name.equals(hostName) ? name + "-other" : name);
            ranks.add("" + list);
        });
        job.text("pmix.nmap", "" + hosts).text("pmix.pmap", "" + ranks);
    }

    private void addPrograms(Infos job) {
        job.number("pmix.job.napps", firstRanks.size())
                .text("OMPI_APP_SIZES", spaced(layout.programSizes()))
                .text("OMPI_FIRST_RANKS", spaced(firstRanks));
        for (int program = 0; program < firstRanks.size(); program++) {
            job.array(
                    "pmix.app.arr",
                    new Infos()
                            .number("pmix.appnum", program)
                            .number("pmix.app.size", layout.programSizes().get(program))
                            .rank("pmix.aldr", firstRanks.get(program)));
        }
    }

    private void describe(int rank) throws IOException {
        int program = layout.programOf(rank);
        try (Infos own = new Infos();
                Memory proc = Layouts.proc(layout.name(), rank)) {
            own.number("pmix.appnum", program).rank("pmix.apprank", rank - firstRanks.get(program));
            if (!layout.cpus().get(rank).isEmpty()) {
                addBinding(own, layout.cpus().get(rank));
            }
            Pointer infos = own.toNative();
            for (long at = 0; at < own.count() * Layouts.INFO_BYTES; at += Layouts.INFO_BYTES) {
                library.call("PMIx_Store_internal", proc, infos.share(at), infos.share(at + Layouts.INFO_TYPE));
            }
        }
    }

    /** The locality names the package, caches and cores of the CPUs, and Open MPI compares it with its peers'. */
    private void addBinding(Infos own, Ranks cpus) throws IOException {
        String list = cpus.stream().<String>mapToObj(cpu -> "" + cpu).collect(joining(",", "hwloc:", ""));
        own.text("pmix.cpuset", list);
        PointerByReference locality = new PointerByReference();
        try (Memory cpuset = new Memory(Layouts.CPUSET_BYTES)) {
            cpuset.clear();
            library.call("PMIx_Parse_cpuset_string", list, cpuset);
            library.call("PMIx_server_generate_locality_string", cpuset, locality);
        }
        if (locality.getValue() != null) {
            own.text("pmix.locstr", locality.getValue().getString(0));
            Native.free(Pointer.nativeValue(locality.getValue()));
        }
    }

    private static String spaced(List<Integer> numbers) {
        return numbers.stream().map(number -> "" + number).collect(joining(" "));
    }
}
