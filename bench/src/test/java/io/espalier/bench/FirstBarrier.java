package io.espalier.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.espalier.node.Node;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/** Starts two JVMs at once, and times them until both have passed a barrier. Its argument is {@code node} or {@code nio}. */
public final class FirstBarrier {
    private static final int RUNS = 15;

    private FirstBarrier() {}

    /** Like the other, it takes an id, the root's port and a secret, writes a byte when done, and waits to be ended. */
    public static final class OfNode {
        private OfNode() {}

        public static void main(String[] arguments) throws IOException {
            Node.builder(Integer.parseInt(arguments[0]), 2)
                    .root(root(arguments))
                    .secret(arguments[2].getBytes(US_ASCII))
                    .transports("tcp")
                    .logLevel(System.Logger.Level.ERROR)
                    .start()
                    .barrier(Duration.ofMinutes(1))
                    .join();
            done();
        }
    }

    public static final class OfNio {
        private OfNio() {}

        public static void main(String[] arguments) throws IOException, InterruptedException {
            SocketChannel peer = arguments[0].equals("0")
                    ? ServerSocketChannel.open().bind(root(arguments)).accept()
                    : null;
            while (peer == null) {
                try {
                    peer = SocketChannel.open(root(arguments));
                } catch (ConnectException notYet) {
                    Thread.sleep(10); // As a node does at first.
                }
            }
            Selector selector = Selector.open();
            peer.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            peer.write(ByteBuffer.allocate(1));
            while (peer.read(ByteBuffer.allocate(1)) == 0) {
                selector.select();
            }
            done();
        }
    }

    private static InetSocketAddress root(String[] arguments) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[1]));
    }

    private static void done() throws IOException {
        System.out.println();
        System.in.read();
    }

    public static void main(String[] arguments) throws IOException {
        long[] micros = new long[RUNS];
        for (int run = 0; run < RUNS; run++) {
            micros[run] = micros(arguments[0].equals("nio") ? OfNio.class : OfNode.class);
        }
        Arrays.sort(micros);
        System.out.printf("{\"median_us\":%d,\"p99_us\":%d}%n", micros[RUNS / 2], micros[RUNS - 1]);
    }

    static long micros(Class<?> contender) throws IOException {
        String port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = "" + free.getLocalPort();
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        String secret = UUID.randomUUID().toString();
        List<Process> both = new ArrayList<>();
        long start = System.nanoTime();
        try {
            for (String id : List.of("0", "1")) {
                both.add(new ProcessBuilder(java, "-cp", classPath, contender.getName(), id, port, secret)
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start());
            }
            for (Process process : both) {
                if (process.getInputStream().read() < 0) {
                    throw new IOException("a process ended before its barrier");
                }
            }
            return (System.nanoTime() - start) / 1000;
        } finally {
            both.forEach(process -> process.destroyForcibly().onExit().join());
        }
    }
}
