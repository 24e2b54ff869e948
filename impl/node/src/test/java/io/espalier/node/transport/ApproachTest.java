package io.espalier.node.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;

/** These addresses are only compared. Nothing is dialled. */
class ApproachTest {
    private static final Door UNIX = new Door.Unix("/s");
    private static final Door.Tcp LOOPBACK = tcp("127.0.0.1", 8);
    private static final Door.Tcp BRIDGE = tcp("172.17.0.1", 16);
    private static final Door.Tcp NEAR = tcp("192.0.2.130", 25);
    private static final Door.Tcp ROUTED = tcp("192.0.2.2", 25);

    private static Door.Tcp tcp(String ip, int prefix) {
        return new Door.Tcp(new InetSocketAddress(NetUtil.createInetAddressFromIpAddressString(ip), 7), prefix);
    }

    private static Contact on(String host, Door... doors) {
        return new Contact(host, List.of(doors));
    }

    private static Approach between(Contact own, Contact theirs) {
        return Approach.of("a", own, "b", theirs, null);
    }

    @Test
    void scenario15AnAddressThatBothHostsOwnComesAfterTheRealOnes() {
        Contact own = on("h1", UNIX, BRIDGE, tcp("192.0.2.129", 25));
        assertThat(between(own, on("h2", UNIX, BRIDGE, ROUTED, NEAR, LOOPBACK)).doors())
                .containsExactly(NEAR, ROUTED, BRIDGE, LOOPBACK);
    }

    @Test
    void memoryBeatsUnixWhichBeatsTcp() {
        Door memory = new Door.Memory("m");
        Contact all = on("h", LOOPBACK, UNIX, memory);
        assertThat(between(all, all).doors()).containsExactly(memory, UNIX, LOOPBACK);
        assertThat(between(all, all).isInMemory()).isTrue();
        Approach apart = between(on("h", new Door.Memory("other"), UNIX), all);
        assertThat(apart.doors()).containsExactly(UNIX);
        assertThat(apart.isInMemory()).isFalse();
    }

    @Test
    void theUsersAddressReplacesThoseThatThePeerGives() {
        Contact both = on("h", UNIX, LOOPBACK, NEAR);
        assertThat(Approach.of("a", both, "b", both, ROUTED.address()).doors())
                .containsExactly(UNIX, Door.Tcp.at(ROUTED.address()));
    }

    @Test
    void theDoorThatWorksIsKeptUntilItFails() {
        Contact both = on("h", UNIX, LOOPBACK);
        Approach second = between(both, both).failed("gone").succeeded();
        assertThat(second.next()).contains(LOOPBACK);
        assertThat(second.choice(null).transport()).isEqualTo("tcp");
        assertThat(second.choice("tcp").explanation()).endsWith("failed at /s: gone\nthe way there is 127.0.0.1:7");
        assertThat(second.choice("unix").explanation()).endsWith("over unix that the peer made");

        Approach again = second.failed("refused");
        assertThat(again.next()).contains(UNIX);
        assertThat(again.describeFailures()).isEqualTo("at /s: gone; at 127.0.0.1:7: refused");
        assertThat(again.succeeded().describeFailures()).isEqualTo("at 127.0.0.1:7: refused");
    }

    @Test
    void aJoinCarriesMessagesOnlyIfTcpIsTheBest() {
        Contact both = on("h", UNIX, LOOPBACK);
        assertThat(between(both, both).carries("tcp", false)).isFalse();
        assertThat(between(both, both).carries("tcp", true)).isTrue();
        assertThat(between(both, on("h", LOOPBACK)).carries("tcp", false)).isTrue();
        Approach none = between(on("h", UNIX), on("h", LOOPBACK));
        assertThat(none.carries("tcp", true)).isFalse();
        assertThat(none.next()).isEmpty();
        assertThat(none.choice(null).transport()).isNull();
    }

    @Test
    void aWildcardOffersTheInterfacesAndAnAddressItself() {
        Door.Tcp six = tcp("2001:db8::1", 64);
        List<Door.Tcp> interfaces = List.of(LOOPBACK, six, tcp("fe80::1", 64), NEAR);
        assertThat(Subnets.doorsOf(tcp("0.0.0.0", 0).address(), interfaces)).containsExactly(NEAR, LOOPBACK);
        assertThat(Subnets.doorsOf(tcp("::", 0).address(), interfaces)).containsExactly(six, NEAR, LOOPBACK);
        assertThat(Subnets.doorsOf(tcp("127.0.0.2", 0).address(), interfaces)).containsExactly(tcp("127.0.0.2", 8));
        assertThat(Subnets.doorsOf(ROUTED.address(), interfaces)).containsExactly(tcp("192.0.2.2", 32));
    }
}
