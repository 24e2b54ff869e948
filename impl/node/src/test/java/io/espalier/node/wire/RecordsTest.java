package io.espalier.node.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every end here has the same keys, so that a stream can be given to any number of fresh receivers. */
class RecordsTest {
    private static final String CHANGED = "an encrypted record was changed on its way";

    private final RecordLayer sender = end();

    private static Records records() {
        return new Records(new NoiseHandshake.Ciphers(new NoiseCipher(new byte[32]), new NoiseCipher(new byte[32])));
    }

    private static RecordLayer end() {
        return new RecordLayer(records(), new RecordBuffers());
    }

    private byte[] sealed(byte[] plain) {
        Sink socket = new Sink();
        sender.write(ByteBuffer.wrap(plain), socket);
        return socket.drain();
    }

    private static byte[] opened(RecordLayer end, byte[] bytes) {
        Sink reader = new Sink();
        end.read(ByteBuffer.wrap(bytes), reader);
        return reader.drain();
    }

    private static void assertRefuses(RecordLayer end, byte[] record) {
        Sink reader = new Sink();
        assertThatThrownBy(() -> end.read(ByteBuffer.wrap(record), reader)).hasMessage(CHANGED);
        assertThat(reader.drain()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 16_383, 16_384, 16_385, 200_000})
    void aWriteBecomesTheFewestRecordsAndComesBackFromAnyPieces(int size) {
        byte[] plain = new byte[size];
        Random random = new Random(size);
        random.nextBytes(plain);
        byte[] stream = sealed(plain);
        assertThat(stream).hasSize(size + 20 * (int) Math.ceil(size / 16_384.0));

        RecordLayer receiver = end();
        ByteArrayOutputStream received = new ByteArrayOutputStream();
        for (int at = 0, piece; at < stream.length; at += piece) {
            piece = Math.min(stream.length - at, 1 + random.nextInt(at < 10 ? 2 : 30_000));
            received.writeBytes(opened(receiver, Arrays.copyOfRange(stream, at, at + piece)));
        }
        assertThat(received.toByteArray()).isEqualTo(plain);
    }

    @Test
    void everyChangedBitOfARecordIsRefusedAtOnce() {
        byte[] first = sealed(new byte[] {1});
        byte[] second = sealed(new byte[] {2, 3, 4});
        for (int bit = 0; bit < second.length * Byte.SIZE; bit++) {
            byte[] changed = second.clone();
            changed[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            RecordLayer receiver = end();
            assertThat(opened(receiver, first)).containsExactly(1);
            assertRefuses(receiver, changed);
        }
    }

    @Test
    void aRecordThatIsRepeatedOrOutOfTurnIsRefused() {
        byte[] first = sealed(new byte[] {1});
        assertRefuses(end(), sealed(new byte[] {2}));
        RecordLayer receiver = end();
        assertThat(opened(receiver, first)).containsExactly(1);
        assertRefuses(receiver, first);
    }

    @ParameterizedTest
    @ValueSource(ints = {0x0000ffff, 0x4001bffe, 0xffff0000})
    void aHeaderOfAnEmptyOrOversizedRecordIsRefused(int header) {
        assertThatThrownBy(() -> Records.lengthOf(header)).hasMessage(CHANGED);
    }

    @Test
    void bothEndsChangeTheKeyAfterItsLastRecord() {
        Records from = records();
        Records to = records();
        NoiseCipher oldKey = new NoiseCipher(new byte[32]);
        byte[] record = new byte[1 + Records.OVERHEAD_BYTES];
        byte[] plain = {7};
        for (int index = 0; index <= Records.RECORDS_PER_KEY; index++) {
            from.seal(plain, 1, record);
            to.open(record, plain);
            oldKey.decrypt(new byte[0], record, Records.HEADER_BYTES, 1 + NoiseCipher.TAG_BYTES, new byte[1]);
        }
        assertThat(plain).containsExactly(7);
        assertThat(oldKey.count()).isEqualTo(Records.RECORDS_PER_KEY);
    }
}
