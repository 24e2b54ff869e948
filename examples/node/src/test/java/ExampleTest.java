import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExampleTest {
    @Test
    void everyNodeGetsTheThirdGreeting() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process example = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Example")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        assertEquals(
                "hello from 2\n".repeat(3), new String(example.getInputStream().readAllBytes(), UTF_8));
        assertEquals(0, example.waitFor());
    }

    @Test
    void theNodeBringsTheAnnotationsThatAModuleNeedsToCompile() {
        assertDoesNotThrow(() -> Class.forName("org.checkerframework.checker.nullness.qual.Nullable"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tlc2.TLC", "com.sun.jna.Native", "picocli.CommandLine"})
    void theNodeBringsNoToolWithIt(String tool) {
        assertThrows(ClassNotFoundException.class, () -> Class.forName(tool));
    }
}
