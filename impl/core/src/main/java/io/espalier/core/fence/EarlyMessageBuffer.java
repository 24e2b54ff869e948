package io.espalier.core.fence;

import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Hands each fence message to its group, or holds it until that group is open (F8). Spec: {@code GateNode}. */
public final class EarlyMessageBuffer extends Machine {
    /** What holding a message or one of its payloads costs, besides the payload's bytes. */
    private static final int OVERHEAD_BYTES = 128;

    /** The input by which a message comes, with the memory that it takes. */
    @StoredName("arrive")
    public record Arrive(int from, long group, FenceMessage message, long bytes) implements Input {
        public static Arrive of(int from, long group, FenceMessage message) {
            Data data = message instanceof FenceMessage.Contribution contribution
                    ? contribution.data()
                    : message instanceof FenceMessage.Decision decision ? decision.data() : Data.NONE;
            long parts = 1L + data.entries().size() + data.arrays().size();
            return new Arrive(from, group, message, parts * OVERHEAD_BYTES + data.bytes());
        }
    }

    /** The input by which a group opens. The buffer does not need the roster, but whoever reads a trace does. */
    @StoredName("open")
    public record Open(long group, GroupMembers roster) implements Input {}

    /** The input by which a group is released. */
    @StoredName("release")
    public record Release(long group) implements Input {}

    /** The effect by which a message goes to its group's fence. */
    @StoredName("pass")
    public record Pass(long group, int from, FenceMessage message) implements Effect {}

    private final transient long holdLimit;
    private transient long heldBytes;
    private transient boolean overflowed;

    private final Set<Long> open = new HashSet<>();
    private final Set<Arrive> held = new LinkedHashSet<>();
    private long newest;

    /** Early messages past {@code holdLimit} bytes are dropped. The fence repeats them. */
    public EarlyMessageBuffer(long holdLimit) {
        this.holdLimit = holdLimit;
    }

    /** Returns whether a message has ever been dropped for want of room. */
    public boolean hasOverflowed() {
        return overflowed;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Arrive arrival) {
            onArrive(arrival);
        } else if (input instanceof Open opening) {
            onOpen(opening.group());
        } else if (input instanceof Release release) {
            open.remove(release.group());
        } else {
            throw foreign(input);
        }
    }

    private void onArrive(Arrive arrival) {
        if (open.contains(arrival.group())) {
            pass(arrival);
        } else if (arrival.group() > newest && !held.contains(arrival)) {
            hold(arrival);
        }
    }

    private void hold(Arrive arrival) {
        if (heldBytes + arrival.bytes() > holdLimit) {
            overflowed = true;
        } else {
            held.add(arrival);
            heldBytes += arrival.bytes();
        }
    }

    private void onOpen(long group) {
        newest = group;
        open.add(group);
        for (Arrive arrival : List.copyOf(held)) {
            if (arrival.group() <= group) {
                held.remove(arrival);
                heldBytes -= arrival.bytes();
            }
            if (arrival.group() == group) {
                pass(arrival);
            }
        }
    }

    private void pass(Arrive arrival) {
        emit(new Pass(arrival.group(), arrival.from(), arrival.message()));
    }
}
