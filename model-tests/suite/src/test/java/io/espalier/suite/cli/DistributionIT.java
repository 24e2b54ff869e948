package io.espalier.suite.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.xpath.XPathExpressionException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked under a path with spaces, and called through two links from a third folder. */
class DistributionIT {
    private static final String JAVA_HOME = System.getProperty("java.home");

    @TempDir
    static Path folder;

    private static Path built;
    private static Path home;
    private static Path link;

    /** As unpacked, before a job has added its class-data archives. */
    private static List<String> shipped;

    @BeforeAll
    static void unpack() throws IOException, XPathExpressionException {
        built = Checkout.ROOT.resolve("cli/target/espalier-" + Checkout.version());
        Path parent = Files.createDirectory(folder.resolve("my programs"));
        Ran tar = Checkout.run(List.of("tar", "-xzf", built + ".tar.gz", "-C", parent.toString()));
        assertThat(tar.status()).as(tar.err()).isZero();
        home = parent.resolve(built.getFileName());
        shipped = List.copyOf(files(home));
        Path relative =
                Files.createSymbolicLink(folder.resolve("a link"), folder.relativize(home.resolve("bin/espalier")));
        link = Files.createSymbolicLink(
                Files.createDirectory(folder.resolve("bin")).resolve("espalier"), relative);
    }

    @Test
    void theFolderAndTheArchiveHoldTheProgramAndItsDocs() throws IOException {
        assertThat(shipped)
                .contains("bin/espalier", "lib/espalier-node.jar", "LICENSE", "README.md", "docs/commands.md")
                .noneMatch(file -> file.matches("lib/.*(junit|jqwik|assertj).*"))
                .isSubsetOf(files(built));
        assertThat(built.resolve("bin/espalier")).isExecutable();
    }

    @Test
    void theArchiveHoldsWhatItsDocsLinkTo() throws IOException {
        for (String page : files(home)) {
            if (page.endsWith(".md")) {
                Matcher links = Pattern.compile("]\\(([\\w./-]+)[#)]").matcher(Files.readString(home.resolve(page)));
                while (links.find()) {
                    assertThat(home.resolve(page).resolveSibling(links.group(1)))
                            .as("a link in %s", page)
                            .exists();
                }
            }
        }
    }

    @Test
    void theArchiveHoldsTheWholeSpecAndAPythonRuntimeThatRuns() throws IOException {
        assertThat(files(home.resolve("spec/tla"))).hasSameElementsAs(files(Checkout.ROOT.resolve("spec/tla")));
        assumeTrue(Checkout.FULL, "only CI is sure to have python3");
        Path runtime = home.resolve("model-tests/suite/python/runtime.py");
        Ran ran = call(JAVA_HOME, link, "fuzz", "--runs", "2", "--", "python3", "-B", runtime.toString());
        assertThat(ran.status()).as("%s", ran).isZero();
    }

    @Test
    void aClusterRunsAndTheSpecAcceptsItsTrace() throws IOException {
        Ran ran = call(JAVA_HOME, link, "cluster", "--nodes", "2", "--rounds", "1", "--json");
        assertThat(ran.status()).as(ran.err()).isZero();
        assertThat(ran.json().at("/rounds/0/outcome").asText()).isEqualTo("completed");
        assertThat(ran.json().get("trace").asText()).isEqualTo("valid");
        assertThat(ran.err()).doesNotContain("WARNING");
    }

    @Test
    void aJobRunsWithoutAWarning() {
        assertThat(call(JAVA_HOME, link, "run", "-H", "localhost:1", "hostname"))
                .isEqualTo(new Ran(0, Checkout.run(List.of("hostname")).out(), ""));
    }

    @Test
    void throughALinkNamedMpirunTheCommandIsRun() throws IOException {
        Path mpirun = Files.createSymbolicLink(link.resolveSibling("mpirun"), link);
        assertThat(call(JAVA_HOME, mpirun, "-np", "1", "echo", "hello")).isEqualTo(new Ran(0, "hello\n", ""));
    }

