package io.espalier.proof;

import io.espalier.kit.Model;
import java.util.List;

/** OneHistory, and what the other protocols assume of the losses that they are told. */
class MembershipProofTest extends ProtocolProof {
    MembershipProofTest() {
        super("MembershipProof");
    }

    @Override
    List<Mutant> mutants() {
        return List.of(
                Mutant.of("OneHistory"),
                new Mutant(
                        "numbers epochs modulo 1000 in its views",
                        "MembershipNode.tla",
                        "[kind |-> \"view\", epoch |-> s.epoch,",
                        "[kind |-> \"view\", epoch |-> s.epoch % 1000,"),
                new Mutant(
                        "forgets lost nodes beyond the first 1000",
                        "MembershipNode.tla",
                        "Install(s, s.epoch + 1, s.lost, size)",
                        "Install(s, s.epoch + 1, Within(1000, s.lost), size)"));
    }

    @Override
    List<Model> largerTies() {
        return List.of(
                tie("MembershipTie", "membership-3", "Layouts<-Chain", "Founders=2", "Ticks=FALSE"),
                tie("MembershipTie", "membership-3", "Size=2"));
    }
}
