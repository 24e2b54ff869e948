package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;

/**
 * TLC reads an algorithm's translation and never the algorithm. Left alone, it would check one that was edited after
 * its translation as it was before the edit.
 */
final class PlusCal {
    private static final String OPENING = "--(?:fair\\s+)?algorithm\\b";
    private static final Pattern MENTION = Pattern.compile(OPENING);
    private static final Pattern ALGORITHM = Pattern.compile(
            OPENING + "\\s+\\w+\\s*(?:\\{|\\(\\*|(?:variables?|define|macro|procedure|fair|process|begin)\\b)");
    private static final Pattern MARKER = Pattern.compile("BEGIN +TRANSLATION.*");
    private static final Pattern DEFAULT_VALUE = Pattern.compile("\\bdefaultInitValue\\b");

    private PlusCal() {}

    /**
     * Returns the model with a fresh translation in each module that it uses. Other files in its folder may be in any
     * state.
     *
     * @param translator takes a file's name and text, and gives the new text
     */
    static Model translated(Model model, BinaryOperator<String> translator) {
        Model result = model;
        Set<String> seen = new HashSet<>();
        Queue<String> modules = new ArrayDeque<>(List.of(model.module()));
        for (String module = modules.poll(); module != null; module = modules.poll()) {
            String file = module + ".tla";
            String text = model.files().get(file);
            if (text == null || !seen.add(module)) {
                continue;
            }
            if (hasAlgorithm(text)) {
                text = translator.apply(file, text);
                result = withDefaultValue(result.withFile(file, text), text);
            }
            modules.addAll(TlaText.modulesUsedBy(text));
        }
        return result;
    }

    /** Prose may mention an algorithm. Beside a translation even a garbled one counts, so that its error is shown. */
    private static boolean hasAlgorithm(String text) {
        return (MARKER.matcher(text).find() ? MENTION : ALGORITHM)
                .matcher(text.replaceAll("\\\\\\*.*", ""))
                .find();
    }

    /** A variable without an initial value gets this constant, which the translator would add to the .cfg file. */
    private static Model withDefaultValue(Model model, String translation) {
        return DEFAULT_VALUE.matcher(TlaText.code(translation)).find()
                        && !DEFAULT_VALUE.matcher(TlaText.code(model.config())).find()
                ? model.withConfig(model.config() + "\nCONSTANT defaultInitValue = defaultInitValue\n")
                : model;
    }

    /** Returns whether two texts of a module differ in more than their spacing and checksums. */
    static boolean differ(String text, String other) {
        return !bare(text).equals(bare(other));
    }

    private static String bare(String text) {
        return MARKER.matcher(text).replaceAll("").replaceAll("\\s", "");
    }
}
