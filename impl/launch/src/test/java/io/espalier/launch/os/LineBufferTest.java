package io.espalier.launch.os;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class LineBufferTest {
    @Property(seed = "1", tries = 300)
    void everyFinishedLineComesAtOnceAndNothingElse(
            @ForAll List<@Chars({'a', '\r', '\n'}) @StringLength(max = 6) String> reads) {
        LineBuffer buffer = new LineBuffer();
        StringBuilder in = new StringBuilder();
        StringBuilder out = new StringBuilder();
        for (String read : reads) {
            in.append(read);
            out.append(new String(buffer.add((read + "stale\n").getBytes(UTF_8), read.length()), UTF_8));
            assertThat(out).hasToString(in.substring(0, Math.max(in.lastIndexOf("\n"), in.lastIndexOf("\r")) + 1));
        }
        assertThat(out + new String(buffer.rest(), UTF_8)).isEqualTo("" + in);
    }

    @Test
    void aLineOverTheLimitComesInPieces() {
        LineBuffer buffer = new LineBuffer();
        assertThat(buffer.add(new byte[LineBuffer.LONGEST_LINE], LineBuffer.LONGEST_LINE))
                .isEmpty();
        assertThat(buffer.add(new byte[1], 1)).hasSize(LineBuffer.LONGEST_LINE + 1);
        assertThat(buffer.rest()).isEmpty();
    }
}
