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
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Fetches one rank's data from its host when a fence has not collected it. Requests are routed to the rank's name. */
final class DirectModex {
    private final Libpmix library;
    private final LateCalls calls;
    private final Node node;
    private final String namespace;
    private final AtomicLong lastNumber = new AtomicLong();
    private final Map<Long, CompletableFuture<Message.Answer>> asked = new ConcurrentHashMap<>();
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

    private record Asker(ProcessName daemon, long number) {}

    DirectModex(Libpmix library, LateCalls calls, Node node, String namespace) {
        this.calls = calls;
        this.library = library;
        this.node = node;
        this.namespace = namespace;
    }

    /** Questions that came before the server was ready have been held. */
    void serve() {
        var unused = node.receive(Jobs.MODEX, delivery -> calls.run(() -> receive(delivery)));
    }

    void fetch(int rank, Duration timeout, Pointer callback, Pointer context) {
        long number = lastNumber.incrementAndGet();
        CompletableFuture<Message.Answer> answer = new CompletableFuture<>();
        asked.put(number, answer);
        var unused = answer.completeOnTimeout(failure(number, Layouts.TIMEOUT), timeout.toSeconds(), SECONDS)
                .thenAccept(result -> calls.run(() -> {
                    asked.remove(number);
                    Libpmix.answer(callback, context, result.status(), List.of(result.data()));
                }));
        send(Jobs.process(rank), new Message.Question(number));
    }

    private void receive(Delivery delivery) throws IOException {
        Message message = Records.decode(Message.class, delivery.view());
        if (message instanceof Message.Answer answer) {
            asked.getOrDefault(answer.number(), new CompletableFuture<>()).complete(answer);
        } else if (message instanceof Message.Question question) {
            long context = lastNumber.incrementAndGet();
            serving.put(context, new Asker(delivery.source(), question.number()));
            try (Memory proc = Layouts.proc(namespace, delivery.target().rank())) {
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
            send(asker.daemon(), new Message.Answer(asker.number(), status, bytes));
        }
    }

    private static Message.Answer failure(long number, int status) {
        return new Message.Answer(number, status, ByteBuffer.allocate(0));
    }

    private void send(ProcessName target, Message message) {
        Jobs.send(node, target, Jobs.MODEX, Records.encode(Message.class, message));
    }
}
