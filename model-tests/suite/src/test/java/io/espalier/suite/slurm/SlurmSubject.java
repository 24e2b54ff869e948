package io.espalier.suite.slurm;

import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.Payload;
import io.espalier.kit.Model;
import io.espalier.kit.Term;
import io.espalier.kit.replay.Subject;
import java.util.HexFormat;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;

/** Ties {@link SlurmNode} to the module {@code SlurmReplay}. */
public final class SlurmSubject implements Subject {
    private final boolean tooWide;

    public SlurmSubject(Model model) {
        tooWide = model.constant("TooWide").equals("TRUE");
    }

    @Override
    public Machine create(int node, Layout layout, Term initial) {
        return new SlurmNode(node, layout, tooWide);
    }

    @Override
    public Input input(Term input) {
        return switch (input.kind()) {
            case "enter" -> new SlurmInput.Enter(payload(input), now(input));
            case "receive" ->
                new SlurmInput.Receive(input.get("from").number(), message(input.get("message")), now(input));
            case "complete" ->
                new SlurmInput.Complete(task(input.get("task")), input.get("ok").flag());
            case "tick" -> new SlurmInput.Tick(now(input), input.get("timeout").number());
            default -> throw new IllegalArgumentException("no such input: " + input);
        };
    }

    private static int now(Term input) {
        return input.get("now").number();
    }

    private static Payload payload(Term carrier) {
        return Payload.wrap(
                HexFormat.of().parseHex(carrier.get("payload").get("id").text()));
    }

    private static SlurmMessage message(Term message) {
        SortedMap<Integer, Entry> data = new TreeMap<>();
        for (int place = 1; place <= message.get("data").size(); place++) {
            Term entry = message.get("data").get((long) place);
            data.put(place, new Entry(entry.get("member").number(), payload(entry)));
        }
        int seq = message.get("seq").number();
        return message.kind().equals("result")
                ? new SlurmMessage.Result(seq, data)
                : new SlurmMessage.Contribution(seq, data);
    }

    private static Task task(Term task) {
        return new Task(
                Task.What.valueOf(task.get("what").text().toUpperCase(Locale.ROOT)),
                task.get("seq").number(),
                task.get("to").ranks());
    }
}
