package io.espalier.node.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.routing.Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Node 1 dials node 0, with no socket between them. */
class HandshakeTest {
    private static final byte[] SECRET = {1};
    private static final String WRONG = " has another secret, or its handshake is a replay";
    private static final SocketAddress DIALLER = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);
    private static final SocketAddress ACCEPTOR = new InetSocketAddress(InetAddress.getLoopbackAddress(), 2);
    private static final byte[] ANSWER = {0, 0, 0, 42};

    private final List<Integer> proven = new ArrayList<>();

    /** It answers the other end's proof at once. */
    private final class End extends Sink implements SecureStream.Reader {
        final Sink socket = new Sink();
        final SecureStream stream;

        End(Handshake handshake, SocketAddress near, SocketAddress far) {
            stream = new SecureStream(handshake, null, socket, this);
            stream.start(near, far);
        }

        @Override
        public void onProven(int peer) {
            proven.add(peer);
            stream.write(ByteBuffer.wrap(ANSWER));
        }

        @Override
        public RecordBuffers recordBuffers() {
            return new RecordBuffers();
        }

        /** Returns the bytes that it moves. */
        byte[] passTo(End other) {
            byte[] bytes = socket.drain();
            other.stream.read(ByteBuffer.wrap(bytes));
            return bytes;
        }

        void assertRefuses(String why, byte[]... pieces) {
            assertThatThrownBy(() -> List.of(pieces).forEach(bytes -> stream.read(ByteBuffer.wrap(bytes))))
                    .isInstanceOf(WireException.class)
                    .hasMessage(why);
            stream.read(ByteBuffer.allocate(64));
            assertThat(drain()).as("what gets through").isEmpty();
            assertThat(stream.whyHungUp()).isNull();
        }
    }

    /** The acceptor is on the host "here", and a dialler elsewhere has come through a tunnel. */
    private End dialler(byte[] secret, String host) {
        return new End(
                new Handshake(Handshake.key(secret), new Address(0, 1), peer -> true, 0, host), DIALLER, ACCEPTOR);
    }

    private End acceptor() {
        return new End(
                new Handshake(Handshake.key(SECRET), new Address(0, 0), peer -> true, Handshake.ANYONE, "here"),
                ACCEPTOR,
                DIALLER);
    }

    @ParameterizedTest
    @CsvSource({"here, 32, 4", "elsewhere, 48, 24"})
    void aRecordedHandshakeWorksOnceAndIsThenRefusedAtEitherEnd(String host, int proofBytes, int answerBytes) {
        End dialler = dialler(SECRET, host);
        End acceptor = acceptor();
        byte[] diallerHello = dialler.passTo(acceptor);
        byte[] acceptorHello = acceptor.passTo(dialler);
        assertThat(acceptorHello).hasSize(Hello.BYTES);
        byte[] diallerProof = dialler.passTo(acceptor);
        assertThat(diallerProof).hasSize(proofBytes);
        // Bytes that arrive together with a proof are the stream's.
        byte[] acceptorProof = acceptor.passTo(dialler);
        assertThat(acceptorProof).hasSize(proofBytes + answerBytes);
        assertThat(proven).containsExactly(1, 0);
        assertThat(dialler.passTo(acceptor)).hasSize(answerBytes);
        assertThat(List.of(acceptor.drain(), dialler.drain())).containsExactly(ANSWER, ANSWER);
        assertThat(dialler.stream.whyHungUp()).isNull();

        acceptor().assertRefuses("node 1" + WRONG, diallerHello, diallerProof);
        dialler(SECRET, host).assertRefuses("node 0" + WRONG, acceptorHello, acceptorProof);
    }

    @ParameterizedTest
    @ValueSource(strings = {"here", "elsewhere"})
    void itMayArriveByteByByte(String host) {
        List<End> ends = List.of(dialler(SECRET, host), acceptor());
        for (int turn = 0; turn < 5; turn++) {
            for (byte each : ends.get(turn % 2).socket.drain()) {
                ends.get(1 - turn % 2).stream.read(ByteBuffer.wrap(new byte[] {each}));
            }
        }
        assertThat(ends).map(End::drain).containsExactly(ANSWER, ANSWER);
    }

    @Test
    void nothingPassesAfterAChangedRecord() {
        End dialler = dialler(SECRET, "elsewhere");
        End acceptor = acceptor();
        for (int turn = 0; turn < 2; turn++) {
            dialler.passTo(acceptor);
            acceptor.passTo(dialler);
        }
        byte[] record = dialler.socket.drain();
        byte[] changed = record.clone();
        changed[Records.HEADER_BYTES] ^= 1;
        acceptor.assertRefuses("an encrypted record was changed on its way", changed);
        acceptor.stream.read(ByteBuffer.wrap(record));
        assertThat(acceptor.drain()).isEmpty();
    }

    @Test
    void hellosThatAreChangedToNameOneLocalLinkDoNotTurnEncryptionOff() {
        End dialler = dialler(SECRET, "elsewhere");
        End acceptor = acceptor();
        byte[] first = dialler.socket.drain();
        byte[] second = acceptor.socket.drain();
        int field = Hello.BYTES - LocalLink.BYTES;
        acceptor.stream.read(ByteBuffer.wrap(first.clone()).put(field, second, field, LocalLink.BYTES));
        dialler.stream.read(ByteBuffer.wrap(second.clone()).put(field, first, field, LocalLink.BYTES));
        acceptor.assertRefuses("node 1" + WRONG, dialler.socket.drain());
        assertThat(proven).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"here", "elsewhere"})
    void aWrongSecretGetsNoProofAndBothEndsNameIt(String host) {
        End outsider = dialler(new byte[] {2}, host);
        End acceptor = acceptor();
        outsider.passTo(acceptor);
        acceptor.passTo(outsider);
        acceptor.assertRefuses("node 1" + WRONG, outsider.socket.drain());
        assertThat(acceptor.socket.drain()).isEmpty();
        assertThat(outsider.stream.whyHungUp()).contains("node 0 hung up", "another secret");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "4553504c01 | the other end has wire version 1, not 2",
                "4553504c03 | the other end has wire version 3, not 2",
                "1603030100 | the other end uses TLS, and this node does not",
                "1503030002 | the other end uses TLS, and this node does not",
                "474554202f | the other end is not an Espalier node"
            })
    void fiveBytesAreEnoughToNameWhatIsAtTheOtherEnd(String hex, String why) {
        byte[] start = HexFormat.of().parseHex(hex);
        acceptor().assertRefuses(why, start);
        dialler(SECRET, "here").assertRefuses(why, start);
        assertThat(Handshake.startsLikeHello(ByteBuffer.wrap(start))).isEqualTo(why.contains("version"));
    }
}
