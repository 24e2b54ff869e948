package io.espalier.core.term;

import io.espalier.core.Member;
import io.espalier.core.Ranks;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/** The members of a node's term, with their cards. It keeps nothing of those that have gone. */
public final class Roster {
    private final Map<Integer, Card> cards = new TreeMap<>();
    private final Map<String, Integer> byName = new HashMap<>();
    private int term;
    private int nextId;
    private Ranks ids;

    public Roster(Reply.Welcome welcome) {
        for (Change.Joiner member : welcome.members()) {
            Card card = Card.decode(member.card());
            cards.put(member.id(), card);
            byName.put(card.name(), member.id());
        }
        this.term = welcome.term();
        this.nextId = welcome.nextId();
        this.ids = Ranks.of(cards.keySet().stream().mapToInt(id -> id));
    }

    public int term() {
        return term;
    }

    /** Returns the id that the next process to join will get. All below it have been given. */
    public int nextId() {
        return nextId;
    }

    public Ranks ids() {
        return ids;
    }

    /** Throws {@link IllegalArgumentException} unless the node is a member. */
    public Card card(int id) {
        Card card = cards.get(id);
        if (card == null) {
            throw new IllegalArgumentException("node " + id + " is no member");
        }
        return card;
    }

    public Member member(int id) {
        return Member.of(id, card(id).name());
    }

    public OptionalInt holderOf(String name) {
        Integer id = byName.get(name);
        return id == null ? OptionalInt.empty() : OptionalInt.of(id);
    }

    public void apply(Change change) {
        for (int id : change.lost()) {
            byName.remove(card(id).name());
            cards.remove(id);
        }
        for (Change.Joiner joiner : change.joined()) {
            Card card = Card.decode(joiner.card());
            cards.put(joiner.id(), card);
            byName.put(card.name(), joiner.id());
        }
        term = change.term();
        nextId += change.joined().size();
        ids = change.applyTo(ids);
    }

    /** Returns all that a member needs to start. */
    public Reply.Welcome welcome(long tree, int id, List<Change> recent) {
        List<Change.Joiner> members = cards.entrySet().stream()
                .<Change.Joiner>map(member ->
                        new Change.Joiner(member.getKey(), member.getValue().encode()))
                .toList();
        return new Reply.Welcome(tree, id, term, nextId, members, recent);
    }
}
