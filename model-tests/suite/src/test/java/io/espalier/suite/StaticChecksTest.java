package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.Project.Ran;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the real build on a copy of the project with faults in it, so that a checker which is switched off shows. */
class StaticChecksTest {
    @TempDir
    Path copy;

    @Test
    void theBuildRefusesANullDereferenceAnUnlockedAccessAndEachMissingSynchronized() throws IOException {
        copyProject();
        Path sources = copy.resolve("impl/node/src/main/java/io/espalier/node");
        for (Path fixture :
                Project.filesUnder(Project.ROOT.resolve("model-tests/suite/src/test/resources/must-not-compile"))) {
            Files.copy(fixture, sources.resolve(fixture.getFileName()));
        }
        String node = Files.readString(sources.resolve("Node.java"));
        Files.writeString(sources.resolve("Node.java"), node.replace("synchronized (lock) ", ""));

        Ran build = Project.run(List.of(
                System.getProperty("espalier.maven"),
                "--batch-mode",
                "--offline",
                "-Dmaven.repo.local=" + System.getProperty("espalier.repository"),
                "-Dspotless.check.skip",
                "--file=" + copy,
                "--projects=impl/node",
                "--also-make",
                "compile"));

        assertThat(build.status()).isNotZero();
        assertThat(build.out())
                .containsPattern("NullDereference.java.*\\[dereference.of.nullable]")
                .containsPattern("UnlockedAccess.java.*\\[lock.not.held]");
        List<String> lines = node.lines().toList();
        assertThat(lines).anyMatch(line -> line.contains("synchronized (lock)"));
        for (int index = 0; index < lines.size(); index++) {
            if (lines.get(index).contains("synchronized (lock)")) {
                assertThat(build.out()).containsPattern("Node.java:\\[" + (index + 2) + ",\\d+] \\[lock.not.held]");
            }
        }
    }

    private void copyProject() throws IOException {
        for (String part : List.of("pom.xml", ".mvn", "spec", "impl", "model-tests", "cli")) {
            for (Path file : Project.filesUnder(Project.ROOT.resolve(part))) {
                Path relative = Project.ROOT.relativize(file);
                if (!relative.toString().contains("target")) {
                    Files.createDirectories(copy.resolve(relative).getParent());
                    Files.copy(file, copy.resolve(relative));
                }
            }
        }
    }
}
