package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.OnlyInCi;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The table in docs/verification.md cites only checks that exist, and that CI runs. */
class EvidenceTableTest {
    private static final Pattern ROW = Pattern.compile("(?m)^\\|[^|]*\\| (\\w+) \\| (?:Any size|No) \\| `([\\w-]+)`.*");
    private static final Pattern REPLAY = Pattern.compile("\\d \\(`([\\w-]+)`\\)");

    @Test
    void eachCitedModelChecksItsPropertyAndHasAWitness() throws IOException {
        List<MatchResult> rows = matches(ROW, "docs/verification.md");
        assertThat(rows).isNotEmpty().allSatisfy(row -> {
            Model model = Models.named(row.group(2));
            assertThat(Models.inTiers("quick", "full")).extracting(Model::name).contains(model.name());
            assertThat(model.config()).containsPattern("(?m)^(INVARIANTS|PROPERTIES).* " + row.group(1) + "\\b");
            assertThat(model.witnesses())
                    .as("the witnesses of %s", model.name())
                    .isNotEmpty();
        });
    }

    @Test
    void eachCitedReplayIsRun() throws IOException {
        assertThat(matches(REPLAY, "docs/verification.md"))
                .map(cited -> "replay-" + cited.group(1))
                .isNotEmpty()
                .isSubsetOf(Models.inTiers("replay-quick", "replay-full").stream()
                        .map(Model::name)
                        .toList());
    }

    @Test
    void eachGuaranteeHasARow() throws IOException {
        assertThat(matches(Pattern.compile("(?m)^\\| [A-Z]\\d+ \\| (\\w+) \\|"), "docs/guarantees.md"))
                .map(guarantee -> guarantee.group(1))
                .isNotEmpty()
                .isSubsetOf(matches(ROW, "docs/verification.md").stream()
                        .map(row -> row.group(1))
                        .toList());
    }

    @OnlyInCi
    @Test
    void aModelThatHoldsWithoutReachingItsCaseDoesNotPass() {
        Model base = Models.named("fence-1");
        Model model = new Model(
                base.name(),
                base.module(),
                base.files(),
                base.config(),
                null,
                0,
                List.of("NeverRepairs", "NeverGivesUp"));
        Verdict verdict = Tlc.bundled().check(model, 2, line -> {});
        assertThat(verdict.result()).isEqualTo(Verdict.Result.HOLDS);
        assertThat(verdict.isExpectedOf(model)).isFalse();
        assertThat(verdict.unreached(model)).containsExactly("NeverRepairs");
    }

    private static List<MatchResult> matches(Pattern pattern, String page) throws IOException {
        return pattern.matcher(Files.readString(Checkout.ROOT.resolve(page)))
                .results()
                .toList();
    }
}
