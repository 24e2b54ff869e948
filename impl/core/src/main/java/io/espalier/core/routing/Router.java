package io.espalier.core.routing;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.machine.Layout;
import io.espalier.core.routing.Routing.Option;
import java.util.Optional;
import java.util.function.ToIntFunction;

/**
 * The next-hop table, as one process sees it in one epoch. Between a family's daemons it is the spec's {@code NextHop}.
 *
 * @param routes the foreign families to whose heads this process has a link
 * @param hosting gives the daemon of one of this family's application processes or tools, or -1 if that is unknown
 */
public record Router(
        Routing routing,
        ProcessName self,
        Role role,
        Layout layout,
        Ranks lost,
        Ranks routes,
        ToIntFunction<ProcessName> hosting) {

    /** Returns the router of a daemon that knows of no job. */
    public static Router ofDaemon(Routing routing, ProcessName self, Layout layout, Ranks lost, Ranks routes) {
        return new Router(
                routing,
                self,
                self.rank() == layout.root() ? Role.HEAD : Role.DAEMON,
                layout,
                lost,
                routes,
                name -> -1);
    }

    /** Returns whom to hand a message for this target to, or nothing if there is no route. The first rule to match wins. */
    public Optional<ProcessName> nextHop(ProcessName target) {
        boolean foreign = target.family() != self.family();
        if (routing.has(Option.OFF)) {
            return Optional.of(target); // 1
        } else if (target.job() < 0 || target.rank() < 0) {
            return Optional.empty(); // 2
        } else if (target.equals(self)) {
            return Optional.of(target); // 3
        } else if (role == Role.APPLICATION) {
            return daemon(hostOf(self)); // 4
        } else if (role == Role.TOOL && routing.has(Option.TOOLS_DIRECT)) {
            return Optional.of(foreign ? headOf(target) : target); // 5
        } else if (target.family() == 0 && routing.has(Option.FAMILY_ZERO_LOCAL)) {
            return Optional.of(target); // 6
        } else if (foreign && routing.has(Option.FOREIGN_ROUTES)) {
            return role == Role.DAEMON
                    ? daemon(layout.root()) // 7
                    : Optional.of(headOf(target)).filter(head -> routes.contains(head.family())); // 8
        }
        int host = hostOf(target);
        int own = hostOf(self);
        if (target.equals(ProcessName.daemon(self.family(), layout.root()))) {
            return daemon(routing.has(Option.DIRECT_TO_HEAD) ? layout.root() : parentOf(own)); // 9 and 10
        } else if (host < 0) {
            return Optional.empty(); // 11
        } else if (role != Role.TOOL && host == own) {
            return Optional.of(target); // 12
        } else if (layout.tree().size() < routing.connectionLimit()) {
            return daemon(host); // 13
        } else if (role != Role.TOOL && layout.isBelow(host, own)) {
            return daemon(layout.childToward(own, host, lost)); // 14
        }
        return daemon(parentOf(own)); // 15
    }

    /** A lost daemon counts as unknown, so that its traffic is refused and does not bounce between its old neighbours. */
    private int hostOf(ProcessName process) {
        if (process.family() != self.family()) {
            return -1;
        }
        int daemon = process.job() == ProcessName.DAEMONS ? process.rank() : hosting.applyAsInt(process);
        return !layout.nodes().contains(daemon) || lost.contains(daemon) ? -1 : daemon;
    }

    /** A tool is not in the tree: it hangs from the daemon that it is attached to. */
    private int parentOf(int own) {
        return role == Role.TOOL ? own : layout.parent(own, lost);
    }

    private Optional<ProcessName> daemon(int rank) {
        return rank < 0 ? Optional.empty() : Optional.of(ProcessName.daemon(self.family(), rank));
    }

    private static ProcessName headOf(ProcessName process) {
        return ProcessName.daemon(process.family(), ROOT);
    }
}
