package io.espalier.core.membership;

import io.espalier.core.machine.Input;

/** Membership's own inputs. */
public sealed interface MembershipInput extends Input {
    /** One of the {@linkplain Membership#watched watched} peers has been silent for too long. */
    record Suspect(int peer) implements MembershipInput {}

    /** The root lets the tree grow to this size. */
    record Grow(int size) implements MembershipInput {}

    /** This node is closing. */
    record Leave() implements MembershipInput {}
}
