package io.espalier.proof;

import io.espalier.kit.Model;
import java.util.List;

/** OneLife. */
class AdmissionProofTest extends ProtocolProof {
    AdmissionProofTest() {
        super("AdmissionProof");
    }

    @Override
    List<Mutant> mutants() {
        return List.of(
                Mutant.of("OneLife"),
                new Mutant(
                        "lets a second life take an id at the root",
                        "AdmissionNode.tla",
                        "IF s.lives[from] = theirs.life THEN",
                        "IF TRUE THEN"),
                new Mutant(
                        "records no life for an id beyond the first 1000",
                        "AdmissionNode.tla",
                        "!.lives = Put(@, from, theirs.life)",
                        "!.lives = IF from < 1000 THEN Put(@, from, theirs.life) ELSE @"));
    }

    @Override
    List<Model> largerTies() {
        return List.of(tie("AdmissionTie", "admission-heads"), tie("AdmissionTie", "admission-3", "Size=2"));
    }
}