    @Test
    void aJobRunsWhereNothingMayBeExecutedFromTheCacheOrTemporaryFolders(@TempDir Path place) throws IOException {
        try (TestCluster cluster = TestCluster.open(place)) {
            cluster.start("""
                            mkdir cache && mount -t tmpfs -o noexec tmpfs cache && mount -o remount,noexec $TMPDIR
                            XDG_CACHE_HOME=$PWD/cache %s run -n 1 hostname
                            """.formatted(TestCluster.quote(List.of("" + link)))).prints("head");
        }
    }

    @Test
    void theCommandThatReplaysAFailureIsTheOneThatWasCalled() throws IOException {
        Ran ran = call(JAVA_HOME, link, "fuzz", "--json", "--", "sh", "-c", BrokenProgramTest.DECLARE);
        assertThat(ran.json().path("replay").asText()).as("%s", ran).startsWith(link + " replay ");
    }

    @Test
    void theFirstJobMakesTheArchivesThatLaterOnesStartFrom() throws IOException {
        String maps = "cat /proc/$PPID/maps";
        assertThat(call(JAVA_HOME, link, "run", "-n", "1", "--java", JAVA_HOME + "/bin/java", "sh", "-c", maps)
                        .out())
                .containsPattern("/lib/daemon-\\w+\\.jsa");
        assertThat(call(JAVA_HOME, link, "run", "-n", "1", "sh", "-c", maps).out())
                .contains("/lib/launcher.jsa");
        Ran prepared = call(JAVA_HOME, link, "prepare", "--json");
        assertThat(prepared.status()).as(prepared.err()).isZero();
        assertThat(Path.of(prepared.json().get("archive").asText())).isNotEmptyFile();
    }

    @Test
    void javaReplacesTheScriptAndGetsTheArgumentsAndEnvironmentAsTheyCame(@TempDir Path jdk) throws IOException {
        Path java = Files.createDirectory(jdk.resolve("bin")).resolve("java");
        Files.writeString(java, """
                #!/usr/bin/env bash
                echo "parent $PPID"
                printf '<%s>' "${@: -3}"
                env | sort
                """);
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        Ran direct = call(jdk.toString(), java, "a b", "", "*");
        assertThat(direct.out()).contains("parent " + ProcessHandle.current().pid(), "<a b><><*>", "odd.name=1");
        assertThat(call(jdk.toString(), link, "a b", "", "*")).isEqualTo(direct);
    }

    @Test
    void aMissingJavaOrLibraryIsNamed(@TempDir Path elsewhere) throws IOException {
        Ran noJava = call(elsewhere.toString(), link, "--version");
        assertThat(noJava.status()).isEqualTo(3);
        assertThat(noJava.err()).hasLineCount(1).contains(elsewhere + "/bin/java");

        Ran copied = call(JAVA_HOME, Files.copy(link, elsewhere.resolve("espalier")), "--version");
        assertThat(copied.status()).isEqualTo(3);
        assertThat(copied.err()).hasLineCount(1).contains("espalier-cli.jar");
    }

    /** There is no HOME, and the variables have names that a script might use for itself, or drop. */
    private static Ran call(String javaHome, Path program, String... arguments) {
        Stream<String> env = Stream.of(
                "env",
                "-i",
                "-C",
                folder.toString(),
                "PATH=" + System.getenv("PATH"),
                "JAVA_HOME=" + javaHome,
                "odd.name=1",
                "root=1",
                "home=1",
                "lib=1",
                "java=1",
                "script=1",
                program.toString());
        return Checkout.run(Stream.concat(env, Stream.of(arguments)).toList());
    }

    private static List<String> files(Path root) throws IOException {
        return Checkout.filesUnder(root).stream()
                .map(file -> root.relativize(file).toString())
                .toList();
    }
}
