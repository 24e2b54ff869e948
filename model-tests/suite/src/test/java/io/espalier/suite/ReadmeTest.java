package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.Project.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
    @Test
    void theExampleCompilesAndPrintsWhatItsCommentSays(@TempDir Path folder) throws IOException {
        Matcher example = Pattern.compile("(?s)```java\n(.*?// Prints: ([^\n]*).*?)```")
                .matcher(Files.readString(Project.ROOT.resolve("README.md")));
        assertThat(example.find()).isTrue();
        Path source = Files.writeString(folder.resolve("Example.java"), example.group(1));
        Ran ran = Project.java(Project.CLASS_PATH, source.toString());
        assertThat(ran.status()).as(ran.err()).isZero();
        assertThat(ran.out().lines()).containsOnly(example.group(2));
    }

    @Test
    void theExampleProjectHasTheSameCode() {
        assertThat(Project.read(Project.ROOT.resolve("README.md")))
                .contains("```java\n" + Project.read(Project.ROOT.resolve("examples/node/src/main/java/Example.java"))
                        + "```");
    }
}
