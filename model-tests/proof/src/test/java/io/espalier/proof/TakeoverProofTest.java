package io.espalier.proof;

import java.util.List;

/** Barrier, ExactData and OneOutcome across changes of root. Its model runs the proof's own rules, and so needs no tie. */
class TakeoverProofTest extends ProtocolProof {
    TakeoverProofTest() {
        super("TakeoverProof");
    }

    @Override
    List<Mutant> mutants() {
        return List.of(
                new Mutant(
                        "aborts a doubted round", "Takeover.tla", "ELSE ~IsDoubted(g, d.reign, d.round)", "ELSE TRUE"),
                new Mutant(
                        "decides before every member has come",
                        "Takeover.tla",
                        "    /\\ HasBegun(g, d.reign)\n    /\\ ~",
                        "    /\\ ~"),
                new Mutant(
                        "takes an old root's word after the first 1000 reigns",
                        "Takeover.tla",
                        "d.reign = g.reign[m])",
                        "(d.reign = g.reign[m] \\/ d.reign > 1000))"));
    }
}
