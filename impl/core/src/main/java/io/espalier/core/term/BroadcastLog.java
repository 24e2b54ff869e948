package io.espalier.core.term;

import io.espalier.core.broadcast.Broadcast;
import io.espalier.core.broadcast.Entry;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.term.HandoverMessage.Missed;
import io.espalier.core.term.HandoverMessage.Standing;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * The broadcasts that a node has delivered, and that another may lack. After the root is lost, any node may be the only
 * one to have them. Spec: {@code log} in {@code Handover}.
 */
public final class BroadcastLog extends Machine {
    private final transient int window;
    private final transient int windowBytes;

    private final NavigableMap<Long, Entry> log = new TreeMap<>();
    private long delivered = Standing.NEWCOMER;

    /** One supply has at most {@code window} entries, and no more once they hold {@code windowBytes}. */
    public BroadcastLog(int window, int windowBytes) {
        this.window = window;
        this.windowBytes = windowBytes;
    }

    public long delivered() {
        return delivered;
    }

    public void startAfter(long number) {
        delivered = number;
    }

    public void keep(long number, Entry entry) {
        delivered = number;
        log.put(number, entry);
    }

    public void forgetUpTo(long number) {
        log.headMap(number, true).clear();
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Handover.Supply supply) {
            onSupply(supply.to(), supply.theirs().delivered());
        } else if (input instanceof Input.Receive receive && receive.message() instanceof Missed missed) {
            if (missed.number() == delivered + 1) {
                keep(missed.number(), missed.entry());
                emit(new Broadcast.Deliver(missed.number(), missed.entry()));
            }
        } else {
            throw foreign(input);
        }
    }

    private void onSupply(int to, long after) {
        long bytes = 0;
        for (Map.Entry<Long, Entry> kept :
                log.subMap(after, false, after + window, true).entrySet()) {
            if (bytes >= windowBytes) {
                return;
            }
            send(to, new Missed(kept.getKey(), kept.getValue()));
            bytes += kept.getValue().parcel().data().size();
        }
    }
}
