package io.espalier.suite.slurm;

import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Tree;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.suite.slurm.SlurmEffect.Await;
import io.espalier.suite.slurm.SlurmEffect.Cause;
import io.espalier.suite.slurm.SlurmEffect.Completed;
import io.espalier.suite.slurm.SlurmEffect.Expire;
import io.espalier.suite.slurm.SlurmEffect.Failed;
import io.espalier.suite.slurm.SlurmEffect.Kill;
import io.espalier.suite.slurm.SlurmEffect.Tell;
import io.espalier.suite.slurm.SlurmMessage.Contribution;
import io.espalier.suite.slurm.SlurmMessage.Result;
import io.espalier.suite.slurm.Task.What;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** One node of Slurm's tree collective, defects included. Spec: {@code SlurmNode}, which marks where they are. */
final class SlurmNode extends Machine {
    private static final int NO_NODE = -1;

    private enum Phase {
        SYNC,
        COLLECT,
        UPFWD,
        UPFWD_WSC,
        UPFWD_WPC,
        DOWNFWD
    }

    private enum SendStatus {
        OPEN,
        DONE,
        FAILED
    }

    private static final class Up {
        boolean local;
        Ranks got = Ranks.of();
        final SortedMap<Integer, Entry> data = new TreeMap<>();
        SendStatus send = SendStatus.OPEN;

        void append(Entry entry) {
            data.put(data.size() + 1, entry);
        }
    }

    private static final class Down {
        boolean held;
        SortedMap<Integer, Entry> data = new TreeMap<>();
        int awaited;
        int completed;
        boolean failed;

        void store(SortedMap<Integer, Entry> result) {
            held = true;
            data = result;
        }
    }

    private final transient boolean broadcasts;
    private final transient int above;
    private final transient Ranks below;
    private final transient List<Ranks> fanout;

    private final int self;
    private Phase phase = Phase.SYNC;
    private int seq;
    private long start;
    private boolean callback;
    private Up up = new Up();
    private Down down = new Down();

    /** {@link Release#DIRECT} is Slurm's broadcast mode, and {@link Release#TREE} its direct mode. */
    SlurmNode(int self, Layout layout, boolean tooWide) {
        this.self = self;
        broadcasts = layout.release().equals(Release.DIRECT);
        above = tooWide ? NO_NODE : layout.tree().parent(self);
        below = tooWide ? Ranks.of() : layout.tree().children(self);
        if (!broadcasts) {
            fanout = below.stream().mapToObj(Ranks::of).toList();
        } else if (self == Tree.ROOT && !below.isEmpty()) {
            fanout = List.of(Ranks.range(1, layout.tree().size()));
        } else {
            fanout = List.of();
        }
    }

    /** Returns whether a collective is under way, and so can time out. */
    boolean isTiming() {
        return phase != Phase.SYNC;
    }

    String state() {
        return phase + " with q=" + seq;
    }

