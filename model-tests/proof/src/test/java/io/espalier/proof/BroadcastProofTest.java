package io.espalier.proof;

import io.espalier.kit.Model;
import java.util.List;

/** OneOrder and SettledIsEverywhere. */
class BroadcastProofTest extends ProtocolProof {
    BroadcastProofTest() {
        super("BroadcastProof");
    }

    @Override
    List<Mutant> mutants() {
        return List.of(
                Mutant.of("OneOrder"),
                Mutant.of("SettledIsEverywhere"),
                new Mutant(
                        "compares the numbers of entries modulo 1024",
                        "BroadcastNode.tla",
                        "ELSE IF cast.number = s.delivered + 1 THEN",
                        "ELSE IF cast.number % 1024 = (s.delivered + 1) % 1024 THEN"),
                new Mutant(
                        "does not wait for a follower beyond the first 1000 nodes",
                        "BroadcastNode.tla",
                        "{s.followers[n].acked : n \\in DOMAIN s.followers}",
                        "{s.followers[n].acked : n \\in Within(1000, DOMAIN s.followers)}"));
    }

    @Override
    List<Model> largerTies() {
        return List.of(
                tie("BroadcastTie", "broadcast-2", "Entries=1"),
                tie("BroadcastTie", "broadcast-3-growth", "Layouts<-Chain", "Founders=2", "Entries=1", "Aborts=TRUE"));
    }
}
