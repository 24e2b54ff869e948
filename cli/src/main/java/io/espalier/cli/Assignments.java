package io.espalier.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Reads {@code NAME VALUE} or {@code NAME=VALUE}, and adds the second form to the option's list. */
final class Assignments implements IParameterConsumer {
    static boolean wantsMore(List<String> words) {
        return words.isEmpty() || (words.size() == 1 && !words.get(0).contains("="));
    }

    @Override
    @SuppressWarnings("JdkObsolete") // picocli's interface has a Stack.
    public void consumeParameters(Stack<String> stack, ArgSpec option, CommandSpec command) {
        List<String> words = new ArrayList<>();
        while (wantsMore(words) && !stack.isEmpty()) {
            words.add(stack.pop());
        }
        if (wantsMore(words) || !words.get(0).matches("(?s)[^-=].*")) {
            throw new ParameterException(
                    command.commandLine(), ((OptionSpec) option).longestName() + " needs a name and a value");
        }
        option.<List<String>>getValue().add(String.join("=", words));
    }
}
