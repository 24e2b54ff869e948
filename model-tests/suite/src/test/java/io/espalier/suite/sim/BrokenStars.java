package io.espalier.suite.sim;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Ranks;
import io.espalier.kit.Fields;
import io.espalier.kit.driver.Program;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** {@link StarFence} with one bug each, of the kinds that small random runs miss. */
final class BrokenStars {
    /**
     * A bug, and what the fuzzer must make of it.
     *
     * @param guarantees a pattern for the names under which it may show
     * @param least a pattern that the shrunk schedule must have, such as the very amount at which the bug begins
     */
    record Variant(String name, String guarantees, String least, int mostSteps, Supplier<Program> program) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final String SAFETY = "Barrier|ExactData";
    private static final String PROGRESS = "NoNeedlessAbort|Recovery";

    /** It takes 65,537 rounds to show, and as many again to confirm. */
    static final Variant ROUND_OF_16_BITS =
            new Variant("a round of 16 bits", PROGRESS, "rounds 65540", 1, () -> narrowRound(16));

    static final List<Variant> ALL = List.of(
            new Variant("a mask of 8 bits", SAFETY, "nodes 9\n", 10, () -> mask(8)),
            new Variant("a mask of 16 bits", SAFETY, "nodes 17\n", 2, () -> mask(16)),
            new Variant("a mask of 32 bits", SAFETY, "nodes 33\n", 2, () -> mask(32)),
            new Variant("a mask of 64 bits", SAFETY, "nodes 65\n", 2, () -> mask(64)),
            new Variant(
                    "blame in 64 bits",
                    "Blame",
                    "nodes 65\n",
                    4,
                    () -> blaming("deadline", (all, blamed) -> blamed.filter(node -> node < 64))),
            new Variant("a table of 16 groups", SAFETY + "|" + PROGRESS, "groups 17\n", 4, () -> groupTable(16)),
            new Variant("a table of 256 groups", SAFETY + "|" + PROGRESS, "groups 257\n", 4, () -> groupTable(256)),
            new Variant("a round of 8 bits", PROGRESS, "rounds 255\n", 1, () -> narrowRound(8)),
            new Variant("the nearest round to 8 bits", SAFETY, "rounds 256\n", 8, () -> nearestRound()),
            new Variant("only 16 old decisions", "Recovery", "", 40, () -> shortMemory(16)),
            new Variant("a buffer of 256 bytes", "ExactData", " 257\n", 1, () -> buffer(256, length -> length > 256)),
            new Variant("no room for a NUL", "ExactData", " 1024\n", 1, () -> buffer(1023, length -> length == 1024)),
            new Variant(
                    "a buffer of 64 KiB", "ExactData", " 65537\n", 1, () -> buffer(65536, length -> length > 65536)),
            new Variant("a short buffer for repeats", "ExactData", " 4097\n", 5, () -> bufferForRepeats(4096)),
            new Variant(
                    "a signed clock", "NoNeedlessAbort", "clock 2147", 4, () -> clock(time -> (long) time.intValue())),
            new Variant(
                    "an unsigned clock", "NoNeedlessAbort", "clock 4294", 4, () -> clock(time -> time % (1L << 32))),
            new Variant("20 repeats", PROGRESS, "", 8, () -> limitedRepeats(20)),
            new Variant("1,000 repeats", PROGRESS, "", 8, () -> limitedRepeats(1_000)),
            new Variant("aborts alone on a loss", "OneOutcome", "", 12, () -> abortsAloneOnLoss(false)),
            new Variant("aborts alone without the root", "OneOutcome", "", 12, () -> abortsAloneOnLoss(true)),
            new Variant("aborts alone on a timeout", "OneOutcome", "", 10, () -> abortsAlone(false)),
            new Variant("aborts alone on a cancel", "OneOutcome", "", 10, () -> abortsAlone(true)),
            new Variant("completes after aborting", "OneOutcome", "", 10, () -> decidesTwice()),
            new Variant("blames all for a loss", "Blame", "", 6, () -> blaming("lost", (all, blamed) -> all)),
            new Variant(
                    "blames nobody for a deadline",
                    "Blame",
                    "",
                    6,
                    () -> blaming("deadline", (all, blamed) -> Ranks.of())),
            new Variant("blames all for a cancel", "Blame", "", 6, () -> blaming("cancel", (all, blamed) -> all)),
            new Variant(
                    "blames one of the absent",
                    "Blame",
                    "",
                    4,
                    () -> blaming(
                            "deadline",
                            (all, blamed) -> Ranks.of(blamed.iterator().nextInt()))),
            new Variant(
                    "blames one of the lost",
                    "Blame",
                    "",
                    4,
                    () -> blaming(
                            "lost", (all, blamed) -> Ranks.of(blamed.iterator().nextInt()))));

