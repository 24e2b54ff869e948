package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.util.ArrayList;
import java.util.List;

/**
 * Has TLC report, during the search that checks a model's properties, which of its {@link Model#witnesses} are
 * violated. That needs no second search, and speaks of exactly the states that were checked.
 */
final class Witnesses {
    /** The lower ones are left to the model. */
    private static final int FIRST_REGISTER = 100;

    private Witnesses() {}

    /** Each witness gets an invariant that always holds. A register of TLC's stops the looking after the first find. */
    static Model watching(Model model) {
        if (model.witnesses().isEmpty()) {
            return model;
        }
        StringBuilder text = new StringBuilder("\nRegisters == INSTANCE TLC\n");
        StringBuilder invariants = new StringBuilder("\nINVARIANTS");
        int register = FIRST_REGISTER;
        for (String witness : model.witnesses()) {
            text.append(String.join(
                    "\n",
                    "ASSUME Registers!TLCSet(" + register + ", FALSE)",
                    "Watch" + witness + " == IF Registers!TLCGet(" + register + ") \\/ " + witness + " THEN TRUE",
                    "    ELSE Registers!TLCSet(" + register + ", TRUE) /\\ Registers!PrintT(" + report(witness)
                            + ")\n"));
            invariants.append(" Watch").append(witness);
            register++;
        }
        return model.extending("Watched", text.toString()).withConfig(model.config() + invariants + "\n");
    }

    static List<String> unreached(Model model, String output) {
        List<String> unreached = new ArrayList<>(model.witnesses());
        unreached.removeIf(witness -> output.contains(report(witness)));
        return unreached;
    }

    private static String report(String witness) {
        return "\"Reached a state that violates " + witness + "\"";
    }
}
