package io.espalier.kit.tlc;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The little that must be read from a module or a configuration without TLC's parser. */
final class TlaText {
    private static final Pattern HEADER = Pattern.compile("----\\s*MODULE\\b");
    private static final Pattern USE =
            Pattern.compile("\\b(?:EXTENDS\\s+(\\w+(?:\\s*,\\s*\\w+)*+)|INSTANCE\\s+(\\w+))");

    private TlaText() {}

    /** Returns the modules that this one extends or instantiates. */
    static List<String> modulesUsedBy(String module) {
        // What precedes the header is free text, in which a quote or a bracket opens nothing.
        Matcher header = HEADER.matcher(module);
        String code = code(header.find() ? module.substring(header.start()) : module);
        List<String> names = new ArrayList<>();
        for (Matcher use = USE.matcher(code); use.find(); ) {
            names.addAll(List.of(use.group().replaceFirst("\\w+\\s+", "").split("\\s*,\\s*", -1)));
        }
        return names;
    }

    /** Returns the text with a space in place of each comment and each string. */
    static String code(String text) {
        StringBuilder code = new StringBuilder();
        int at = 0;
        while (at < text.length()) {
            int end = endOfCommentOrString(text, at);
            code.append(end == at ? text.charAt(at) : ' ');
            at = Math.max(end, at + 1);
        }
        return code.toString();
    }

    /** Returns {@code start} if neither begins there. */
    private static int endOfCommentOrString(String text, int start) {
        int at = start;
        if (text.startsWith("\\*", start)) {
            while (!isEndOfLine(text, at)) {
                at++;
            }
        } else if (text.startsWith("(*", start)) {
            int depth = 0;
            do {
                int change = text.startsWith("(*", at) ? 1 : text.startsWith("*)", at) ? -1 : 0;
                depth += change;
                at += change == 0 ? 1 : 2;
            } while (depth > 0 && at < text.length());
        } else if (text.charAt(start) == '"') {
            for (at++; !isEndOfLine(text, at) && text.charAt(at) != '"'; at++) {
                at += text.charAt(at) == '\\' ? 1 : 0;
            }
            at++;
        }
        return at;
    }

    private static boolean isEndOfLine(String text, int at) {
        return at >= text.length() || text.charAt(at) == '\n' || text.charAt(at) == '\r';
    }
}
