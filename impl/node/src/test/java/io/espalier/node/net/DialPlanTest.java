package io.espalier.node.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** These addresses are only compared. Nothing is dialled. */
class DialPlanTest {
    private static final Endpoint UNIX = new Endpoint.Unix("/s");
    private static final Endpoint.Tcp LOOPBACK = tcp("127.0.0.1", 8);
    private static final Endpoint.Tcp BRIDGE = tcp("172.17.0.1", 16);
    private static final Endpoint.Tcp NEAR = tcp("192.0.2.130", 25);
    private static final Endpoint.Tcp ROUTED = tcp("192.0.2.2", 25);

    private static Endpoint.Tcp tcp(String ip, int prefix) {
        return new Endpoint.Tcp(new InetSocketAddress(ip, 7), prefix);
    }

    private static PeerInfo on(String host, Endpoint... endpoints) {
        return new PeerInfo(host, List.of(endpoints));
    }

    private static DialPlan between(PeerInfo own, PeerInfo theirs) {
        return DialPlan.of("a", own, "b", theirs, null);
    }

    @Test
    void anAddressThatBothHostsOwnComesAfterTheRealOnes() {
        PeerInfo own = on("h1", UNIX, BRIDGE, tcp("192.0.2.129", 25));
        assertThat(between(own, on("h2", UNIX, BRIDGE, ROUTED, NEAR, LOOPBACK)).endpoints())
                .containsExactly(NEAR, ROUTED, BRIDGE, LOOPBACK);
    }

    @Test
    void memoryBeatsUnixWhichBeatsTcp() {
        Endpoint memory = new Endpoint.Memory("m");
        PeerInfo all = on("h", LOOPBACK, UNIX, memory);
        assertThat(between(all, all).endpoints()).containsExactly(memory, UNIX, LOOPBACK);
        assertThat(between(all, all).isInMemory()).isTrue();
        DialPlan apart = between(on("h", new Endpoint.Memory("other"), UNIX), all);
        assertThat(apart.endpoints()).containsExactly(UNIX);
        assertThat(apart.isInMemory()).isFalse();
    }

    @Test
    void theUsersAddressReplacesThoseThatThePeerGives() {
        PeerInfo both = on("h", UNIX, LOOPBACK, NEAR);
        assertThat(DialPlan.of("a", both, "b", both, ROUTED.address()).endpoints())
                .containsExactly(UNIX, Endpoint.Tcp.at(ROUTED.address()));
    }

    @Test
    void theEndpointThatWorksIsKeptUntilItFails() {
        PeerInfo both = on("h", UNIX, LOOPBACK);
        DialPlan second = between(both, both).failed("gone").succeeded();
        assertThat(second.next()).contains(LOOPBACK);
        assertThat(second.choice(null).transport()).isEqualTo("tcp");
        assertThat(second.choice("tcp").explanation()).endsWith("failed at /s: gone\nthe way there is 127.0.0.1:7");
        assertThat(second.choice("unix").explanation()).endsWith("over unix that the peer made");

        DialPlan again = second.failed("refused");
        assertThat(again.next()).contains(UNIX);
        assertThat(again.describeFailures()).isEqualTo("at /s: gone; at 127.0.0.1:7: refused");
        assertThat(again.succeeded().describeFailures()).isEqualTo("at 127.0.0.1:7: refused");
    }

    @Test
    void aJoinCarriesMessagesOnlyIfTcpIsTheBest() {
        PeerInfo both = on("h", UNIX, LOOPBACK);
        assertThat(between(both, both).carries("tcp", false)).isFalse();
        assertThat(between(both, both).carries("tcp", true)).isTrue();
        assertThat(between(both, on("h", LOOPBACK)).carries("tcp", false)).isTrue();
        DialPlan none = between(on("h", UNIX), on("h", LOOPBACK));
        assertThat(none.carries("tcp", true)).isFalse();
        assertThat(none.next()).isEmpty();
        assertThat(none.choice(null).transport()).isNull();
    }

    @Test
    void aWildcardOffersTheInterfacesAndAnAddressItself() {
        Endpoint.Tcp six = tcp("2001:db8::1", 64);
        List<Endpoint.Tcp> interfaces = List.of(LOOPBACK, six, tcp("fe80::1", 64), NEAR);
        assertThat(Subnets.endpointsOf(tcp("0.0.0.0", 0).address(), interfaces)).containsExactly(NEAR, LOOPBACK);
        assertThat(Subnets.endpointsOf(tcp("::", 0).address(), interfaces)).containsExactly(six, NEAR, LOOPBACK);
        assertThat(Subnets.endpointsOf(tcp("127.0.0.2", 0).address(), interfaces))
                .containsExactly(tcp("127.0.0.2", 8));
        assertThat(Subnets.endpointsOf(ROUTED.address(), interfaces)).containsExactly(tcp("192.0.2.2", 32));
    }
}
