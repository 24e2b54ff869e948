package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Explains a failure that is due to TLC's age and not to the spec. Only failures come here, so a spec that merely uses
 * one of these names for something of its own is never refused.
 */
final class MissingFeatures {
    private static final String OFFICIAL_JAR = "tla2tools.jar from https://github.com/tlaplus/tlaplus/releases";
    private static final String OPTION = "--tla2tools JAR, or in Java with ModelCheck.tla2tools";
    private static final List<String> NEWER_MODULES = List.of("Json", "TLCExt");
    private static final List<String> NEWER_KEYWORDS =
            List.of("ALIAS", "POSTCONDITION", "POSTCONDITIONS", "_PERIODIC", "_POSSIBLE", "_RL_REWARD");

    private MissingFeatures() {}

    static Optional<String> explain(Model model, String output) {
        String tlc = "TLC " + TlcOutput.last("TLC2 Version (\\S+)", output).orElse("of an unknown version");
        Optional<String> module = TlcOutput.last("Cannot find source file for module (\\w+)", output);
        if (module.isPresent() && !NEWER_MODULES.contains(module.get())) {
            return Optional.of("the module " + module.get() + " is neither beside the spec nor part of " + tlc
                    + ". If it is one of the community modules, put CommunityModules-deps.jar beside an official "
                    + OFFICIAL_JAR + ", and name the latter with " + OPTION + ".");
        }
        Optional<String> feature =
                module.isPresent() ? Optional.of("the module " + module.get()) : keyword(model, output);
        return feature.or(() -> register(output))
                .or(() -> symbol(output))
                .map(what -> tlc + " lacks " + what + ". Get a newer, official " + OFFICIAL_JAR + ", and name it with "
                        + OPTION + ".");
    }

    /** TLC takes a keyword that it does not know for one more name in the list before it, or else for a mistake. */
    private static Optional<String> keyword(Model model, String output) {
        if (!output.contains("configuration file")) {
            return Optional.empty();
        }
        String config = TlaText.code(model.config());
        for (String keyword : NEWER_KEYWORDS) {
            if (Pattern.compile("\\b" + keyword + "\\s+\\w").matcher(config).find()) {
                return Optional.of("the keyword " + keyword);
            }
        }
        return Optional.empty();
    }

    private static Optional<String> register(String output) {
        return TlcOutput.last("TLCGet\\(([A-Za-z][^)\n]*)\\) was undefined", output)
                .map(name -> "TLCGet(\"" + name + "\")")
                .or(() -> TlcOutput.last("argument of TLCSet should be [^\"]*(\"[^\"\n]*\")", output)
                        .map(name -> "TLCSet(" + name + ", ...)"));
    }

    /** The lexer gives the code of the character at which it stopped. */
    private static Optional<String> symbol(String output) {
        return TlcOutput.last("Lexical error.*Encountered: \".*\" \\((\\d+)\\), after : \"\"", output)
                .filter(code -> Integer.parseInt(code) > 127)
                .map(code -> "Unicode symbols such as " + Character.toString(Integer.parseInt(code)));
    }
}
