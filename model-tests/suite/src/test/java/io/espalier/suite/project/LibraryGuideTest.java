package io.espalier.suite.project;

import static io.espalier.suite.support.Checkout.found;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LibraryGuideTest {
    private static final String GUIDE = "docs/library.md";

    @ParameterizedTest
    @ValueSource(strings = {GUIDE, "docs/named.md"})
    void itsCodeIsOneProgramThatPrintsWhatItsCommentsSay(String page, @TempDir Path folder) throws IOException {
        List<String> blocks = found(page, "(?s)```java\n(.*?)```");
        String imports = blocks.get(0);
        String body = String.join("", blocks.subList(1, blocks.size()));
        Path source = Files.writeString(
                folder.resolve("Guide.java"),
                imports + "class Guide { public static void main(String[] args) throws Exception {\n" + body + "}}");
        Ran ran = Checkout.java(Checkout.CLASS_PATH, source.toString());
        assertThat(ran.status()).as(ran.err()).isZero();
        assertThat(ran.out().lines()).isNotEmpty().containsExactlyElementsOf(found(page, "// Prints: (.*)"));
    }

    @Test
    void itsDependencyIsThatOfTheExampleProject() {
        assertThat(Checkout.read(Checkout.ROOT.resolve("examples/node/pom.xml")))
                .containsIgnoringWhitespaces(
                        found(GUIDE, "(?s)```xml\n(.*?)```").get(0));
    }
}
