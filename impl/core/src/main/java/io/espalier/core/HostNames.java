package io.espalier.core;

import io.espalier.core.codec.Decoder;
import io.espalier.core.codec.Encoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A list of host names, each kept as a template and the numbers that fill it, so that regular names are regular columns. */
final class HostNames {
    private static final int SLOTS = 6;
    private static final int MOST_DIGITS = 9;
    private static final int HIGHEST_NUMBER = 999_999_999;
    private static final Pattern NUMBER = Pattern.compile("[0-9]{1," + MOST_DIGITS + "}");

    /** The text around the numbers, and the width to which each number is padded with zeros. */
    private record Template(List<String> pieces, List<Integer> widths) {}

    private final List<Template> templates;
    private final int[] templateOf;
    private final int[][] numbers;

    private HostNames(List<Template> templates, int[] templateOf, int[][] numbers) {
        this.templates = templates;
        this.templateOf = templateOf;
        this.numbers = numbers;
    }

    static HostNames of(List<String> names) {
        Map<Template, Integer> templates = new LinkedHashMap<>();
        int[] templateOf = new int[names.size()];
        int[][] numbers = new int[SLOTS][names.size()];
        int[] widths = new int[SLOTS];
        for (int index = 0; index < names.size(); index++) {
            String name = names.get(index);
            Template template = new Template(new ArrayList<>(), new ArrayList<>());
            Matcher number = NUMBER.matcher(name);
            int end = 0;
            for (int slot = 0; slot < SLOTS && number.find(); slot++) {
                int digits = number.end() - number.start();
                // Keeping the last name's width where it fits lets n099 and n100 share a template.
                if (name.charAt(number.start()) == '0' && digits > 1) {
                    widths[slot] = digits;
                } else if (widths[slot] > digits) {
                    widths[slot] = 0;
                }
                template.pieces().add(name.substring(end, number.start()));
                template.widths().add(widths[slot]);
                numbers[slot][index] = Integer.parseInt(name, number.start(), number.end(), 10);
                end = number.end();
            }
            template.pieces().add(name.substring(end));
            templateOf[index] = templates.computeIfAbsent(template, unused -> templates.size());
        }
        return new HostNames(List.<Template>copyOf(templates.keySet()), templateOf, numbers);
    }

    String get(int index) {
        Template template = templates.get(templateOf[index]);
        StringBuilder name = new StringBuilder(template.pieces().get(0));
        for (int slot = 0; slot < template.widths().size(); slot++) {
            String digits = Integer.toString(numbers[slot][index]);
            name.append("0".repeat(Math.max(0, template.widths().get(slot) - digits.length())))
                    .append(digits)
                    .append(template.pieces().get(slot + 1));
        }
        return name.toString();
    }

    void encode(Encoder out) {
        out.number(templates.size());
        for (Template template : templates) {
            out.texts(template.pieces());
            template.widths().forEach(width -> out.number(width));
        }
        out.column(templateOf);
        for (int slot = 0; slot < slotsOf(templates); slot++) {
            out.column(numbers[slot]);
        }
    }

    static HostNames decode(Decoder in, int size) {
        List<Template> templates = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            Template template = new Template(in.texts(), new ArrayList<>());
            int slots = template.pieces().size() - 1;
            Decoder.require(slots >= 0 && slots <= SLOTS, "a host template has too few or too many pieces");
            for (int slot = 0; slot < slots; slot++) {
                template.widths().add(in.upTo(MOST_DIGITS));
            }
            templates.add(template);
        }
        int[] templateOf = in.column(size, 0, templates.size() - 1);
        int[][] numbers = new int[slotsOf(templates)][];
        for (int slot = 0; slot < numbers.length; slot++) {
            numbers[slot] = in.column(size, 0, HIGHEST_NUMBER);
        }
        return new HostNames(templates, templateOf, numbers);
    }

    private static int slotsOf(List<Template> templates) {
        return templates.stream()
                .mapToInt(template -> template.widths().size())
                .max()
                .orElse(0);
    }
}
