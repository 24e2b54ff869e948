package io.espalier.launch.head;

import io.espalier.core.ProcessMap;
import io.espalier.core.job.Cause;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Status;
import io.espalier.launch.control.Subset;
import io.espalier.node.Fence;
import io.espalier.node.Node;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The fences that the tree holds for worlds and their subsets. Each is released with the first of its worlds. */
final class TreeFences {
    private final Node root;
    private final Executor loop;
    private final Map<Integer, World> worlds;
    private final Map<Subset, CompletableFuture<Fence>> open = new HashMap<>();

    TreeFences(Node root, Executor loop, Map<Integer, World> worlds) {
        this.root = root;
        this.loop = loop;
        this.worlds = worlds;
    }

    /** Every daemon hears of it before any later broadcast (B2). */
    void launch(World world, ProcessMap daemons) {
        Subset everyone = Subset.of(world.number, world.ranks.all());
        CompletableFuture<Fence> opening = root.launch(world.number, daemons, Jobs.FOREVER);
        keep(everyone, opening);
        var unused = opening.whenCompleteAsync(
                (fence, problem) -> {
                    if (problem != null) {
                        world.job.fail(Cause.Reason.HOST, Status.BROKEN, String.valueOf(problem.getMessage()));
                    }
                },
                loop);
    }

    void opened(Subset members) {
        if (!open.containsKey(members)) {
            keep(members, members.open(root));
        }
    }

    private void keep(Subset members, CompletableFuture<Fence> opening) {
        open.put(members, opening);
        var unused = opening.thenAcceptAsync(
                fence -> {
                    if (open.containsKey(members)) {
                        forWorlds(members, world -> world.fences.add(fence, members));
                    }
                },
                loop);
    }

    void release(Subset members) {
        CompletableFuture<Fence> opening = open.remove(members);
        if (opening != null) {
            forWorlds(members, world -> world.fences.remove(members));
            var unused = opening.thenCompose(fence -> fence.release(Jobs.FOREVER));
        }
    }

    void releaseAll(int world) {
        open.keySet().stream().filter(members -> members.has(world)).toList().forEach(members -> release(members));
    }

    private void forWorlds(Subset members, Consumer<World> action) {
        members.parts()
                .forEach(part -> Optional.ofNullable(worlds.get(part.world())).ifPresent(action));
    }
}
