package io.espalier.node.net.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.machine.Payload;
import io.espalier.core.node.Setup;
import io.espalier.core.routing.Routing;
import io.espalier.core.term.Card;
import io.espalier.core.term.Reply;
import io.espalier.node.net.Endpoint;
import io.espalier.node.net.Resolver;
import io.espalier.node.wire.Frame;
import io.espalier.node.wire.Handshake;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LobbyTest {
    private static final Setup SETUP = new Setup(1, 1, 0, Shape.flat(), Release.TREE, Routing.TREE, 1, 1, 1, 1, 2);
    private static final InetSocketAddress ANY = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final SocketSettings SETTINGS = new SocketSettings(
            Handshake.APPLICANT,
            SETUP,
            ANY,
            List.of(ANY),
            List.of(),
            List.of(Endpoint.TCP),
            Path.of("."),
            Map.of(),
            Handshake.key(new byte[16]),
            null,
            Duration.ofSeconds(10),
            8,
            Resolver.SYSTEM);

    @Test
    void aFounderWhoseNodeHasYetToStartKeepsNobodyWaitingOnItsLobby() {
        Lobby founder = new Lobby(SETTINGS, "a", 1, List.of());
        founder.await(Duration.ofSeconds(5), warning -> {});
        InetSocketAddress seed = founder.transport(0).address().orElseThrow();
        assertThatIllegalStateException()
                .isThrownBy(
                        () -> new Lobby(SETTINGS, "b", 2, List.of(seed)).await(Duration.ofMillis(500), warning -> {}))
                .withMessageContaining("cannot be reached");
        founder.close();
    }

    @Test
    void aCardThatTheMembersCouldNotReadIsDenied() {
        Introductions seed = new Introductions(SETTINGS, null, null, null);
        for (Payload card : List.of(
                Payload.EMPTY, new Card("a", 1, Payload.EMPTY).encode(), new Card("\n", 1, Payload.EMPTY).encode())) {
            assertThat(seed.answer(new Frame.Apply(SETUP.describe(), card))).isInstanceOf(Reply.Denied.class);
        }
    }
}
