package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.driver.Bounds;
import io.espalier.kit.driver.Reach;
import io.espalier.kit.driver.Reach.Quantity;
import java.util.Locale;
import java.util.OptionalInt;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Option;

/** How far the fuzzer may take a user's program, and what the verdict says of how far it did. */
final class ReachOptions {
    @Option(names = "--nodes", paramLabel = "N", description = "The most nodes for COMMAND. Default: 66.")
    @Nullable
    Integer nodes;

    @Option(names = "--groups", paramLabel = "N", description = "The most groups. Default: 260.")
    @Nullable
    Integer groups;

    @Option(names = "--rounds", paramLabel = "N", description = "The most rounds. Default: 65540, if a minute will do.")
    @Nullable
    Integer rounds;

    @Option(names = "--bytes", paramLabel = "N", description = "The largest payload. Default: 131073.")
    @Nullable
    Integer bytes;

    boolean isGiven() {
        return nodes != null || groups != null || rounds != null || bytes != null;
    }

    Bounds bounds() {
        return new Bounds(
                nodes != null ? nodes : Bounds.USUAL.nodes(),
                groups != null ? groups : Bounds.USUAL.groups(),
                rounds != null ? OptionalInt.of(rounds) : OptionalInt.empty(),
                bytes != null ? bytes : Bounds.USUAL.bytes());
    }

    static void report(Subcommand command, Reach reach, ObjectNode result) {
        for (Quantity quantity : Quantity.values()) {
            result.withObjectProperty("maxima").put(quantity.key, reach.most(quantity));
        }
        command.say(String.format(
                Locale.ROOT,
                "The most in any run: nodes %,d, groups %,d, rounds %,d, payload %,d bytes, clock %,d ms, outage %,d s.",
                reach.most(Quantity.NODES),
                reach.most(Quantity.GROUPS),
                reach.most(Quantity.ROUNDS),
                reach.most(Quantity.BYTES),
                reach.most(Quantity.CLOCK),
                reach.most(Quantity.OUTAGE) / 1_000));
        ArrayNode warnings = result.putArray("warnings");
        for (String warning : reach.warnings()) {
            warnings.add(warning);
            command.say("Warning: " + warning + ".");
        }
    }
}
