package io.espalier.kit;

import io.espalier.core.machine.Layout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Something for TLC to check.
 *
 * @param files the text of every module, by file name
 * @param config the text of the .cfg file
 * @param meantToViolate the invariant that a witness passes by violating
 * @param walks how many random walks to take, or 0 to visit every state
 * @param witnesses invariants that some state must violate, to show that the model reaches their cases. A model that is
 *     derived from this one has none.
 */
public record Model(
        String name,
        String module,
        Map<String, String> files,
        String config,
        @Nullable String meantToViolate,
        int walks,
        List<String> witnesses) {

    public Model(
            String name,
            String module,
            Map<String, String> files,
            String config,
            @Nullable String meantToViolate,
            int walks) {
        this(name, module, files, config, meantToViolate, walks, List.of());
    }

    /** Returns this model with a constant changed, as in {@code Size=4} or {@code Home<-Uneven}. */
    public Model with(String assignment) {
        String constant = assignment.split("=|<-", 2)[0];
        Matcher line = Pattern.compile("(?m)^ +" + Pattern.quote(constant) + " *(=|<-).*$")
                .matcher(config);
        if (!line.find()) {
            throw new IllegalArgumentException(name + " has no constant " + constant);
        }
        String spaced = assignment.replaceFirst("=|<-", " $0 ");
        return withConfig(line.replaceFirst(Matcher.quoteReplacement("    " + spaced)));
    }

    /** Returns this model for one tree in one release mode. */
    public Model on(Layout layout) {
        String parents = IntStream.range(1, layout.tree().size())
                .mapToObj(node -> Integer.toString(layout.tree().parent(node)))
                .collect(Collectors.joining(", "));
        return with("Size=" + layout.tree().size())
                .defining("Layouts", "{[parent |-> <<" + parents + ">>, release |-> \"" + layout.release() + "\"]}");
    }

    /** Returns this model with a constant set to an expression, which a .cfg file alone cannot hold. */
    public Model defining(String constant, String expression) {
        return extending("Given" + constant, "\nThe" + constant + " == " + expression)
                .with(constant + "<-The" + constant);
    }

    /** Returns this model under a new module, which extends the old one and goes on with the text. */
    public Model extending(String wrapper, String rest) {
        String text = "---- MODULE " + wrapper + " ----\nEXTENDS " + module + rest + "\n====\n";
        return new Model(name, wrapper, withFile(wrapper + ".tla", text).files(), config, meantToViolate, walks);
    }

    /** Returns this model with one invariant or property to check, in place of all it had. */
    public Model checking(String keyword, String only) {
        return withConfig(config.replaceAll("(?m)^(INVARIANTS|PROPERTIES) .*\n", "") + keyword + " " + only + "\n");
    }

    public Model withFile(String file, String text) {
        Map<String, String> changed = new HashMap<>(files);
        changed.put(file, text);
        return new Model(name, module, changed, config, meantToViolate, walks);
    }

    public Model withConfig(String changed) {
        return new Model(name, module, files, changed, meantToViolate, walks);
    }

    /** Returns what a constant is set to. */
    public String constant(String constant) {
        return config.lines()
                .map(String::strip)
                .filter(line -> line.startsWith(constant + " "))
                .map(line -> line.substring(line.lastIndexOf(' ') + 1))
                .findFirst()
                .orElseThrow();
    }
}
