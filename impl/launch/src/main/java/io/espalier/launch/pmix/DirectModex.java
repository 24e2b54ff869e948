package io.espalier.launch.pmix;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.jna.Callback;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import io.espalier.core.ProcessName;
import io.espalier.launch.control.Jobs;
import io.espalier.launch.control.Records;
import io.espalier.node.Delivery;
import io.espalier.node.Node;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Fetches one rank's data from its host when a fence has not collected it. Requests are routed to the rank's name. */
final class DirectModex {
    private final Libpmix library;
    private final LateCalls calls;
    private final Node node;
    private final Namespaces namespaces;
    private final AtomicLong lastNumber = new AtomicLong();
    private final Map<Long, Fetch> asked = new ConcurrentHashMap<>();
    private final Map<Long, Asker> serving = new ConcurrentHashMap<>();

    @SuppressWarnings("nullness:methodref.receiver.bound") // libpmix calls it only after the constructor has ended.
    private final OfData whenFound = this::found;

    public sealed interface Message {
        record Question(long number) implements Message {}

        record Answer(long number, int status, ByteBuffer data) implements Message {}
    }

    public interface OfData extends Callback {
        void invoke(int status, Pointer data, long length, long context);
    }

    private record Asker(int world, ProcessName daemon, long number) {}

    private record Fetch(int world, CompletableFuture<Message.Answer> answer) {}

    DirectModex(Libpmix library, LateCalls calls, Node node, Namespaces namespaces) {
        this.calls = calls;
        this.library = library;
        this.node = node;
        this.namespaces = namespaces;
    }

    /** Questions that came before the server was ready have been held. */
    void serve() {
        var unused = node.receive(Jobs.MODEX, delivery -> calls.run(() -> receive(delivery)));
    }

    /** The upcall. Asked for every rank, it is to tell libpmix of that world. */
    int fetch(Pointer proc, Pointer infos, long infoCount, Pointer callback, Pointer context) {
        int world = namespaces.world(proc);
        int rank = Layouts.rank(proc);
        long number = lastNumber.incrementAndGet();
        CompletableFuture<Message.Answer> answer = new CompletableFuture<>();
        // Before the check, so that a world that ends now is not missed.
        asked.put(number, new Fetch(world, answer));
        if (rank >= namespaces.size(world) || (rank < 0 && rank != Layouts.EVERY_RANK)) {
            asked.remove(number);
            return Layouts.NOT_FOUND;
        }
        long seconds = Layouts.timeout(infos, infoCount).orElse(Jobs.FOREVER).toSeconds();
        var unused = answer.completeOnTimeout(bare(number, Layouts.TIMEOUT), seconds, SECONDS)
                .thenAccept(result -> calls.run(() -> {
                    asked.remove(number);
                    Libpmix.answer(callback, context, result.status(), List.of(result.data()));
                }));
        var unusedAsking = namespaces
                .learn(world)
                .thenApply(known -> {
                    if (known && rank >= 0) {
                        send(Jobs.process(world, rank), new Message.Question(number));
                        return true;
                    }
                    return answer.complete(bare(number, known ? Layouts.SUCCESS : Layouts.NOT_FOUND));
                })
                .exceptionally(released -> answer.complete(bare(number, Layouts.NOT_FOUND)));
        return Layouts.SUCCESS;
    }

    /** No answer will come from a world that has ended. */
    void forget(int world) {
        serving.values().removeIf(asker -> asker.world() == world);
        asked.forEach((number, fetch) -> {
            if (fetch.world() == world) {
                fetch.answer().complete(bare(number, Layouts.NOT_FOUND));
            }
        });
    }

    private void receive(Delivery delivery) throws IOException {
        Message message = Records.decode(Message.class, delivery.view());
        if (message instanceof Message.Answer answer) {
            Optional.ofNullable(asked.get(answer.number()))
                    .ifPresent(fetch -> fetch.answer().complete(answer));
        } else if (message instanceof Message.Question question
                && namespaces.size(delivery.target().job()) > 0) {
            int world = delivery.target().job();
            long context = lastNumber.incrementAndGet();
            serving.put(context, new Asker(world, delivery.source(), question.number()));
            try (Memory proc =
                    Layouts.proc(namespaces.name(world), delivery.target().rank())) {
                int status = library.status("PMIx_server_dmodex_request", proc, whenFound, context);
                if (status != Layouts.SUCCESS) {
                    found(status, proc, 0, context);
                }
            }
        }
    }

    /** libpmix calls this once the rank has committed its data. */
    private void found(int status, Pointer data, long length, long context) {
        Asker asker = serving.remove(context);
        if (asker != null) {
            ByteBuffer bytes = ByteBuffer.wrap(Layouts.bytes(data, length));
            try {
                send(asker.daemon(), new Message.Answer(asker.number(), status, bytes));
            } catch (IllegalArgumentException tooLarge) {
                send(asker.daemon(), bare(asker.number(), Layouts.BAD_PARAMETER));
            }
        }
    }

    private static Message.Answer bare(long number, int status) {
        return new Message.Answer(number, status, ByteBuffer.allocate(0));
    }

    private void send(ProcessName target, Message message) {
        Jobs.send(node, target, Jobs.MODEX, Records.encode(Message.class, message));
    }
}
