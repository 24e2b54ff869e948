package io.espalier.launch.control;

import io.espalier.core.Group;
import io.espalier.core.MapException;
import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.node.Fence;
import io.espalier.node.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Ranks of one or more worlds that have a fence of their own. Its members are in the order of the parts.
 *
 * @param label tells apart fences of the same ranks
 * @param parts in the order of their worlds
 */
public record Subset(String label, List<Part> parts) {
    public record Part(int world, Ranks ranks) {}

    public static Subset of(int world, Ranks ranks) {
        return new Subset("", List.of(new Part(world, ranks)));
    }

    public boolean has(int world) {
        return parts.stream().anyMatch(part -> part.world() == world);
    }

    /** Returns the world's ranks among these members of the fence. */
    public Ranks ranksOf(int world, Ranks members) {
        int before = 0;
        for (Part part : parts) {
            if (part.world() == world) {
                int first = before;
                int[] ranks = part.ranks().stream().toArray();
                return Ranks.of(members.stream()
                        .filter(member -> member >= first && member - first < ranks.length)
                        .map(member -> ranks[member - first]));
            }
            before += part.ranks().size();
        }
        return Ranks.of();
    }

    public String name() {
        StringBuilder name = new StringBuilder(label);
        parts.forEach(part ->
                name.append(" ranks ").append(part.ranks()).append(" of ").append(part.world()));
        return name.toString().strip();
    }

    /** The future fails if one of the worlds has been released. */
    public CompletableFuture<Fence> open(Node node) {
        List<ProcessName> members = new ArrayList<>();
        for (Part part : parts) {
            part.ranks().stream().forEach(rank -> members.add(Jobs.process(part.world(), rank)));
        }
        try {
            return node.open(name(), Group.of(members), Jobs.FOREVER);
        } catch (MapException | IllegalStateException e) {
            return CompletableFuture.failedFuture(e);
        }
    }
}
