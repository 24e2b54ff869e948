package io.espalier.kit.trace;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.core.ProcessName;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.machine.Terms;
import io.espalier.core.node.Protocols;
import io.espalier.core.node.Setup;
import io.espalier.core.node.Step;
import io.espalier.core.node.TraceFormat;
import io.espalier.core.routing.Routing;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.SourceLine;
import io.espalier.kit.Term;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * The steps of one run, read from the format of docs/traces.md.
 *
 * @param events as they were read, so only each node's own are in order
 * @param inCausalOrder the events so that no message arrives before it is sent
 */
public record Trace(Setup setup, List<TraceLine> events, List<TraceLine> inCausalOrder) {
    /** The spec's tree operators take quadratic time, so a larger trace would never be judged. */
    public static final int MOST_NODES = 256;

    private Trace(Setup setup, List<TraceLine> events) {
        this(setup.isNamed() ? sized(setup, events) : setup, events, CausalOrder.of(events));
    }

    /** A named tree has no size of its own, so it is given one that holds every id in the trace. */
    private static Setup sized(Setup setup, List<TraceLine> events) {
        int size = 1;
        for (TraceLine event : events) {
            size = Math.max(size, 1 + Math.max(event.node(), event.highestJoiner()));
        }
        if (size > MOST_NODES) {
            throw events.get(0).place().bad("the trace has more than " + MOST_NODES + " ids");
        }
        return new Setup(
                size,
                size,
                setup.family(),
                setup.shape(),
                setup.release(),
                setup.routing(),
                setup.resultLimit(),
                setup.window(),
                setup.windowBytes(),
                setup.holdLimit(),
                setup.standbys());
    }

    /** Returns the trace of these steps, as if it had been written to a file and read. */
    public static Trace of(Setup setup, List<Step> steps) {
        List<TraceLine> events = new ArrayList<>();
        steps.forEach(step -> events.add(
                TraceLine.of(new SourceLine(Path.of("trace"), events.size() + 2L), new Term(Terms.of(step)))));
        return new Trace(setup, events);
    }

    /** Returns the node of each member of the group that this step of a fence is for. */
    public List<Integer> homes(TraceLine step) {
        if (step.group() == Protocols.WORLD) {
            return IntStream.range(0, setup.size()).boxed().toList();
        }
        return TraceModels.homes(this, step);
    }

    /** Collects the lines of a trace. */
    public static final class Reader {
        private static final int LONG_ARRAY = 8;

        private final List<TraceLine> events = new ArrayList<>();

        /** A round's result stands in every node's lines, and is kept once. */
        private final Map<JsonNode, Object> longArrays = new HashMap<>();

        private @Nullable Setup setup;

        /** {@code file} is named if there is nothing to judge. */
        public Trace finish(Path file) {
            if (setup == null || events.isEmpty()) {
                throw new SourceLine(file, 1).bad("the trace has no events after this header");
            }
            return new Trace(setup, events);
        }

        public void take(SourceLine place, Fields fields) {
            JsonNode json = fields.json();
            Term line = new Term(toTerm(json));
            Setup known = setup;
            if (json.has("format")) {
                Setup header = header(line);
                require(known == null || known.equals(header), "this header differs from the first");
                setup = header;
            } else if (known == null) {
                throw new BadInputException("a trace starts with a header whose format is " + TraceFormat.NAME);
            } else {
                TraceLine event = TraceLine.of(place, line);
                require(
                        event.node() >= 0 && event.node() < (known.isNamed() ? MOST_NODES : known.maxSize()),
                        "there is no node " + event.node());
                require(
                        event.group() == 0
                                || (event.group() > 0 && event.protocol().equals("fence")),
                        "there is no such group");
                require(
                        (known.isNamed() ? TraceModels.OF_NAMED_TREES : TraceModels.PROTOCOLS)
                                .contains(event.protocol()),
                        "there is no such protocol");
                events.add(event);
            }
        }

        private static Setup header(Term header) {
            require(header.get("format").text().equals(TraceFormat.NAME), "the format is not " + TraceFormat.NAME);
            int version = header.get("version").number();
            require(version == TraceFormat.VERSION, "this release cannot read trace version " + version);
            int size = within(header, "size", 1, MOST_NODES);
            Term routing = header.get("routing");
            Routing.Option[] options = routing.get("options").elements().stream()
                    .map(option -> option(option.text()))
                    .toArray(Routing.Option[]::new);
            return new Setup(
                    size,
                    within(header, "maxSize", size, MOST_NODES),
                    within(header, "family", 0, ProcessName.LAST_FAMILY),
                    Shape.parse(header.get("shape").text()),
                    Release.parse(header.get("release").text()),
                    Routing.of(options)
                            .withConnectionLimit(routing.get("connectionLimit").number()),
                    within(header, "limit", 0, Integer.MAX_VALUE),
                    within(header, "window", 1, 1 << 20),
                    header.has("windowBytes") ? within(header, "windowBytes", 1, Integer.MAX_VALUE) : Integer.MAX_VALUE,
                    within(header, "hold", 0, 1 << 30),
                    header.has("standbys") ? within(header, "standbys", 0, MOST_NODES) : Setup.NUMBERED);
        }

        private static Routing.Option option(String name) {
            return Arrays.stream(Routing.Option.values())
                    .filter(option -> Terms.of(option).equals(name))
                    .findFirst()
                    .orElseThrow(() -> new BadInputException("there is no routing option '" + name + "'"));
        }

        private static int within(Term header, String field, int least, int most) {
            int value = header.get(field).number();
            require(value >= least && value <= most, "the " + field + " must be from " + least + " to " + most);
            return value;
        }

        private Object toTerm(JsonNode json) {
            if (json.isObject()) {
                Map<String, Object> fields = new LinkedHashMap<>();
                json.properties().forEach(field -> fields.put(field.getKey(), toTerm(field.getValue())));
                return fields;
            } else if (json.isArray()) {
                return toSet(json);
            } else if (json.isBoolean()) {
                return json.booleanValue();
            } else if (json.isTextual()) {
                return json.textValue();
            }
            require(json.isInt(), json + " is not a whole number below 2^31");
            return json.longValue();
        }

        private Object toSet(JsonNode array) {
            Object known = array.size() < LONG_ARRAY ? null : longArrays.get(array);
            if (known != null) {
                return known;
            }
            Set<Object> elements = new LinkedHashSet<>();
            array.forEach(element -> elements.add(toTerm(element)));
            if (array.size() >= LONG_ARRAY) {
                longArrays.put(array, elements);
            }
            return elements;
        }

        private static void require(boolean condition, String otherwise) {
            if (!condition) {
                throw new BadInputException(otherwise);
            }
        }
    }
}
