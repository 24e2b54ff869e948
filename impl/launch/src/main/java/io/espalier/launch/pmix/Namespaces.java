package io.espalier.launch.pmix;

import com.sun.jna.Pointer;
import io.espalier.core.ProcessMap;
import io.espalier.core.Ranks;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Reply;
import io.espalier.launch.control.Subset;
import io.espalier.launch.control.WorldInfo;
import io.espalier.launch.os.Background;
import io.espalier.launch.pmi.JobLayout;
import io.espalier.launch.pmi.RankServices;
import io.espalier.node.Node;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** The worlds that libpmix knows: those with ranks here, and others that those deal with. */
final class Namespaces {
    private final Libpmix library;
    private final Node node;
    private final String prefix;
    private final String hostName;
    private final String folder;
    private final Map<Integer, RankServices> local = new ConcurrentHashMap<>();
    private final Map<Integer, Queue<Runnable>> owed = new ConcurrentHashMap<>();
    private final Set<Integer> registered = ConcurrentHashMap.newKeySet();

    /** Those that have been cleaned up, until the tree has released them too. */
    private final Set<Integer> ended = ConcurrentHashMap.newKeySet();

    Namespaces(Libpmix library, Node node, String prefix, String hostName, String folder) {
        this.library = library;
        this.node = node;
        this.prefix = prefix;
        this.hostName = hostName;
        this.folder = folder;
    }

    String name(int world) {
        return prefix + world;
    }

    /** Returns {@link Jobs#NO_WORLD} for the name of none. */
    int world(String name) {
        try {
            return name.startsWith(prefix) ? Integer.parseInt(name.substring(prefix.length())) : Jobs.NO_WORLD;
        } catch (NumberFormatException e) {
            return Jobs.NO_WORLD;
        }
    }

    int world(Pointer proc) {
        return world(Layouts.namespace(proc));
    }

    /** Returns nothing unless the world has ranks here. */
    Optional<RankServices> services(int world) {
        return Optional.ofNullable(local.get(world));
    }

    /** Returns nothing if several worlds have ranks here, since one job must not hear of another's troubles. */
    Optional<RankServices> onlyWorld() {
        List<RankServices> all = List.copyOf(local.values());
        return all.size() == 1 ? Optional.of(all.get(0)) : Optional.empty();
    }

    /** Returns how many ranks the world has, or 0 if it has ended. */
    int size(int world) {
        return ended.contains(world)
                ? 0
                : Jobs.mapOf(node, world).map(map -> map.size()).orElse(0);
    }

    /** Returns nothing if one of the processes does not exist. */
    Optional<Subset> subset(String label, Pointer procs, long count) {
        Map<Integer, BitSet> byWorld = new TreeMap<>();
        for (long index = 0; index < count; index++) {
            Pointer proc = procs.share(index * Layouts.PROC_BYTES);
            int world = world(proc);
            int rank = Layouts.rank(proc);
            int size = size(world);
            if (size == 0 || rank >= size || (rank < 0 && rank != Layouts.EVERY_RANK)) {
                return Optional.empty();
            }
            byWorld.computeIfAbsent(world, unused -> new BitSet()).set(Math.max(0, rank), rank < 0 ? size : rank + 1);
        }
        List<Subset.Part> parts = new ArrayList<>();
        byWorld.forEach((world, ranks) -> parts.add(new Subset.Part(world, Ranks.of(ranks.stream()))));
        return Optional.of(new Subset(label, parts));
    }

    synchronized JobRegistration open(JobLayout layout, Path own, RankServices services) throws IOException {
        local.put(layout.world(), services);
        registered.add(layout.world());
        JobRegistration registration = new JobRegistration(library, layout, hostName);
        registration.register("" + own, prefix);
        return registration;
    }

    /** Has libpmix told of a world that has no rank here. The future says whether there is such a world. */
    CompletableFuture<Boolean> learn(int world) {
        if (registered.contains(world)) {
            return CompletableFuture.completedFuture(true);
        }
        CompletableFuture<Boolean> known = new CompletableFuture<>();
        // Any world can carry the question, but it may end before the answer.
        Iterator<RankServices> askers = List.copyOf(local.values()).iterator();
        ask(world, askers, known);
        return known;
    }

    private void ask(int world, Iterator<RankServices> askers, CompletableFuture<Boolean> known) {
        if (!askers.hasNext()) {
            known.complete(false);
            return;
        }
        var unused = askers.next().ask(0, new Call.Describe(world)).thenAccept(reply -> {
            if (reply instanceof Reply.World found) {
                Background.start("pmix-register", () -> known.complete(learn(found.info())));
            } else if (reply instanceof Reply.Refused) {
                ask(world, askers, known);
            } else {
                known.complete(false);
            }
        });
    }

    /** It blocks, and so must not be called from an upcall. */
    synchronized boolean learn(WorldInfo info) throws IOException {
        Optional<ProcessMap> map = Jobs.mapOf(node, info.number());
        if (map.isEmpty() || ended.contains(info.number())) {
            return false;
        }
        JobLayout layout = JobLayout.of(info, name(info.number()), map.orElseThrow(), node.id());
        // One that has ranks here is about to be opened.
        if (layout.here() < 0 && registered.add(info.number())) {
            new JobRegistration(library, layout, hostName).register(folder, prefix);
        }
        return true;
    }

    /** For an answer without which libpmix would keep the call for ever. */
    void beforeForgetting(int world, Runnable answer) {
        owed.computeIfAbsent(world, unused -> new ConcurrentLinkedQueue<>()).add(answer);
    }

    /** Also removes the shared memory that its ranks have left. */
    synchronized void forget(int world) throws IOException {
        ended.removeIf(earlier -> Jobs.mapOf(node, earlier).isEmpty());
        ended.add(world);
        local.remove(world);
        Optional.ofNullable(owed.remove(world)).ifPresent(answers -> answers.forEach(answer -> answer.run()));
        if (registered.remove(world)) {
            library.status("PMIx_server_deregister_nspace", name(world), Libpmix.NULL, Libpmix.NULL);
        }
    }

    void forgetAll() throws IOException {
        for (int world : List.copyOf(registered)) {
            library.status("PMIx_server_deregister_nspace", name(world), Libpmix.NULL, Libpmix.NULL);
        }
    }
}
