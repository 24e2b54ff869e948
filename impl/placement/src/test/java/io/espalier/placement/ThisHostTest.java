package io.espalier.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ThisHostTest {
    private static final List<InetAddress> OWN = List.of(InetAddress.getLoopbackAddress());

    private static List<InetAddress> resolve(String name) throws UnknownHostException {
        return switch (name) {
            case "ash-ib", "login" -> OWN;
            case "ash.west.example" -> List.of(InetAddress.getByAddress(new byte[] {(byte) 198, 51, 100, 77}));
            case "ash.east.example", "127.0.1.1" -> List.of(InetAddress.getByName("127.0.1.1"));
            case "emulated" -> List.of(InetAddress.getByName("127.0.1.2"));
            default -> throw new UnknownHostException(name);
        };
    }

    @Test
    void itIsKnownByItsOwnNamesAndByThoseOfItsAddresses() {
        ThisHost host = new ThisHost("Ash.east.example", ThisHostTest::resolve, Duration.ofMinutes(1));
        assertThat(List.of("localhost", "ash", "ASH.east.example", "ash-ib", "login", "127.0.1.1"))
                .allMatch(host::isNamed);
        assertThat(List.of("ash.west.example", "ash2", "elm", "emulated", "")).noneMatch(host::isNamed);
    }

    @Test
    void aLongListIsNotAllLookedUp() {
        ThisHost host = new ThisHost("ash", name -> OWN, Duration.ofMinutes(1));
        assertThat(IntStream.range(0, 1000).filter(index -> host.isNamed("elm" + index)))
                .hasSize(256);
        assertThat(host.isNamed("ash-ib")).isTrue();
    }

    @Test
    void aSilentNameServerIsWaitedForOnceAndLeavesTimeForLikelyNames() {
        Semaphore answer = new Semaphore(0);
        AtomicInteger asked = new AtomicInteger();
        ThisHost.Resolver silent = name -> {
            if (name.startsWith("elm")) {
                asked.incrementAndGet();
                answer.acquireUninterruptibly();
            }
            return OWN;
        };
        ThisHost host = new ThisHost("ash", silent, Duration.ofSeconds(2));
        try {
            assertThat(List.of("elm1", "elm2", "elm3")).noneMatch(host::isNamed);
            assertThat(asked).hasValue(1);
            assertThat(host.isNamed("ash-ib")).isTrue();
        } finally {
            answer.release(3);
        }
    }
}
