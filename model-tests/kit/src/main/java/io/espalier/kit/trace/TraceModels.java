package io.espalier.kit.trace;

import static io.espalier.core.Tree.ROOT;

import io.espalier.core.node.NamedCore;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Address;
import io.espalier.core.routing.Routing;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.Term;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Works out, from a trace, the constants under which each protocol's spec is to judge it. */
final class TraceModels {
    /** In the order in which they are judged: each rests on those before it. */
    static final List<String> PROTOCOLS = List.of("membership", "courier", "broadcast", "gate", "fence");

    /** Those that only a named tree has. Its others change their tree with each term, which their specs do not. */
    static final List<String> OF_TERMS = List.of("consensus", "monitor", "handover");

    static final List<String> OF_NAMED_TREES =
            List.of("consensus", "monitor", "handover", "courier", "broadcast", "gate", "fence");

    private TraceModels() {}

    /** The events are all those of one protocol or group. The model has the name of that protocol's module. */
    static Model of(Trace trace, List<TraceLine> events) {
        Setup setup = trace.setup();
        String protocol = events.get(0).protocol();
        if (protocol.equals("consensus")) {
            return named("Consensus", "ConsensusTrace")
                    .with("Size=" + setup.size())
                    .with("Standbys=" + setup.standbys());
        } else if (OF_TERMS.contains(protocol)) {
            return named(protocol.equals("monitor") ? "MonitorNode" : "HandoverNode", "NodeTrace")
                    .with("Protocol=\"" + protocol + "\"")
                    .with("Standbys=" + setup.standbys())
                    .with("Haste=" + NamedCore.HASTE);
        }
        Model model = switch (protocol) {
            case "membership" -> named("Membership", "MembershipTrace").with("Founders=" + setup.size());
            case "courier" -> courier(setup, events);
            case "broadcast" ->
                named("Broadcast", "BroadcastTrace")
                        .with("Founders=" + setup.size())
                        .with("Window=" + setup.window())
                        .with("WindowBytes=" + setup.windowBytes())
                        .with("StartsDirect=" + (setup.routing().has(Routing.Option.OFF) ? "TRUE" : "FALSE"));
            case "gate" -> named("GateNode", "GateTrace").with("HoldLimit=" + setup.holdLimit());
            default ->
                named("TreeFence", "FenceTrace")
                        .with("Limit=" + setup.resultLimit())
                        .defining("Home", home(trace.homes(events.get(0))));
        };
        return model.on(setup.layout());
    }

    private static Model named(String name, String module) {
        return Models.of(name, module, module);
    }

    /** Returns every set of lost nodes that the root has announced. */
    static Set<Object> views(Trace trace) {
        Set<Object> views = new HashSet<>();
        each(trace.events(), event -> {
            if (event.node() == ROOT && event.protocol().equals("membership")) {
                event.effects().elements().stream()
                        .filter(effect -> effect.kind().equals("adopt"))
                        .forEach(adopt -> views.add(adopt.get("lost").value()));
            }
        });
        return views;
    }

    /** Only the head knows its routes, so they are not in the header. They show in whom it talks to. */
    private static Model courier(Setup setup, List<TraceLine> events) {
        Set<String> pairs = new TreeSet<>();
        Set<String> routes = new TreeSet<>();
        Consumer<Term> talksTo = peer -> {
            if (peer.number() < 0) {
                routes.add("" + Address.ofPeer(peer.number(), setup.family()).family());
            }
        };
        each(events, event -> {
            String self = address(setup.family(), event.node());
            Term input = event.input();
            if (input.kind().equals("post")) {
                pairs.add("<<" + self + ", " + address(input.get("target")) + ">>");
            } else if (input.kind().equals("receive")) {
                talksTo.accept(input.get("from"));
                pairs.add("<<" + address(input.get("message").get("source")) + ", "
                        + address(input.get("message").get("target")) + ">>");
            }
            event.effects().elements().stream()
                    .filter(effect -> effect.kind().equals("send"))
                    .forEach(send -> talksTo.accept(send.get("to")));
        });
        Routing routing = setup.routing();
        boolean off = routing.has(Routing.Option.OFF);
        Set<String> direct = new TreeSet<>();
        if (off || routing.has(Routing.Option.DIRECT_TO_HEAD)) {
            direct.add("\"head\"");
        }
        if (off || setup.maxSize() < routing.connectionLimit()) {
            direct.add("\"daemons\"");
        }
        return named("Courier", "CourierTrace")
                .with("Family=" + setup.family())
                .with("Window=" + setup.window())
                .with("WindowBytes=" + setup.windowBytes())
                .with("Direct=" + set(direct))
                .with("Routes=" + set(routes))
                .defining("Pair", set(pairs));
    }

    private static String home(List<Integer> homes) {
        return "[m \\in 0 .. " + (homes.size() - 1) + " |-> <<"
                + homes.stream().map(node -> "" + node).collect(Collectors.joining(", ")) + ">>[m + 1]]";
    }

    /** The root takes part in every group, and so has the roster among its gate's inputs. */
    static List<Integer> homes(Trace trace, TraceLine first) {
        Map<Integer, Integer> homes = new TreeMap<>();
        each(trace.events(), event -> {
            Term input = event.input();
            if (event.protocol().equals("gate")
                    && input.kind().equals("open")
                    && input.get("group").number() == first.group()) {
                input.get("roster")
                        .elements()
                        .forEach(seat -> homes.putIfAbsent(
                                seat.get("member").number(), seat.get("node").number()));
            }
        });
        if (homes.isEmpty()
                || !IntStream.range(0, homes.size())
                        .allMatch(member -> isNode(trace, homes.getOrDefault(member, -1)))) {
            throw first.place().bad("no gate opens group " + first.group() + " with a whole roster");
        }
        return List.copyOf(homes.values());
    }

    private static boolean isNode(Trace trace, int node) {
        return node >= 0 && node < trace.setup().maxSize();
    }

    private static void each(List<TraceLine> events, Consumer<TraceLine> reader) {
        for (TraceLine event : events) {
            try {
                reader.accept(event);
            } catch (BadInputException e) {
                throw event.place().bad(String.valueOf(e.getMessage()));
            }
        }
    }

    private static String address(Term address) {
        return address(address.get("family").number(), address.get("node").number());
    }

    private static String address(int family, int node) {
        return "[family |-> " + family + ", node |-> " + node + "]";
    }

    private static String set(Set<String> elements) {
        return "{" + String.join(", ", elements) + "}";
    }
}
