package io.espalier.proof;

import io.espalier.kit.Model;
import java.util.List;

/** OnceInOrder, and that a letter which is said to be delivered has arrived. */
class CourierProofTest extends ProtocolProof {
    CourierProofTest() {
        super("CourierProof");
    }

    @Override
    List<Mutant> mutants() {
        return List.of(
                Mutant.of("OnceInOrder"),
                Mutant.of("ToldTheTruth"),
                new Mutant(
                        "compares the numbers of letters modulo 1024",
                        "CourierNode.tla",
                        "IF letter.number # Get(s.delivered, letter.source, 0) + 1 THEN",
                        "IF letter.number % 1024 # (Get(s.delivered, letter.source, 0) + 1) % 1024 THEN"));
    }

    @Override
    List<Model> largerTies() {
        return List.of(tie("CourierTie", "courier-3-down"), tie("CourierTie", "courier-families", "Drops=0"));
    }
}
