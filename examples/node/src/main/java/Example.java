import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.node.*;
import java.net.*;
import java.time.Duration;
import java.util.stream.IntStream;

public class Example {
    public static void main(String[] args) {
        // Each thread stands for one process. They may start in any order.
        IntStream.range(0, 3).forEach(id -> new Thread(() -> run(id)).start());
    }

    static void run(int id) {
        try (Node node = Node.builder(id, 3)
                .root(new InetSocketAddress(InetAddress.getLoopbackAddress(), 7117))
                .secret("use 16 or more random bytes".getBytes(UTF_8))
                .start()) {
            byte[] greeting = ("hello from " + id).getBytes(UTF_8);
            Gathered all = node.allgather(greeting, Duration.ofSeconds(30)).join();
            System.out.println(new String(all.get(2), UTF_8)); // Prints: hello from 2
        }
    }
}
