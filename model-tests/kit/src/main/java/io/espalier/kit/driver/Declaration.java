package io.espalier.kit.driver;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import io.espalier.kit.sim.Fault;
import io.espalier.node.wire.Wire;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a program says that it implements and tolerates.
 *
 * @param wire the version of the wire format that its messages have, or 0 if they have a form of its own
 */
public record Declaration(List<String> protocols, Set<Fault> faults, Needs needs, int graceMillis, long wire) {
    static final String FENCE = "fence";
    static final String GROUPS = "groups";
    static final String MESSAGES = "messages";
    static final String BROADCASTS = "broadcasts";
    static final List<String> PROTOCOLS = List.of(FENCE, GROUPS, MESSAGES, BROADCASTS);
    static final int USUAL_GRACE = 2_000;

    private static final int LONGEST_GRACE = 60_000;

    /** Reads the answer to {@code hello}. A misspelt name is refused, or its checks would be skipped in silence. */
    static Declaration of(List<? extends JsonNode> answer) {
        Fields line = new Fields(answer.get(0));
        if (answer.size() != 2 || !line.text("type").equals("declare")) {
            throw new BadInputException("the answer must be one \"declare\", then \"done\"");
        } else if (line.number("version") != Program.VERSION) {
            throw new BadInputException("this release cannot drive protocol version " + line.number("version"));
        }
        List<String> protocols =
                line.array("protocols").stream().map(JsonNode::asText).toList();
        if (protocols.isEmpty()
                || !PROTOCOLS.containsAll(protocols)
                || (protocols.contains(GROUPS) && !protocols.contains(FENCE))) {
            throw new BadInputException("\"protocols\" must have some of " + PROTOCOLS
                    + ", and groups only with fence, not " + JsonLines.shortened(protocols.toString()));
        }
        Set<Fault> faults = EnumSet.noneOf(Fault.class);
        if (line.has("faults")) {
            line.array("faults").forEach(name -> faults.add(Fault.parse(name.asText(), Fault.ofDriver())));
        }
        return new Declaration(
                protocols,
                faults,
                line.has("needs") ? needs(line) : Needs.ROOT_ONLY,
                line.has("grace") ? line.number("grace", LONGEST_GRACE) : USUAL_GRACE,
                line.has("wire") ? line.number("wire") : 0);
    }

    private static Needs needs(Fields line) {
        Map<String, Needs> byWord = new LinkedHashMap<>();
        for (Needs needs : Needs.values()) {
            byWord.put(needs.toString(), needs);
        }
        return byWord.getOrDefault(line.oneOf("needs", List.<String>copyOf(byWord.keySet())), Needs.ROOT_ONLY);
    }

    /** Throws unless the program's messages can be given to Espalier's own nodes. */
    void requireWire() {
        if (wire != Wire.VERSION) {
            throw new BadInputException("a mixed tree needs a program that declares \"wire\":" + Wire.VERSION
                    + (wire == 0 ? "" : ", but this one has wire version " + wire));
        }
    }

    boolean has(String protocol) {
        return protocols.contains(protocol);
    }
}
