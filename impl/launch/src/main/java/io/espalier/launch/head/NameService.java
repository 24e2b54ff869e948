package io.espalier.launch.head;

import io.espalier.launch.control.Call;
import io.espalier.launch.control.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The names that ranks have published. A job finds its own first, and then other jobs'. They go with their job. */
final class NameService {
    private record Published(int job, Call.Entry entry, boolean once, boolean shared) {}

    private record Waiting(int job, Call.Lookup lookup, long sinceNanos, Consumer<Reply> answer) {}

    private final Map<String, List<Published>> byKey = new HashMap<>();
    private final List<Waiting> waiting = new ArrayList<>();

    Reply publish(int job, Call.Publish call) {
        for (Call.Entry entry : call.entries()) {
            if (find(job, entry.key()).filter(known -> known.job() == job).isPresent()) {
                return new Reply.Taken();
            }
        }
        for (Call.Entry entry : call.entries()) {
            byKey.computeIfAbsent(entry.key(), unused -> new ArrayList<>())
                    .add(new Published(job, entry, call.once(), call.shared()));
        }
        for (Iterator<Waiting> each = waiting.iterator(); each.hasNext(); ) {
            if (tryToAnswer(each.next())) {
                each.remove();
            }
        }
        return new Reply.Done();
    }

    void lookup(int job, Call.Lookup call, long nowNanos, Consumer<Reply> answer) {
        Waiting asked = new Waiting(job, call, nowNanos, answer);
        if (!tryToAnswer(asked)) {
            waiting.add(asked);
        }
    }

    Reply unpublish(int job, int world, int rank, Call.Unpublish call) {
        boolean any = removeIf(known -> known.job() == job
                && (call.keys().isEmpty()
                        ? known.entry().world() == world && known.entry().rank() == rank
                        : call.keys().contains(known.entry().key())));
        return any || call.keys().isEmpty() ? new Reply.Done() : new Reply.Missing();
    }

    void expire(long nowNanos) {
        for (Iterator<Waiting> each = waiting.iterator(); each.hasNext(); ) {
            Waiting asked = each.next();
            long limit = asked.lookup().timeoutMillis();
            if (limit > 0 && (nowNanos - asked.sinceNanos()) / 1_000_000 >= limit) {
                each.remove();
                asked.answer().accept(new Reply.TimedOut());
            }
        }
    }

    void forget(int job) {
        waiting.removeIf(asked -> asked.job() == job);
        var unused = removeIf(known -> known.job() == job);
    }

    private boolean tryToAnswer(Waiting asked) {
        List<Published> found = new ArrayList<>();
        asked.lookup().keys().forEach(key -> find(asked.job(), key).ifPresent(known -> found.add(known)));
        if (found.size() < asked.lookup().awaited()) {
            return false;
        } else if (found.stream().anyMatch(known -> known.once())) {
            var unused = removeIf(known -> known.once() && found.contains(known));
        }
        List<Call.Entry> entries =
                found.stream().<Call.Entry>map(known -> known.entry()).toList();
        asked.answer().accept(found.isEmpty() ? new Reply.Missing() : new Reply.Found(entries));
        return true;
    }

    private Optional<Published> find(int job, String key) {
        List<Published> all = byKey.getOrDefault(key, List.of());
        return Stream.concat(
                        all.stream().filter(known -> known.job() == job),
                        all.stream().filter(known -> known.shared()))
                .findFirst();
    }

    private boolean removeIf(Predicate<Published> test) {
        boolean any = false;
        for (List<Published> all : byKey.values()) {
            any |= all.removeIf(known -> test.test(known));
        }
        byKey.values().removeIf(all -> all.isEmpty());
        return any;
    }
}
