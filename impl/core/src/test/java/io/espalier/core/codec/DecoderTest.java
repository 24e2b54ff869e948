package io.espalier.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.core.MapException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Bytes written by hand from docs/maps.md. */
class DecoderTest {
    private static Decoder of(String hex) {
        return new Decoder(ByteBuffer.wrap(HexFormat.of().parseHex(hex.replace(" ", ""))));
    }

    /** Returns a column of one value, in which the given part of each run is itself nested. */
    private static String nested(int depth, int part) {
        String inner = depth == 1 ? "0002" : nested(depth - 1, part);
        return "01" + (part == 0 ? inner : "0002") + (part == 1 ? inner : "0002") + (part == 2 ? inner : "0002");
    }

    @Test
    void numbersTakeSevenBitsToAByte() {
        assertThat(of("8001").number()).isEqualTo(128);
        assertThat(of("ffffffffffffffff7f").number()).isEqualTo(Long.MAX_VALUE);
        assertThat(new Encoder().number(127).number(128).toArray())
                .asHexString()
                .isEqualTo("7F8001");
        assertThatThrownBy(of("ffffffffffffffffff00")::number).hasMessageContaining("too long");
        assertThatThrownBy(() -> of("03").upTo(2)).hasMessageContaining("out of range");
        assertThatThrownBy(of("02 00")::block).hasMessageContaining("cut short");
        assertThatThrownBy(of("00")::end).hasMessageContaining("after the end");
    }

    @ParameterizedTest
    @CsvSource({
        "00 02 02, 3, cut short",
        "00 8080808010, 1, out of range",
        "00 14, 1, out of range",
        "03 00020202 00000000 00020204, 4, out of range",
        "01 0002 0000 0004, 3, do not fill",
        "02 000202 000000 000600, 3, do not fill"
    })
    void aBadColumnIsNamed(String hex, int length, String why) {
        assertThatThrownBy(() -> of(hex).column(length, 0, 9))
                .isInstanceOf(MapException.class)
                .hasMessageContaining(why);
    }

    @ParameterizedTest
    @CsvSource({"0", "1", "2"})
    void columnsNestFourDeepAndNoMore(int part) {
        assertThat(of(nested(4, part)).column(1, 0, 9)).containsExactly(1);
        assertThatThrownBy(() -> of(nested(5, part)).column(1, 0, 9)).isInstanceOf(MapException.class);
    }

    @Test
    void aDocumentWithAChangedBitIsRefused() {
        assertThat(Decoder.document('T', "test", Encoder.document('T').seal())).isNotNull();
        byte[] bytes = Encoder.document('T').number(4).seal();
        bytes[2] ^= 1;
        assertThatThrownBy(() -> Decoder.document('T', "test", bytes)).hasMessageContaining("damaged");
    }
}
