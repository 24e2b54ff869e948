package io.espalier.core;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Expands one {@link HostList}. All of it is read and measured before any name is made, so a refusal is quick. */
final class HostListParser {
    static final int MOST_DIGITS = 18;
    static final int MOST_IN_RANGE = 65_536;

    private static final long MOST_CHARACTERS = 64 << 20;
    private static final int QUOTED_CHARACTERS = 60;
    private static final Pattern SEPARATOR = Pattern.compile("[,\\h\\v]");

    private record Range(long first, long last, int width) {}

    /** Brackets, and the text before, between and after them. */
    private record Item(List<String> texts, List<List<Range>> brackets) {}

    private final String list;
    private int at;
    private long names;
    private long characters;

    HostListParser(String list) {
        this.list = list;
    }

    static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    static String padded(long number, int width) {
        String digits = Long.toString(number);
        return "0".repeat(Math.max(0, width - digits.length())) + digits;
    }

    List<String> expand() {
        List<Item> items = new ArrayList<>();
        while (at < list.length()) {
            if (isAtSeparator()) {
                at++;
            } else {
                items.add(item());
            }
        }
        List<String> all = new ArrayList<>();
        items.forEach(item -> addNames(item, all));
        return List.copyOf(all);
    }

    private boolean isAtSeparator() {
        char character = list.charAt(at);
        return !Character.isLetterOrDigit(character)
                && SEPARATOR.matcher(String.valueOf(character)).matches();
    }

    private Item item() {
        int start = at;
        Item item = new Item(new ArrayList<>(), new ArrayList<>());
        StringBuilder text = new StringBuilder();
        long count = 1;
        long longest = 0;
        while (at < list.length() && !isAtSeparator()) {
            if (skip('[')) {
                List<Range> ranges = bracket();
                item.texts().add(text.toString());
                item.brackets().add(ranges);
                longest += text.length()
                        + ranges.stream().mapToInt(HostListParser::digits).max().orElseThrow();
                text.setLength(0);
                count *= ranges.stream()
                        .mapToLong(range -> range.last() - range.first() + 1)
                        .sum();
                require(count <= NodeMap.MOST_NODES, start, "a list has at most " + NodeMap.MOST_NODES + " names");
            } else {
                require(!skip(']'), at - 1, "this ']' closes nothing");
                require(!skip('\\') || at < list.length(), at - 1, "nothing follows this backslash");
                text.append(list.charAt(at++));
            }
        }
        item.texts().add(text.toString());
        names += count;
        characters += count * (longest + text.length());
        require(names <= NodeMap.MOST_NODES, start, "a list has at most " + NodeMap.MOST_NODES + " names");
        require(characters <= MOST_CHARACTERS, start, "the names have over " + MOST_CHARACTERS + " characters");
        return item;
    }

    private static int digits(Range range) {
        return padded(range.last(), range.width()).length();
    }

    private List<Range> bracket() {
        int opening = at - 1;
        List<Range> ranges = new ArrayList<>();
        do {
            int start = at;
            long first = number();
            int width = at - start;
            long last = skip('-') ? number() : first;
            require(last >= first, start, "this range runs backwards");
            require(last - first < MOST_IN_RANGE, start, "a range has at most " + MOST_IN_RANGE + " names");
            ranges.add(new Range(first, last, width));
        } while (skip(','));
        require(at < list.length(), opening, "this '[' is not closed");
        require(skip(']'), at, "expected ',', '-' or ']'");
        return ranges;
    }

    private long number() {
        int start = at;
        while (at < list.length() && isDigit(list.charAt(at))) {
            at++;
        }
        require(at > start, start, "expected a number");
        require(at - start <= MOST_DIGITS, start, "a number has at most " + MOST_DIGITS + " digits");
        return Long.parseLong(list, start, at, 10);
    }

    private boolean skip(char expected) {
        boolean found = at < list.length() && list.charAt(at) == expected;
        at += found ? 1 : 0;
        return found;
    }

    private void require(boolean condition, int index, String otherwise) {
        if (!condition) {
            String quoted = list.length() > QUOTED_CHARACTERS ? "the host list" : "'" + list + "'";
            throw new IllegalArgumentException("at position " + (index + 1) + " of " + quoted + ": " + otherwise);
        }
    }

    /** As in Slurm, the last bracket varies fastest, and then the others from the first on. */
    private static void addNames(Item item, List<String> all) {
        List<List<String>> numbers = new ArrayList<>();
        int count = 1;
        for (List<Range> bracket : item.brackets()) {
            List<String> choices = new ArrayList<>();
            for (Range range : bracket) {
                for (long number = range.first(); number <= range.last(); number++) {
                    choices.add(padded(number, range.width()));
                }
            }
            numbers.add(choices);
            count *= choices.size();
        }
        int last = numbers.size() - 1;
        for (int index = 0; index < count; index++) {
            StringBuilder name = new StringBuilder(item.texts().get(0));
            int rest = last < 0 ? 0 : index / numbers.get(last).size();
            for (int bracket = 0; bracket <= last; bracket++) {
                List<String> choices = numbers.get(bracket);
                name.append(choices.get((bracket == last ? index : rest) % choices.size()))
                        .append(item.texts().get(bracket + 1));
                rest /= choices.size();
            }
            all.add(name.toString());
        }
    }
}
