package io.espalier.kit.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.JsonLines;
import io.espalier.kit.sim.Script;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** One node of some runtime, as docs/driver.md describes it. */
public interface Program extends AutoCloseable {
    int VERSION = 1;

    /** Room for the largest payload in hexadecimal, and as much again. */
    int MOST_BYTES_IN_LINE = 4 * Script.MOST_PAYLOAD_BYTES;

    /** Returns the effects of one input, of which the last is {@code done}. */
    List<? extends JsonNode> answer(Fields input);

    /** Ends it, and returns the last of what it has logged. */
    default String stop() {
        return "";
    }

    @Override
    @SuppressWarnings("lock:method.invocation") // No lock guards a program.
    default void close(@GuardSatisfied Program this) {
        var unused = stop();
    }

    /** Starts an input or an effect. */
    static ObjectNode line(String type) {
        return JsonNodeFactory.instance.objectNode().put("type", type);
    }

    /** Answers each line until there are no more. */
    static void serve(Program program, InputStream in, OutputStream out) throws IOException {
        // An input wraps a message, which may have filled a line by itself.
        JsonLines inputs = new JsonLines(in, 2 * MOST_BYTES_IN_LINE);
        try {
            for (Fields input = inputs.next(); input != null; input = inputs.next()) {
                StringBuilder answer = new StringBuilder();
                program.answer(input).forEach(effect -> answer.append(effect).append('\n'));
                out.write(answer.toString().getBytes(UTF_8));
                out.flush();
            }
        } catch (BadInputException e) {
            throw new BadInputException("line " + inputs.number() + " of the input: " + e.getMessage());
        }
    }
}
