import io.espalier.node.*;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.stream.IntStream;

public class Example {
    public static void main(String[] args) {
        // Each thread stands for one process. They may start in any order.
        IntStream.range(0, 3).forEach(id -> new Thread(() -> run(id)).start());
    }

    static void run(int id) {
        try (Node node = Node.builder(id, 3)
                .root(new InetSocketAddress("127.0.0.1", 7117))
                .secret("use 16 or more random bytes".getBytes())
                .start()) {
            Gathered all = node.allgather(("hello from " + id).getBytes(), Duration.ofSeconds(30)).join();
            System.out.println(new String(all.get(2))); // Prints: hello from 2
        }
    }
}
