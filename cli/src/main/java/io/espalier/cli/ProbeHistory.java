package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.kit.Fields;
import io.espalier.kit.SourceLine;
import io.espalier.kit.TextFiles;
import io.espalier.kit.Validation;
import io.espalier.kit.history.HistoryReader;
import io.espalier.launch.probe.Recording;
import io.espalier.launch.probe.Recording.Event;
import io.espalier.launch.probe.Recording.EventType;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;

/** Makes a history of what the probe saw, in which each rank is a node. */
final class ProbeHistory {
    private ProbeHistory() {}

    /** Writes the history, and judges the same lines. It does not read them back, as another run may share the file. */
    static Validation keepAndJudge(Recording recording, Path file, String title) {
        ObjectNode header = header(recording);
        StringBuilder text = new StringBuilder(header + "\n");
        HistoryReader reader = new HistoryReader(new Fields(header));
        int number = 1;
        for (Event event : recording.events()) {
            ObjectNode line = line(event);
            text.append(line).append('\n');
            reader.take(new SourceLine(file, ++number), new Fields(line));
        }
        TextFiles.write(file, text.toString());
        return Validation.of(title, reader.finish(file));
    }

    /** Lines count from 1, and the first is the header. */
    static Event eventAt(Recording recording, SourceLine place) {
        return recording.events().get((int) place.line() - 2);
    }

    private static ObjectNode header(Recording recording) {
        ObjectNode header =
                Subcommand.object().put("format", HistoryReader.FORMAT).put("version", 1);
        ObjectNode groups = header.putObject("groups");
        for (Map.Entry<String, Ranks> group : recording.plan().groups().entrySet()) {
            Subcommand.addAll(groups.putArray(group.getKey()), group.getValue());
        }
        header.putObject("clock").put("skew", 0);
        // If the job broke, an error may have had a cause that the probe did not see.
        return header.put("causes", recording.problem().isEmpty()).put("protocol", recording.protocol());
    }

    private static ObjectNode line(Event event) {
        ObjectNode line = Subcommand.object()
                .put("node", event.rank())
                .put("event", event.type().name().toLowerCase(Locale.ROOT));
        if (event.type() != EventType.CRASH) {
            line.put("group", event.fence().group()).put("round", event.fence().round());
        }
        line.put("time", event.nanos());
        if (event.type() == EventType.ENTER) {
            line.put("kind", event.fence().kind().label());
            event.data().forEach(own -> line.put("data", own));
        } else if (!event.data().isEmpty()) {
            ArrayNode data = line.putArray("data");
            event.data().forEach(value -> data.add(value));
        }
        return line;
    }
}
