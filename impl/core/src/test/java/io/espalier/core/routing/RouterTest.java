package io.espalier.core.routing;

import static io.espalier.core.routing.Routing.Option.DIRECT_TO_HEAD;
import static io.espalier.core.routing.Routing.Option.FAMILY_ZERO_LOCAL;
import static io.espalier.core.routing.Routing.Option.FOREIGN_ROUTES;
import static io.espalier.core.routing.Routing.Option.OFF;
import static io.espalier.core.routing.Routing.Option.TOOLS_DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import io.espalier.core.ProcessName;
import io.espalier.core.Ranks;
import io.espalier.core.Release;
import io.espalier.core.Shape;
import io.espalier.core.machine.Layout;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The table of docs/routing.md under ORTE's three variants. Family 5 has seven daemons: 0 has 1 and 2, 1 has 3 and 5,
 * and 2 has 4 and 6. Rank r of its job 1 is on daemon r. Its head has a route to family 8.
 */
class RouterTest {
    private static final Routing NEWER_RADIX = Routing.of(TOOLS_DIRECT, FOREIGN_ROUTES, DIRECT_TO_HEAD);
    private static final Routing OLDER_RADIX = Routing.of(FAMILY_ZERO_LOCAL, FOREIGN_ROUTES, DIRECT_TO_HEAD);
    private static final Routing BINOMIAL = Routing.of(TOOLS_DIRECT, DIRECT_TO_HEAD);
    private static final Map<String, Routing> SETTINGS = Map.of(
            "A", NEWER_RADIX,
            "B", OLDER_RADIX,
            "C", BINOMIAL,
            "A-off", NEWER_RADIX.with(OFF, true),
            "A-static", NEWER_RADIX.with(DIRECT_TO_HEAD, false),
            "B-static", OLDER_RADIX.with(DIRECT_TO_HEAD, false),
            "A-below-7", NEWER_RADIX.withConnectionLimit(7),
            "A-below-8", NEWER_RADIX.withConnectionLimit(8),
            "ours", Routing.TREE);

    private static ProcessName name(String text) {
        int[] parts =
                Arrays.stream(text.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
        return ProcessName.of(parts[0], parts[1], parts[2]);
    }

    @ParameterizedTest(name = "rule {0}: {1}, {2} {3} to {4}")
    @CsvSource(delimiter = '|', textBlock = """
            1  | A-off         | DAEMON      | 5.0.3 | 5.1.6  | 5.1.6 |
            2  | A B C         | DAEMON      | 5.0.3 | 5.-1.0 |       |
            2  | A B C         | APPLICATION | 5.1.3 | 5.1.-1 |       |
            3  | A B C         | APPLICATION | 5.1.3 | 5.1.3  | 5.1.3 |
            3  | A B C ours    | HEAD        | 5.0.0 | 5.0.0  | 5.0.0 |
            4  | A B C         | APPLICATION | 5.1.3 | 8.0.0  | 5.0.3 |
            5  | A C           | TOOL        | 5.1.2 | 5.1.6  | 5.1.6 |
            5  | A C           | TOOL        | 5.1.2 | 9.1.6  | 9.0.0 |
            6  | B             | DAEMON      | 5.0.3 | 0.4.4  | 0.4.4 |
            7  | A ours        | DAEMON      | 5.0.3 | 0.4.4  | 5.0.0 |
            7  | A B ours      | DAEMON      | 5.0.3 | 9.1.1  | 5.0.0 |
            8  | A B ours      | HEAD        | 5.0.0 | 8.1.1  | 8.0.0 |
            8  | A B ours      | HEAD        | 5.0.0 | 9.1.1  |       |
            8  | B             | TOOL        | 5.1.2 | 8.1.1  | 8.0.0 |
            9  | A C           | DAEMON      | 5.0.3 | 5.0.0  | 5.0.0 |
            9  | A-static ours | DAEMON      | 5.0.3 | 5.0.0  | 5.0.1 |
            10 | B             | DAEMON      | 5.0.3 | 5.0.0  | 5.0.0 |
            11 | C             | HEAD        | 5.0.0 | 8.0.0  |       |
            11 | A B C ours    | DAEMON      | 5.0.3 | 5.2.0  |       |
            11 | A B C ours    | DAEMON      | 5.0.3 | 5.0.7  |       |
            11 | ours          | DAEMON      | 5.0.3 | 5.1.6  |       | 6
            12 | A B C ours    | DAEMON      | 5.0.3 | 5.1.3  | 5.1.3 |
            13 | A-below-8     | DAEMON      | 5.0.3 | 5.1.6  | 5.0.6 |
            14 | A B C ours    | HEAD        | 5.0.0 | 5.1.6  | 5.0.2 |
            14 | ours          | HEAD        | 5.0.0 | 5.1.6  | 5.0.6 | 2
            15 | A-below-7 B C | DAEMON      | 5.0.3 | 5.1.6  | 5.0.1 |
            15 | B-static      | DAEMON      | 5.0.3 | 5.0.0  | 5.0.1 |
            15 | B             | TOOL        | 5.1.2 | 5.1.6  | 5.0.2 |
            15 | B             | TOOL        | 5.1.2 | 5.0.2  | 5.0.2 |
            15 | ours          | DAEMON      | 5.0.3 | 5.0.5  | 5.0.0 | 1
            """)
    void theFirstRuleToMatchWins(
            int rule, String settings, Role role, String self, String target, String hop, Integer lost) {
        for (String setting : settings.split(" ", -1)) {
            Router router = new Router(
                    SETTINGS.get(setting),
                    name(self),
                    role,
                    new Layout(Shape.radix(2).tree(7), Release.TREE),
                    lost == null ? Ranks.of() : Ranks.of(lost),
                    Ranks.of(8),
                    process -> process.job() == 1 ? process.rank() : -1);
            assertThat(router.nextHop(name(target)).orElse(null))
                    .as("rule %d under %s", rule, setting)
                    .isEqualTo(hop == null ? null : name(hop));
        }
    }
}
