package io.espalier.proof;

import io.espalier.kit.Model;
import java.util.List;

/** Reachable and Repair. */
class RoutingProofTest extends ProtocolProof {
    RoutingProofTest() {
        super("RoutingProof");
    }

    @Override
    List<Mutant> mutants() {
        return List.of(
                Mutant.of("Reachable"),
                Mutant.of("Repair"),
                new Mutant(
                        "does not descend towards a node beyond the first 1000",
                        "Routing.tla",
                        "ELSE IF n \\in Ancestors(target) THEN",
                        "ELSE IF n \\in Ancestors(target) /\\ target < 1000 THEN"),
                new Mutant(
                        "does not pass over a lost parent beyond the first 1000 nodes",
                        "Tree.tla",
                        "IF up \\in lost /\\ up # Root THEN",
                        "IF up \\in lost /\\ up \\in 1 .. 999 THEN"));
    }

    @Override
    List<Model> largerTies() {
        return List.of(tie("RoutingTie", "routing-direct", "Direct={\"head\"}"));
    }
}
