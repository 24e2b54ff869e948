package io.espalier.launch.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LineMergerTest {
    private final LineMerger merger = new LineMerger();

    private String add(int writer, String tag, String text) {
        return new String(merger.add(writer, tag, text.getBytes(UTF_8)), UTF_8);
    }

    @Test
    void oneWritersBytesAreUnchanged() {
        assertThat(add(0, "", "a\n\nb") + add(0, "", "c\r\nd")).isEqualTo("a\n\nbc\r\nd");
    }

    @Test
    void anUnfinishedLineIsEndedBeforeAnotherWritersBegins() {
        assertThat(add(0, "", "a") + add(1, "", "b\n") + add(0, "", "c\n")).isEqualTo("a\nb\nc\n");
    }

    @Test
    void aLineThatIsWrittenOverKeepsItsTag() {
        assertThat(add(0, "[0] ", "1%\r2%\r") + add(0, "[0] ", "3%\r") + add(0, "[0] ", "\ndone\r\n"))
                .isEqualTo("[0] 1%\r[0] 2%\r[0] 3%\r\n[0] done\r\n");
    }

    @Test
    void eachLineIsTaggedOnce() {
        assertThat(add(0, "[0] ", "a\n\nb") + add(0, "[0] ", "c\nd") + add(1, "[1] ", "e\n"))
                .isEqualTo("[0] a\n[0] \n[0] bc\n[0] d\n[1] e\n");
    }
}
