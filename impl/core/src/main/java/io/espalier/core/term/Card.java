package io.espalier.core.term;

import io.espalier.core.codec.Decoder;
import io.espalier.core.codec.Encoder;
import io.espalier.core.machine.Payload;

/**
 * What a process says of itself when it asks to join.
 *
 * @param life tells it from any other process of that name. It is positive.
 * @param contact where it listens, in the transport's own format
 */
public record Card(String name, long life, Payload contact) {
    private static final int LONGEST_NAME = 255;

    /** Throws {@link IllegalArgumentException} unless a node may have this name. It goes into every member's log. */
    public static void requireName(String name) {
        if (name.isBlank() || name.length() > LONGEST_NAME || name.chars().anyMatch(Character::isISOControl)) {
            throw new IllegalArgumentException("a node's name has 1 to " + LONGEST_NAME
                    + " characters, not all blank and none a control character");
        }
    }

    public Payload encode() {
        return Payload.wrap(
                new Encoder().text(name).number(life).block(contact.toArray()).toArray());
    }

    /** Throws {@link IllegalArgumentException} if it is malformed. */
    public static Card decode(Payload bytes) {
        Decoder in = new Decoder(bytes.view());
        Card card = new Card(in.text(), in.number(), Payload.wrap(in.block()));
        in.end();
        return card;
    }
}
