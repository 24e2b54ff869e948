package io.espalier.suite.model;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import java.util.List;

/** Models of the catalogue with other constants. */
final class Variants {
    private Variants() {}

    /** Reads a model's name and the changes to it, as in {@code fence-2 Rounds=1 Layouts<-Chain}. */
    static Model of(String row) {
        List<String> words = List.of(row.split(" +", -1));
        Model model = Models.named(words.get(0));
        for (String change : words.subList(1, words.size())) {
            model = model.with(change);
        }
        return model;
    }
}
