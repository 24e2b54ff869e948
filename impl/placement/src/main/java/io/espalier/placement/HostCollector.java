package io.espalier.placement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.HostList;
import io.espalier.core.NodeMap;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Adds up the mentions of hosts, in the syntax of docs/placement.md. */
final class HostCollector {
    static final int UNSTATED = -1;

    /** Real hostfiles name a host once for each slot. Short lines with ranges must not add up to endless work. */
    private static final int MOST_MENTIONS = 4 * NodeMap.MOST_NODES;

    private static final int MOST_BYTES = 64 << 20;
    private static final int LONGEST_NAME = 255;
    private static final int LONGEST_LINE = 1 << 20;
    private static final int QUOTED_CHARACTERS = 60;
    private static final String SLOTS = "slots";
    private static final String MAX_SLOTS = "max_slots";
    private static final String USER = "user";
    private static final Map<String, String> KEYS = Map.of(
            SLOTS,
            SLOTS,
            "cpu",
            SLOTS,
            "count",
            SLOTS,
            MAX_SLOTS,
            MAX_SLOTS,
            "max-slots",
            MAX_SLOTS,
            "slots_max",
            MAX_SLOTS,
            "slots-max",
            MAX_SLOTS,
            USER,
            USER,
            "username",
            USER);

    /** A name goes to ssh, which would take one with a leading dash for an option. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.-]*");

    private static final Pattern LOGIN = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_.@$-]*");
    private static final Pattern COMMENT = Pattern.compile("#|//");
    private static final Pattern SPACE = Pattern.compile("[\\h\\v]+");
    private static final Pattern NUMBER = Pattern.compile("[0-9]+(\\.[0-9]*)?");

    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private final Set<String> withSlotsKey = new HashSet<>();
    private long mentions;

    /** Reads a file in UTF-8, and gives {@code add} the words of each line that has any. */
    static List<Host> read(Path file, BiConsumer<HostCollector, List<String>> add) throws IOException {
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MOST_BYTES + 1);
        }
        require(bytes.length <= MOST_BYTES, file + ": a hostfile has at most " + MOST_BYTES + " bytes");
        HostCollector hosts = new HostCollector();
        Iterator<String> lines = new String(bytes, UTF_8).lines().iterator();
        for (int number = 1; lines.hasNext(); number++) {
            try {
                List<String> words = words(content(lines.next()));
                if (!words.isEmpty()) {
                    add.accept(hosts, words);
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(file + ":" + number + ": " + e.getMessage());
            }
        }
        return hosts.finish(file.toString());
    }

    private static String content(String line) {
        require(line.length() <= LONGEST_LINE, "a line has at most " + LONGEST_LINE + " characters");
        String content = COMMENT.split(line, 2)[0].replace('\uFEFF', ' ');
        require(line.indexOf(0) < 0 && content.indexOf('\uFFFD') < 0, "this is not UTF-8 text");
        return content;
    }

    static List<String> words(String text) {
        return SPACE.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
    }

    void addLine(List<String> line) {
        List<String> words = words(
                String.join(" ", line).replace(" =", "=").replace("= ", "=").replace(", ", ","));
        List<String> entries = entries(words.get(0));
        require(!entries.isEmpty(), quoted(words.get(0)) + " names no host");
        Map<String, String> options = new HashMap<>();
        for (String word : words.subList(1, words.size())) {
            String[] sides = word.split("=", 2);
            String key = KEYS.getOrDefault(sides[0], "");
            if (key.isEmpty() || sides.length < 2) {
                String hint = isNumber(word) ? countHint(words.get(0), word) : "";
                throw new IllegalArgumentException(quoted(word) + " is not slots=, max_slots= or user=" + hint);
            }
            require(options.put(key, sides[1]) == null, key + " is given twice");
        }
        // Several entries on one line are a list as -H takes it, where a name stands for one slot.
        boolean isList = entries.size() > 1 && !options.containsKey(SLOTS) && !options.containsKey(MAX_SLOTS);
        addAll(entries, options, isList ? 1 : UNSTATED);
    }

    void addList(String list) {
        addAll(entries(list), Map.of(), UNSTATED);
    }

    /** Splits at commas outside brackets, and at the line breaks that {@code "$(cat FILE)"} leaves. */
    private static List<String> entries(String list) {
        List<String> entries = new ArrayList<>();
        int start = 0;
        boolean inBrackets = false;
        for (int at = 0; at <= list.length(); at++) {
            if (at == list.length() || (!inBrackets && (list.charAt(at) == ',' || list.charAt(at) == '\n'))) {
                entries.add(list.substring(start, at).strip());
                start = at + 1;
            } else {
                inBrackets = list.charAt(at) == '[' || (inBrackets && list.charAt(at) != ']');
            }
        }
        entries.removeIf(String::isEmpty);
        return entries;
    }

    private void addAll(List<String> entries, Map<String, String> options, int usualCount) {
        String previous = "HOST";
        for (String entry : entries) {
            if (isNumber(entry)) {
                throw new IllegalArgumentException(
                        quoted(entry) + " is a number, and not a host name" + countHint(previous, entry));
            }
            add(entry, new HashMap<>(options), usualCount);
            previous = entry;
        }
    }

    /** A resolver would take 4 or 4.0 for a short form of an IPv4 address, which nobody means. */
    private static boolean isNumber(String word) {
        return NUMBER.matcher(word).matches();
    }

    private static String countHint(String host, String count) {
        return "; give a host its slots as " + quoted(host + ":" + count);
    }

    private void add(String entry, Map<String, String> options, int usualCount) {
        // In a host list a backslash would vanish, and join two lines that echo failed to break.
        require(entry.indexOf('\\') < 0, quoted(entry) + " has a backslash; put each host on a line of its own");
        int at = entry.lastIndexOf('@');
        if (at >= 0) {
            String other = options.put(USER, entry.substring(0, at));
            require(other == null || other.equals(entry.substring(0, at)), "two users are given");
        }
        String place = entry.substring(at + 1);
        int colon = place.lastIndexOf(':');
        // Two colons make an address, whose own count needs brackets.
        boolean hasCount = colon >= 0 && (place.indexOf(':') == colon || place.startsWith("]", colon - 1));
        require(!hasCount || !options.containsKey(SLOTS), "the slots are given twice");
        int count = hasCount ? number(place.substring(colon + 1)) : usualCount;
        List<String> names = names(hasCount ? place.substring(0, colon) : place);
        require(!names.isEmpty(), quoted(entry) + " names no host");
        mentions += names.size();
        require(mentions <= MOST_MENTIONS, "hosts may be named at most " + MOST_MENTIONS + " times in all");
        names.forEach(name -> mention(name, count, options));
    }

    private static List<String> names(String place) {
        require(!SPACE.matcher(place).find(), quoted(place) + " is not a host name");
        if (place.contains(":")) {
            boolean inBrackets = place.startsWith("[") && place.endsWith("]");
            List<String> addresses =
                    inBrackets ? List.<String>of(place.substring(1, place.length() - 1)) : HostList.expand(place);
            require(
                    addresses.stream().allMatch(HostCollector::isAddress),
                    quoted(place) + " is neither HOST:COUNT, an IPv6 address, nor a range");
            return addresses;
        }
        List<String> names = HostList.expand(place);
        for (String name : names) {
            requireName(name);
            if (isNumber(name)) {
                throw new IllegalArgumentException(quoted(name) + " is a number, and not a host name");
            }
        }
        return names;
    }

    static void requireName(String name) {
        if (name.length() > LONGEST_NAME || !NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(quoted(name) + " is not a host name");
        }
    }

    /** A URI checks the syntax, and asks no name server. */
    private static boolean isAddress(String address) {
        String[] parts = address.split("%", 2);
        try {
            return ("[" + parts[0] + "]").equals(new URI("//[" + parts[0] + "]").getHost())
                    && (parts.length == 1 || NAME.matcher(parts[1]).matches());
        } catch (URISyntaxException e) {
            return false;
        }
    }

    /** Takes a name as a batch system gives it, with no range, user or count. */
    void addName(String name, int count) {
        if (!name.contains(":") || !isAddress(name)) {
            requireName(name);
        }
        mention(name, count, Map.of());
    }

    private void mention(String name, int count, Map<String, String> options) {
        Host earlier = hosts.get(name);
        Host host = earlier != null ? earlier : Host.named(name);
        String slots = options.get(SLOTS);
        String maxSlots = options.get(MAX_SLOTS);
        String user = options.get(USER);
        require(slots == null || withSlotsKey.add(name), name + " has a second slots=");
        int stated = slots != null ? number(slots) : count;
        if (earlier != null) {
            host = host.withSlots(earlier.slots().orElse(1) + (stated == UNSTATED ? 1 : stated));
        } else if (stated != UNSTATED || maxSlots != null) {
            host = host.withSlots(stated == UNSTATED && maxSlots != null ? number(maxSlots) : stated);
        }
        if (maxSlots != null) {
            require(host.maxSlots().orElse(number(maxSlots)) == number(maxSlots), name + " has another max_slots");
            host = host.withMaxSlots(number(maxSlots));
        }
        if (user != null) {
            require(LOGIN.matcher(user).matches(), quoted(user) + " is not a user name");
            require(host.user().orElse(user).equals(user), name + " has another user");
            host = host.withUser(user);
        }
        hosts.put(name, host);
        require(hosts.size() <= NodeMap.MOST_NODES, "a job has at most " + NodeMap.MOST_NODES + " hosts");
    }

    List<Host> finish(String source) {
        require(!hosts.isEmpty(), source + " names no host");
        return List.copyOf(hosts.values());
    }

    static int number(String text) {
        if (!text.matches("[0-9]{1,9}") || Integer.parseInt(text) > Host.MOST_SLOTS) {
            throw new IllegalArgumentException(quoted(text) + " is not a number of slots from 0 to " + Host.MOST_SLOTS);
        }
        return Integer.parseInt(text);
    }

    private static String quoted(String text) {
        return "'" + (text.length() > QUOTED_CHARACTERS ? text.substring(0, QUOTED_CHARACTERS) + "..." : text) + "'";
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