    long start() {
        return start;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof SlurmInput.Enter enter) {
            enter(enter);
        } else if (input instanceof SlurmInput.Receive receive) {
            receive(receive.from(), receive.message(), receive.now());
        } else if (input instanceof SlurmInput.Complete complete) {
            complete(complete.task(), complete.ok());
        } else if (input instanceof SlurmInput.Tick tick) {
            tick(tick.now(), tick.timeout());
        } else {
            throw foreign(input);
        }
    }

    private void enter(SlurmInput.Enter enter) {
        if (up.local || !(isGathering() || phase == Phase.DOWNFWD)) {
            emit(new Tell(new Failed(Cause.REFUSED)));
            return;
        }
        stamp(enter.now());
        callback = true;
        up.local = true;
        up.append(new Entry(self, enter.payload()));
        progress();
    }

    private void receive(int from, SlurmMessage message, long now) {
        int lead = message.seq() - seq; // A difference survives the wrapping of the sequence.
        if (lead == -1) {
            return;
        }
        if (lead != 0 && lead != 1) {
            emit(new Kill());
        } else if (message instanceof Contribution) {
            receiveContribution(from, message, now);
        } else {
            receiveResult(from, message);
        }
    }

    private void receiveContribution(int from, SlurmMessage message, long now) {
        stamp(now);
        boolean isExpected = isAhead() ? message.seq() == seq + 1 : isGathering() && message.seq() == seq;
        if (!isExpected) {
            kill();
            return;
        }
        if (!up.got.contains(from)) {
            up.got = up.got.union(Ranks.of(from));
            message.data().values().forEach(up::append);
        }
        progress();
    }

    private void receiveResult(int from, SlurmMessage message) {
        if (from != (broadcasts ? Tree.ROOT : above)) {
            return;
        }
        if (phase == Phase.UPFWD || phase == Phase.UPFWD_WPC) {
            if (!down.held) {
                down.store(message.data());
            }
            progress();
        } else if (phase != Phase.DOWNFWD || message.seq() != seq) {
            kill();
        }
    }

    private void complete(Task task, boolean ok) {
        if (task.seq() != seq) {
            return;
        }
        if (task.what() == What.UP && isSendingUp()) {
            up.send = ok ? SendStatus.DONE : SendStatus.FAILED;
            progress();
        } else if (task.what() != What.UP && phase == Phase.DOWNFWD) {
            down.completed += ok ? 1 : 0;
            down.failed |= !ok;
            progress();
        }
    }

    private void tick(long now, long timeout) {
        if (isTiming() && now - start > timeout) {
            emit(new Expire(seq));
            fail(Cause.TIMEOUT);
        }
    }

    private void progress() {
        while (true) {
            if (phase == Phase.SYNC && hasContribution()) {
                phase = Phase.COLLECT;
            } else if (phase == Phase.COLLECT && up.local && up.got.equals(below)) {
                forward();
            } else if (phase == Phase.UPFWD && up.send == SendStatus.DONE && down.held) {
                passOn();
                deliver();
            } else if (phase == Phase.UPFWD_WSC && up.send == SendStatus.DONE) {
                up = new Up();
                phase = Phase.UPFWD_WPC;
            } else if (phase == Phase.UPFWD_WPC && down.held) {
                deliver();
            } else if (phase == Phase.DOWNFWD && down.completed == down.awaited) {
                reset();
            } else {
                break;
            }
        }
        if (isSendingUp() ? up.send == SendStatus.FAILED : phase == Phase.DOWNFWD && down.failed) {
            fail(Cause.SEND);
        }
    }

    private void forward() {
        if (above == NO_NODE) {
            up.send = SendStatus.DONE;
            down.store(up.data);
            phase = Phase.UPFWD;
        } else {
            send(above, new Contribution(seq, up.data));
            emit(new Await(new Task(What.UP, seq, Ranks.of(above))));
            phase = broadcasts ? Phase.UPFWD_WSC : Phase.UPFWD;
        }
    }

    private void passOn() {
        up = new Up();
        for (Ranks addressees : fanout) {
            send(addressees, new Result(seq, down.data));
            emit(new Await(new Task(What.DOWN, seq, addressees)));
        }
        down.awaited = fanout.size();
    }

    private void deliver() {
        phase = Phase.DOWNFWD;
        if (callback) {
            callback = false;
            down.awaited++;
            emit(new Tell(new Completed(down.data)));
            emit(new Await(new Task(What.RELEASE, seq, Ranks.of())));
        }
    }

    private void stamp(long now) {
        if (phase == Phase.SYNC) {
            start = now;
        }
    }

    private void fail(Cause cause) {
        if (callback) {
            callback = false;
            emit(new Tell(new Failed(cause)));
        }
        reset();
    }

    private void kill() {
        reset();
        emit(new Kill());
    }

    private void reset() {
        if (phase == Phase.SYNC) {
            return;
        }
        if (!isAhead()) {
            up = new Up();
            callback = false;
        }
        seq++;
        down = new Down();
        phase = hasContribution() ? Phase.COLLECT : Phase.SYNC;
    }

    private boolean hasContribution() {
        return up.local || !up.got.isEmpty();
    }

    private boolean isGathering() {
        return phase == Phase.SYNC || phase == Phase.COLLECT;
    }

    private boolean isSendingUp() {
        return phase == Phase.UPFWD || phase == Phase.UPFWD_WSC;
    }

    private boolean isAhead() {
        return phase == Phase.UPFWD_WPC || phase == Phase.DOWNFWD;
    }
}
