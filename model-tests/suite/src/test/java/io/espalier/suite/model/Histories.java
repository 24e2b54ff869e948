package io.espalier.suite.model;

import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.Fields;
import io.espalier.kit.SourceLine;
import io.espalier.kit.history.History;
import io.espalier.kit.history.HistoryReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes histories from a shorthand, such as {@code 0 enter w 1 a; 0 completed w 1 a,b; 1 crash}. One that starts with
 * {@code skew 5;} has a clock, and an event that ends in {@code @20} has that time.
 */
final class Histories {
    private static final JsonMapper JSON = new JsonMapper();

    private Histories() {}

    /** Group w is nodes 0 and 1, v the same in reverse, and t is nodes 0 to 2. */
    static String header(boolean causes) {
        return "{\"format\":\"espalier-history\",\"version\":1,\"nodes\":2,\"causes\":" + causes
                + ",\"groups\":{\"w\":[0,1],\"v\":[1,0],\"t\":[0,1,2]}}";
    }

    static List<String> lines(boolean causes, String shorthand) {
        List<String> lines = new ArrayList<>(List.of(header(causes)));
        for (String event : shorthand.split(";", -1)) {
            String[] parts = event.split("@", -1);
            String[] words = parts[0].strip().split(" +", -1);
            if (words[0].equals("skew")) {
                lines.set(
                        0,
                        "{\"clock\":{\"skew\":" + words[1] + "},"
                                + header(causes).substring(1));
            } else {
                Long time = parts.length > 1 ? Long.valueOf(parts[1].strip()) : null;
                lines.add((time == null ? line(words) : line(words).put("time", time)).toString());
            }
        }
        return lines;
    }

    static History of(boolean causes, String shorthand) {
        List<String> lines = lines(causes, shorthand);
        HistoryReader reader = new HistoryReader(parse(lines.get(0)));
        for (int index = 1; index < lines.size(); index++) {
            reader.take(new SourceLine(Path.of("h"), index), parse(lines.get(index)));
        }
        return reader.finish(Path.of("h"));
    }

    private static Fields parse(String line) {
        try {
            return new Fields(JSON.readTree(line));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ObjectNode line(String[] words) {
        ObjectNode line =
                JSON.createObjectNode().put("node", Integer.parseInt(words[0])).put("event", words[1]);
        switch (words[1]) {
            case "crash" -> {}
            case "lost" -> numbers(line.putArray("nodes"), words[2]);
            case "broadcast" -> line.put("data", words[2]);
            case "post" -> line.put("to", Integer.parseInt(words[2])).put("data", words[3]);
            case "settled" -> line.put("to", Integer.parseInt(words[2])).put("outcome", words[3]);
            case "received", "delivered" -> {
                line.put("from", Integer.parseInt(words[2])).put("data", words[3]);
                numbers(line.putArray("joins"), words.length > 4 ? words[4] : "-");
            }
            default -> call(line.put("group", words[2]).put("round", Long.parseLong(words[3])), words);
        }
        return line;
    }

    private static void call(ObjectNode line, String[] words) {
        if (words[1].equals("reduce")) {
            line.put("operation", words[4].replace('-', ' '))
                    .set("values", parse("{\"v\":" + words[5] + "}").get("v"));
        } else if (words.length > 4 && words[4].startsWith("[")) {
            line.set("values", parse("{\"v\":" + words[4] + "}").get("v"));
        } else if (words.length > 4 && words[1].equals("enter")) {
            line.put("data", words[4]);
        } else if (words.length > 4 && words[1].equals("completed")) {
            ArrayNode data = line.putArray("data");
            List.of(words[4].equals("-") ? new String[0] : words[4].split(",", -1))
                    .forEach(data::add);
        } else if (words.length > 4) {
            numbers(line.putArray("blamed"), words[4]);
            line.put("cause", words.length > 5 ? words[5] : null);
        }
    }

    private static void numbers(ArrayNode array, String list) {
        for (String number : list.equals("-") ? new String[0] : list.split(",", -1)) {
            array.add(Integer.parseInt(number));
        }
    }
}
