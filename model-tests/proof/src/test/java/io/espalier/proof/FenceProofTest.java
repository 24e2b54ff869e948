package io.espalier.proof;

import io.espalier.kit.Model;
import java.util.List;

/** Barrier, ExactData, OneOutcome and ExactReduction. */
class FenceProofTest extends ProtocolProof {
    FenceProofTest() {
        super("FenceProof");
    }

    @Override
    List<Mutant> mutants() {
        return List.of(
                Mutant.of("Barrier"),
                Mutant.of("ExactData"),
                Mutant.of("OneOutcome"),
                Mutant.of("ExactReduction"),
                new Mutant(
                        "lets member 1000 disagree on a reduction",
                        "FenceNode.tla",
                        "IsMismatched(s.tally.data, Member)",
                        "IsMismatched(s.tally.data, Member \\ {1000})"),
                new Mutant(
                        "counts a message that is 1000 rounds old",
                        "FenceNode.tla",
                        "IN IF message.round < s.tally.round \\/",
                        "IN IF message.round \\in s.tally.round - 999 .. s.tally.round - 1 \\/"),
                new Mutant(
                        "skips one member's round 1001",
                        "FenceNode.tla",
                        "!.phase = \"idle\", !.payload = Empty]",
                        "!.phase = \"idle\", !.payload = Empty, !.round = IF m = 7 /\\ @ = 1000 THEN 1001 ELSE @]"),
                new Mutant(
                        "does not wait for a child beyond the first 1000 nodes",
                        "FenceNode.tla",
                        "s.tally.got = s.place.children",
                        "s.tally.got = Within(1000, s.place.children)"));
    }

    @Override
    List<Model> ties() {
        return List.of(tie("FenceTie", "fence-2", "Failures=0", "Cancels=0"));
    }

    @Override
    List<Model> largerTies() {
        return List.of(
                tie("FenceTie", "fence-1"),
                tie("FenceTie", "fence-2", "Timeouts=0", "Failures=0", "Drops=1", "Ticks=TRUE"),
                tie("FenceTie", "fence-3-limit"),
                tie("FenceTie", "reduction-3-repair", "Rounds=1"),
                tie("FenceTie", "fence-3-timeout", "Layouts<-Chain", "Impatient={2}"),
                tie("FenceTie", "fence-3-crash", "Layouts<-Chain", "Home<-Uneven"));
    }
}
