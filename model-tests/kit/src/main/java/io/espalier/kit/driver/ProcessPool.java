package io.espalier.kit.driver;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.sim.Breakdown;
import io.espalier.kit.sim.Breakdown.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The programs that play the nodes, one each. Each is started when first needed, and kept from run to run. */
final class ProcessPool {
    private final Supplier<Program> starter;
    private final Map<Integer, Program> foreign = new HashMap<>();
    private final Map<Integer, Program> builtin = new HashMap<>();
    private @Nullable Declaration declaration;

    ProcessPool(Supplier<Program> starter) {
        this.starter = starter;
    }

    /** Throws {@link Breakdown} if the program gives none. */
    Declaration declaration() {
        return declaration != null ? declaration : start(0);
    }

    private Declaration start(int node) {
        foreign.put(node, starter.get());
        ObjectNode hello = Program.line("hello").put("version", Program.VERSION);
        try {
            Declaration declared = Declaration.of(answer(node, false, hello));
            if (declaration != null && !declaration.equals(declared)) {
                throw new BadInputException("it differs from the first process's");
            }
            declaration = declared;
            return declared;
        } catch (BadInputException e) {
            throw breakdown(Kind.WRONG_OUTPUT, node, hello, "gave a wrong declaration: " + e.getMessage());
        }
    }

    List<? extends JsonNode> answer(int node, boolean isBuiltin, ObjectNode input) {
        if (isBuiltin) {
            int grace = declaration().graceMillis();
            try {
                return builtin.computeIfAbsent(node, unused -> new Adapter(grace))
                        .answer(new Fields(input));
            } catch (BadInputException e) {
                int sender = input.path("from").asInt(node);
                throw breakdown(
                        Kind.WRONG_OUTPUT,
                        sender,
                        "node " + sender + " sent what Espalier's node " + node + " refuses: " + e.getMessage());
            }
        }
        Program program = foreign.get(node);
        if (program == null) {
            var unused = start(node);
            return answer(node, false, input);
        }
        try {
            return program.answer(new Fields(input));
        } catch (Breakdown e) {
            throw breakdown(e.kind(), node, input, e.what());
        }
    }

    Breakdown breakdown(Kind kind, int node, JsonNode input, String what) {
        String type = input.path("type").asText();
        return breakdown(kind, node, "on '" + type + "', the program for node " + node + " " + what);
    }

    /** Stops the node's program, to have all of its last words. */
    Breakdown breakdown(Kind kind, int node, String what) {
        Program program = foreign.remove(node);
        return new Breakdown(kind, what, program == null ? "" : program.stop());
    }

    /** Ends all programs. A later run starts new ones. */
    void stopAll() {
        foreign.values().forEach(program -> program.close());
        foreign.clear();
    }
}
