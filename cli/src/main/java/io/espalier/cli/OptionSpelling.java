package io.espalier.cli;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Stack;
import java.util.stream.Stream;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Takes each option with one dash or two, as mpirun does, and refuses an unknown one by its name. */
final class OptionSpelling implements IParameterPreprocessor {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli's interface has a Stack.
    public boolean preprocess(Stack<String> stack, CommandSpec command, ArgSpec unused, Map<String, Object> info) {
        Deque<String> words = new ArrayDeque<>();
        stack.forEach(word -> words.push(word));
        List<String> spelled = respell(words, command);
        spelled.addAll(words);
        stack.clear();
        for (int index = spelled.size() - 1; index >= 0; index--) {
            stack.push(spelled.get(index));
        }
        return false;
    }

    /** Takes words for as long as they may be options. */
    private static List<String> respell(Deque<String> words, CommandSpec command) {
        List<String> spelled = new ArrayList<>();
        while (!words.isEmpty() && !words.getFirst().equals("--")) {
            String word = words.pop();
            if (word.matches("-[A-Za-z][0-9]+") && command.optionsMap().containsKey(word.substring(0, 2))) {
                spelled.addAll(List.of(word.substring(0, 2), word.substring(2)));
            } else if (word.matches("(?s)--?[A-Za-z].*")) {
                String name = word.split("=", 2)[0];
                OptionSpec option = find(name, command);
                String value = word.substring(name.length());
                spelled.add(spelling(name, command).orElseThrow() + value);
                List<String> values = new ArrayList<>(value.isEmpty() ? List.of() : List.of(value.substring(1)));
                while (!words.isEmpty() && wantsMore(option, values)) {
                    values.add(words.getFirst());
                    spelled.add(words.pop());
                }
            } else {
                spelled.add(word);
                if (command.parser().stopAtPositional()) {
                    break;
                }
            }
        }
        return spelled;
    }

    private static boolean wantsMore(OptionSpec option, List<String> values) {
        return option.parameterConsumer() instanceof Assignments
                ? Assignments.wantsMore(values)
                : values.size() < option.arity().min();
    }

    private static OptionSpec find(String name, CommandSpec command) {
        return spelling(name, command)
                .<OptionSpec>flatMap(
                        known -> Optional.ofNullable(command.optionsMap().get(known)))
                .orElseThrow(() -> new ParameterException(command.commandLine(), "Unknown option: '" + name + "'"));
    }

    private static Optional<String> spelling(String name, CommandSpec command) {
        return Stream.of(name, name.startsWith("--") ? name.substring(1) : "-" + name)
                .filter(each -> command.optionsMap().containsKey(each))
                .findFirst();
    }
}
