package io.espalier.kit.vectors;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.espalier.core.Ranks;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.fence.AbortReason;
import io.espalier.core.fence.Data;
import io.espalier.core.machine.Message;
import io.espalier.core.machine.Payload;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Locale;

/** A message's fields in the order and under the names of docs/wire.md. Reflection leaves none out. */
final class FrameFields {
    private FrameFields() {}

    static ObjectNode of(Message message) {
        // On the wire, either is the header's round.
        return fields(message).remove(List.of("round", "number"));
    }

    private static ObjectNode fields(Object record) {
        ObjectNode fields = Json.object();
        RecordComponent[] components = record.getClass().getRecordComponents();
        if (components == null) {
            throw new IllegalArgumentException("no frame holds " + record);
        }
        for (RecordComponent component : components) {
            Object value = read(component, record);
            if (value instanceof AbortReason || value instanceof Entry) {
                fields.setAll(fields(value));
            } else {
                fields.set(component.getName(), value(value));
            }
            if (value instanceof Data data && !data.arrays().isEmpty()) {
                fields.set("arrays", value(data.arrays()));
            } else if (value instanceof Payload payload && payload.operation() != null) {
                fields.put("operation", payload.id());
            }
        }
        return fields;
    }

    private static Object read(RecordComponent component, Object record) {
        try {
            Object value = component.getAccessor().invoke(record);
            if (value == null) {
                throw new IllegalArgumentException(record + " has no " + component.getName());
            }
            return value;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("messages are public records", e);
        }
    }

    private static JsonNode value(Object value) {
        if (value instanceof Long) {
            return new TextNode(value.toString()); // A reader that uses doubles keeps only 53 bits.
        } else if (value instanceof Integer number) {
            return new IntNode(number);
        } else if (value instanceof Boolean flag) {
            return BooleanNode.valueOf(flag);
        } else if (value instanceof Enum<?> constant) {
            return new TextNode(constant.name().toLowerCase(Locale.ROOT));
        } else if (value instanceof Payload payload) {
            return new TextNode(Json.hex(payload.toArray()));
        } else if (value instanceof Ranks ranks) {
            return ranges(ranks.ranges());
        } else if (value instanceof Data data) {
            return value(data.entries());
        } else if (value instanceof List<?> records) {
            ArrayNode list = Json.array();
            for (Object record : records) {
                if (record != null) {
                    list.add(fields(record));
                }
            }
            return list;
        }
        return fields(value);
    }

    private static ArrayNode ranges(int[] firstsAndLasts) {
        ArrayNode ranges = Json.array();
        for (int at = 0; at < firstsAndLasts.length; at += 2) {
            ranges.addArray().add(firstsAndLasts[at]).add(firstsAndLasts[at + 1]);
        }
        return ranges;
    }
}
