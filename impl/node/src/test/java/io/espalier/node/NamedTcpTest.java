package io.espalier.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.espalier.core.Member;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Named trees over real sockets. */
class NamedTcpTest {
    private static final Duration LONG = Duration.ofSeconds(60);
    private static final Duration BRIEF = Duration.ofMillis(500);

    private final List<Node> started = new CopyOnWriteArrayList<>();

    @AfterEach
    void closeAll() {
        started.forEach(Node::close);
    }

    private static NodeBuilder named(String name) {
        return Node.builder(name).secret(new byte[16]).standbys(2).logLevel(System.Logger.Level.WARNING);
    }

    private Node start(NodeBuilder builder) {
        Node node = builder.start();
        started.add(node);
        return node;
    }

    private static InetSocketAddress[] freeAddresses(int count) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        List<ServerSocket> sockets = new ArrayList<>();
        InetSocketAddress[] addresses = new InetSocketAddress[count];
        for (int index = 0; index < count; index++) {
            sockets.add(new ServerSocket(0, 1, loopback));
            addresses[index] =
                    new InetSocketAddress(loopback, sockets.get(index).getLocalPort());
        }
        for (ServerSocket socket : sockets) {
            socket.close();
        }
        return addresses;
    }

    private static List<View> regroup(List<Node> nodes) {
        return nodes.stream().map(node -> node.regroup(nodes.size(), nodes.size(), LONG)).toList().stream()
                .map(CompletableFuture::join)
                .toList();
    }

    @Test
    void nodesWithOneListOfSeedsFoundOneTreeAndTheFirstSeedComesBackToIt() throws IOException {
        InetSocketAddress[] seeds = freeAddresses(3);
        List<Node> nodes = new ArrayList<>(IntStream.of(2, 1, 0)
                .mapToObj(place -> CompletableFuture.supplyAsync(
                        () -> start(named("pod-" + place).listen(seeds[place]).seeds(seeds)),
                        task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList());
        assertThat(regroup(nodes).get(0).names()).startsWith("pod-0").hasSize(3);

        nodes.remove(2).close();
        nodes.add(start(named("pod-0").listen(seeds[0]).seeds(seeds)));
        assertThat(regroup(nodes).get(0).members()).endsWith(Member.of(3, "pod-0"));
        assertThat(nodes.get(2).address()).isEqualTo(seeds[0]);
    }

    @Test
    void theFirstSeedFoundsNothingWhileAnotherIsUnheardAndFreesItsAddress() throws IOException {
        InetSocketAddress[] seeds = freeAddresses(2);
        for (int turn = 0; turn < 2; turn++) {
            assertThatIllegalStateException()
                    .isThrownBy(
                            () -> start(named("a").listen(seeds[0]).seeds(seeds).joinTimeout(BRIEF)))
                    .withMessageContainingAll(
                            "'a' cannot join: the join timeout of 500 ms", seeds[1].getPort() + " cannot be reached");
        }
    }

    @Test
    void aProcessWithOtherSettingsIsDeniedAndOneWithAnotherSecretIsToldSo() {
        InetSocketAddress seed = start(named("a")).address();
        assertThatIllegalStateException()
                .isThrownBy(() -> start(named("b").standbys(4).seeds(seed)))
                .withMessageContainingAll("it has standbys 4", "the tree has standbys 2");
        assertThatIllegalStateException()
                .isThrownBy(() ->
                        start(named("b").secret(new byte[17 + 64]).seeds(seed).joinTimeout(BRIEF.multipliedBy(2))))
                .withMessageContaining("another secret");
        assertThat(started.get(0).members()).hasSize(1);
    }

    @Test
    void aNameWithSeveralHostsLeadsIntoATreeAndFoundsNone() throws IOException {
        int port = freeAddresses(1)[0].getPort();
        @SuppressWarnings("AddressSelection") // The test needs two addresses of one family.
        List<InetAddress> hosts = List.of(InetAddress.getByName("127.0.0.1"), InetAddress.getAllByName("127.0.0.2")[0]);
        NodeBuilder pod = named("pod")
                .listen(new InetSocketAddress(hosts.get(0), port))
                .seeds(InetSocketAddress.createUnresolved("service", port));
        pod.options.resolver = name -> hosts;
        assertThatIllegalStateException().isThrownBy(() -> start(pod.joinTimeout(BRIEF)));
        start(named("founder").listen(new InetSocketAddress(hosts.get(1), port)));
        assertThat(start(pod.joinTimeout(LONG)).id()).isOne();
    }

    @Test
    void aSeedMayBeAHostNameAndReplacementsLeaveNoLinkBehind() {
        Node witness = start(named("witness"));
        InetSocketAddress seed = InetSocketAddress.createUnresolved(
                witness.address().getAddress().getHostAddress(),
                witness.address().getPort());
        List<Node> nodes = new ArrayList<>(List.of(witness));
        IntStream.range(1, 4).forEach(name -> nodes.add(start(named("" + name).seeds(seed))));
        long early = 0;
        for (int done = 0; done < 40; done++) {
            int name = 1 + done % 3;
            nodes.set(name, start(named("" + name).seeds(seed))).close();
            regroup(nodes).stream()
                    .map(view -> view.fence().barrier(LONG))
                    .toList()
                    .forEach(CompletableFuture::join);
            early = done == 10 ? linksOf(witness) : early;
        }
        assertThat(linksOf(witness)).isLessThan(2 * early);
        assertThat(witness.transportTo(nodes.get(1).id()).toString()).contains("unix");
    }

    /** The node's threads go on meanwhile, so a count may have to be taken again. */
    private static long linksOf(Node node) {
        while (true) {
            try {
                return ReachableSize.of(node);
            } catch (ConcurrentModificationException changed) {
                Thread.onSpinWait();
            }
        }
    }
}
