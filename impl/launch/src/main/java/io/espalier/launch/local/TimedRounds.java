package io.espalier.launch.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** The measuring loop of one process of a {@link Benchmark}. It is shared, so that all contenders are timed alike. */
public final class TimedRounds {
    private TimedRounds() {}

    /** One process's place among the others. The root is given port 0, and listens on any free one. */
    public record Participant(int id, int size, String shape, InetSocketAddress root, ByteBuffer secret) {}

    /** A barrier that also exchanges data. */
    public interface Exchange {
        /** Returns when all have called, with each one's data by its id. */
        IntFunction<ByteBuffer> exchange(byte[] data) throws Exception;

        /** Runs one more round, with fresh data, and returns whether its result is right. */
        default boolean isRight(Participant participant, int bytes) throws Exception {
            int next = (participant.id() + 1) % participant.size();
            ByteBuffer got =
                    exchange(Worker.payload(participant.id(), 1, bytes)).apply(next);
            return got.equals(ByteBuffer.wrap(Worker.payload(next, 1, bytes)));
        }
    }

    /** A contender that has started, and the port on which its root listens. */
    public record Joined(int rootPort, Exchange exchange) {}

    /** Starts a contender. The root must listen when this returns. */
    public interface Joiner {
        Joined join(Participant participant) throws Exception;
    }

    /** The arguments are id, size, shape, bytes, rounds and warm-up rounds. It ends the process when its input ends. */
    public static void run(String[] arguments, Joiner joiner) throws Exception {
        int id = Integer.parseInt(arguments[0]);
        int size = Integer.parseInt(arguments[1]);
        int bytes = Integer.parseInt(arguments[3]);
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        ByteBuffer secret = ByteBuffer.wrap(HexFormat.of().parseHex(String.valueOf(orders.readLine())));
        int port = Integer.parseInt(String.valueOf(orders.readLine()));
        Thread lifeline = new Thread(() -> haltAtEnd(orders));
        lifeline.setDaemon(true);
        lifeline.start();
        InetSocketAddress root = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        Participant participant = new Participant(id, size, arguments[2], root, secret);
        Joined joined = joiner.join(participant);
        Exchange fence = joined.exchange();
        System.out.println(joined.rootPort());

        byte[] data = Worker.payload(id, 0, bytes);
        fence.exchange(new byte[0]);
        for (int round = Integer.parseInt(arguments[5]); round > 0; round--) {
            fence.exchange(data);
        }
        long[] times = new long[2 * Integer.parseInt(arguments[4])];
        for (int at = 0; at < times.length; at += 2) {
            times[at] = System.nanoTime();
            fence.exchange(data);
            times[at + 1] = System.nanoTime();
        }
        // This round keeps the work below out of slower processes' last sample.
        fence.exchange(new byte[0]);
        System.out.println(
                fence.isRight(participant, bytes)
                        ? Arrays.stream(times).<String>mapToObj(Long::toString).collect(Collectors.joining(" "))
                        : CallResult.WRONG_DATA);
        lifeline.join();
    }

    private static void haltAtEnd(BufferedReader orders) {
        try {
            orders.readLine();
        } catch (IOException supervisorIsGone) {
            // That is an end too.
        }
        Runtime.getRuntime().halt(0);
    }
}