    private BrokenStars() {}

    /** A shift by the word's width or more wraps round, as on x86. */
    private static Program mask(int bits) {
        return new StarFence() {
            @Override
            Ranks absent(int group, Round round) {
                Ranks set = Ranks.of(round.data.keySet().stream().mapToInt(node -> node % bits));
                return members(group).filter(node -> !set.contains(node % bits));
            }
        };
    }

    private static Program groupTable(int size) {
        return new StarFence() {
            @Override
            Round round(int group, long number) {
                return super.round(group % size, number);
            }
        };
    }

    private static Program narrowRound(int bits) {
        return new StarFence() {
            @Override
            long roundOf(Fields message) {
                return super.roundOf(message) % (1L << bits);
            }
        };
    }

    /** Copes with the wrap, but not with a message that is older than half the numbers. */
    private static Program nearestRound() {
        return new StarFence() {
            private long latest;

            @Override
            void start() {
                super.start();
                latest = 0;
            }

            @Override
            long roundOf(Fields message) {
                long round = latest + (byte) (super.roundOf(message) - latest);
                latest = Math.max(latest, round);
                return round;
            }
        };
    }

    private static Program shortMemory(int rounds) {
        return new StarFence() {
            @Override
            void gather(int from, int group, long number, Fields message) {
                if (round(group, number + rounds).decision == null) {
                    super.gather(from, group, number, message);
                }
            }
        };
    }

    private static Program buffer(int size, IntPredicate isCutShort) {
        return new StarFence() {
            @Override
            void enter(Call call) {
                call.data = isCutShort.test(call.data.length()) ? call.data.substring(0, size) : call.data;
                super.enter(call);
            }
        };
    }

    private static Program bufferForRepeats(int size) {
        return new StarFence() {
            @Override
            void enter(Call call) {
                super.enter(call);
                call.data = call.data.substring(0, Math.min(size, call.data.length()));
            }
        };
    }

    private static Program clock(UnaryOperator<Long> narrowed) {
        return new StarFence() {
            @Override
            boolean hasPassed(long time) {
                return super.hasPassed(time) || narrowed.apply(now) >= narrowed.apply(time);
            }
        };
    }

    private static Program limitedRepeats(int limit) {
        return new StarFence() {
            @Override
            void report(Call call, String kind) {
                if (call.repeats <= limit) {
                    super.report(call, kind);
                }
            }
        };
    }

    /** The decision to complete may be on its way. */
    private static Program abortsAloneOnLoss(boolean ofRoot) {
        return new StarFence() {
            @Override
            void noteLoss() {
                for (Call call : List.copyOf(calls.values())) {
                    Ranks lostMembers = lostMembers(call.group);
                    if (!lostMembers.isEmpty() && !lost.contains(self) && lost.contains(0) == ofRoot) {
                        end(call, "aborted").setAll(abort("lost", call.group, lostMembers));
                    }
                }
                super.noteLoss();
            }
        };
    }

    /** Only the decider can know that the round completes nowhere. */
    private static Program abortsAlone(boolean onCancel) {
        return new StarFence() {
            @Override
            void giveUp(Call call, boolean cancels) {
                report(call, cancels ? "cancel" : "deadline");
                end(call, cancels == onCancel ? "aborted" : "unknown");
            }
        };
    }

    private static Program decidesTwice() {
        return new StarFence() {
            @Override
            void gather(int from, int group, long number, Fields message) {
                Round round = round(group, number);
                if (round.decision != null && absent(group, round).equals(Ranks.of(from))) {
                    round.decision = null;
                }
                super.gather(from, group, number, message);
            }
        };
    }

    /** {@code change} gets all members, and the right blame. */
    private static Program blaming(String forCause, BinaryOperator<Ranks> change) {
        return new StarFence() {
            @Override
            ObjectNode abort(String cause, int group, Ranks blamed) {
                return super.abort(
                        cause, group, cause.equals(forCause) ? change.apply(members(group), blamed) : blamed);
            }
        };
    }
}
