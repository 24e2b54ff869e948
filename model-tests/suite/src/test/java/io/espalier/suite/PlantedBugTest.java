package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.cli.Main;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.replay.Replay;
import io.espalier.kit.replay.Subject;
import io.espalier.suite.Project.Ran;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both ties between spec and code fail when one line of the real core is made wrong. */
class PlantedBugTest {
    @TempDir
    Path folder;

    /** Runs in a JVM that has the wrong class. */
    public static final class Replayer {
        private Replayer() {}

        public static void main(String[] arguments) {
            Model model = Models.named(arguments[0]);
            Replay.run(model, Subject.of(model));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            replay-fence-cancel  # fence/TreeFence       # message.round() < tally.round || news # news
            replay-fence-limit   # fence/TreeFence       # send(place.parent(), report());       # ;
            replay-fence-timeout # fence/Census          # .minus(lost).minus(heard).filter      # .minus(lost).filter
            replay-membership    # membership/Membership # suspects = suspects.minus(lost);      # ;
            """)
    void replayFindsIt(String model, String file, String right, String wrong) throws IOException {
        Ran ran = Project.java(classPathWith(file, right, wrong), Replayer.class.getName(), model);
        assertThat(ran.err()).contains("Replay$Divergence", "spec: ", "Java: ");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            TreeFence  # fence/TreeFence       # tally.sent = true;         # send(place.parent(), report()); tally.sent = true;
            TreeFence  # fence/TreeFence       # new Contribution(tally.round, news.decided() # new Contribution(tally.round, 0
            Membership # membership/Membership # send(neighbours(), new Beat(epoch)); # send(neighbours(), new Beat(epoch + 1));
            """)
    void theTraceOfARealRunShowsIt(String spec, String file, String right, String wrong) throws IOException {
        Ran ran = Project.java(
                classPathWith(file, right, wrong), Main.class.getName(), "cluster", "--nodes", "3", "--json");
        assertThat(ran.status()).as(ran.err()).isEqualTo(1);
        assertThat(ran.json().get("trace").asText()).isEqualTo("invalid");
        assertThat(ran.json().get("violation").asText()).contains("departs from " + spec);
    }

    private String classPathWith(String file, String right, String wrong) throws IOException {
        Path real = Project.ROOT.resolve("impl/core/src/main/java/io/espalier/core/" + file + ".java");
        Path source = Files.writeString(
                folder.resolve(real.getFileName()), Project.edit(Files.readString(real), right, wrong));
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        null,
                        null,
                        "-proc:none",
                        "-cp",
                        Project.CLASS_PATH,
                        "-d",
                        folder.toString(),
                        source.toString());
        assertThat(status).as("the wrong class compiles").isZero();
        return folder + File.pathSeparator + Project.CLASS_PATH;
    }
}
