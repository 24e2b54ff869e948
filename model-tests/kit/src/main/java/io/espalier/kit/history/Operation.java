package io.espalier.kit.history;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Payload;
import java.util.List;
import java.util.Optional;

/** What a caller at one node did or was told: one event of docs/histories.md, without its node. */
public sealed interface Operation {
    /** Returns it as a phrase that follows "node 3". */
    String phrase();

    /** One member's call for one round. */
    record Call(String group, int member, long round) {
        String name() {
            return "round " + round + " of group '" + group + "'";
        }
    }

    /** A step of a fence call. */
    sealed interface OfCall extends Operation {
        Call call();
    }

    /** The end of a fence call. */
    sealed interface Outcome extends OfCall {}

    /** {@code values} are those of a reduction, if the history has them. */
    record Enter(Call call, Value data, Optional<Payload> values) implements OfCall {
        public Enter(Call call, Value data) {
            this(call, data, Optional.empty());
        }

        @Override
        public String phrase() {
            return "enters " + call.name();
        }
    }

    /** A timeout or a cancel, which gives the round a cause to abort. */
    record GiveUp(Call call, boolean cancels) implements OfCall {
        @Override
        public String phrase() {
            return (cancels ? "cancels " : "reaches its deadline in ") + call.name();
        }
    }

    /** {@code values} are the result of a reduction, if the history has it. */
    record Completed(Call call, Optional<List<Value>> data, Optional<Payload> values) implements Outcome {
        public Completed(Call call, Optional<List<Value>> data) {
            this(call, data, Optional.empty());
        }

        @Override
        public String phrase() {
            return "completes " + call.name();
        }
    }

    /** {@code blamed} holds nodes, and {@code blamedMembers} the members that this comes to. */
    record Aborted(Call call, Optional<String> cause, Optional<Ranks> blamed, Ranks blamedMembers) implements Outcome {
        public boolean namesCulprits() {
            return blamed.filter(nodes -> !nodes.isEmpty()).isPresent();
        }

        @Override
        public String phrase() {
            return "aborts " + call.name() + cause.map(why -> " (" + why + ")").orElse("")
                    + blamed.map(nodes -> " and blames " + (nodes.isEmpty() ? "nobody" : nodes))
                            .orElse("");
        }
    }

    record Unknown(Call call) implements Outcome {
        @Override
        public String phrase() {
            return "ends " + call.name() + " as unknown";
        }
    }

    record Crash() implements Operation {
        @Override
        public String phrase() {
            return "crashes";
        }
    }

    record Lost(Ranks nodes) implements Operation {
        @Override
        public String phrase() {
            return "takes " + nodes + " for lost";
        }
    }

    record Post(int to, Value data) implements Operation {
        @Override
        public String phrase() {
            return "posts " + data.text() + " to " + to;
        }
    }

    record Received(int from, Value data) implements Operation {
        @Override
        public String phrase() {
            return "receives " + data.text() + " from " + from;
        }
    }

    record Settled(int to, String outcome) implements Operation {
        @Override
        public String phrase() {
            return "settles a post to " + to + " as " + outcome;
        }
    }

    record Broadcast(Value data) implements Operation {
        @Override
        public String phrase() {
            return "broadcasts " + data.text();
        }
    }

    /** {@code joins} holds the newcomers whose first broadcast this is. */
    record Delivered(int from, Value data, Ranks joins) implements Operation {
        @Override
        public String phrase() {
            return "delivers " + data.text() + " from " + from;
        }
    }
}
