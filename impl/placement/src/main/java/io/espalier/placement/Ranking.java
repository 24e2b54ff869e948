package io.espalier.placement;

import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/**
 * The value of Open MPI's {@code --rank-by}: the order in which the ranks of a program are numbered once they are placed.
 *
 * @param level the level whose items the order goes by, if not the one that is mapped by
 */
record Ranking(Optional<Level> level, Style style) {
    enum Style {
        /** Host by host, and on each the items take turns. */
        TURNS,
        /** Host by host, and on each item by item. */
        FILL,
        /** The items of all hosts take turns. */
        SPAN
    }

    /** Where a rank is: on which of its program's hosts, on which item there, and after how many others on that item. */
    record Position(int host, int item, int turn) {}

    static Ranking parse(String text) {
        String[] words = text.toLowerCase(Locale.ROOT).split(":", 2);
        if (words.length == 2) {
            Level level = Level.named(words[0], "");
            if (!words[1].matches("fill|span")) {
                throw new IllegalArgumentException("the modifier '" + words[1] + "' is neither fill nor span");
            } else if (level.isWholeHost()) {
                throw new IllegalArgumentException("ranking by " + level + " takes no modifier");
            }
            return new Ranking(Optional.of(level), words[1].equals("fill") ? Style.FILL : Style.SPAN);
        }
        return switch (words[0]) {
            case "slot" -> new Ranking(Optional.of(Level.NODE), Style.FILL);
            case "node" -> new Ranking(Optional.of(Level.NODE), Style.SPAN);
            case "fill" -> new Ranking(Optional.empty(), Style.FILL);
            case "span" -> new Ranking(Optional.empty(), Style.SPAN);
            default -> new Ranking(Optional.of(Level.named(text, "slot, fill, span, ")), Style.TURNS);
        };
    }

    boolean spansHardware() {
        return style == Style.SPAN && level.filter(Level::isWholeHost).isEmpty();
    }

    /**
     * Returns the item that a rank counts for. Open MPI goes by the place that the rank is mapped to, and not by its
     * binding, so several items within that place share out its ranks.
     *
     * @param earlier how many ranks that place has got before this one
     */
    int itemOf(Layer items, Span place, int earlier) {
        int first = items.itemOf(place.start());
        return style == Style.FILL ? first : first + earlier % (items.itemOf(place.end() - 1) - first + 1);
    }

    Comparator<Position> order() {
        Comparator<Position> host = Comparator.comparingInt(Position::host);
        Comparator<Position> item = Comparator.comparingInt(Position::item);
        Comparator<Position> turn = Comparator.comparingInt(Position::turn);
        return switch (style) {
            case TURNS -> host.thenComparing(turn).thenComparing(item);
            case FILL -> host.thenComparing(item).thenComparing(turn);
            case SPAN -> turn.thenComparing(host).thenComparing(item);
        };
    }
}
