package io.espalier.suite.slurm;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Fields;
import io.espalier.kit.driver.Program;
import java.io.IOException;
import java.util.List;

/** Serves Slurm's tree collective through the protocol of docs/driver.md. Its arguments are the faults to declare. */
public final class SlurmProgram implements Program {
    private final List<String> faults;
    private DrivenNode node;

    public SlurmProgram(List<String> faults) {
        this.faults = faults;
    }

    public static void main(String[] arguments) throws IOException {
        Program.serve(new SlurmProgram(List.of(arguments)), System.in, System.out);
    }

    @Override
    public List<ObjectNode> answer(Fields input) {
        String type = input.text("type");
        if (type.equals("hello")) {
            ObjectNode declare = Program.line("declare").put("version", VERSION);
            declare.putArray("protocols").add("fence");
            faults.forEach(declare.putArray("faults")::add);
            return List.of(declare, Program.line("done"));
        } else if (type.equals("start")) {
            node = new DrivenNode(input);
        } else if (node == null) {
            throw new BadInputException("'" + type + "' comes before 'start'");
        }
        return node.answer(type, input);
    }
}
