package io.espalier.suite.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.suite.support.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class LocksTest {
    private static final Pattern LOCKING = Pattern.compile(
            "\\bsynchronized\\b|java\\.util\\.concurrent\\.locks\\.(?!LockSupport;)|checker\\.lock\\.qual\\.(?!GuardSatisfied;)");

    @Test
    void aModuleThatLeavesOutTheLockCheckerHasNothingForItToCheck() throws IOException {
        List<String> modules = Checkout.found("pom.xml", "<module>(.*)</module>");
        assertThat(modules).contains("impl/node");
        for (String module : modules) {
            if (Checkout.found(module + "/pom.xml", "<checkers>(.*)</checkers>").isEmpty()) {
                continue;
            }
            for (Path file : Checkout.filesUnder(Checkout.ROOT.resolve(module + "/src/main/java"))) {
                assertThat(LOCKING.matcher(Checkout.read(file)).find())
                        .as("%s uses a lock, so %s/pom.xml must not set <checkers>", file, module)
                        .isFalse();
            }
        }
    }
}
