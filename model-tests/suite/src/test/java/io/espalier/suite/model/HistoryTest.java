package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.kit.history.Coverage;
import io.espalier.kit.history.History;
import io.espalier.kit.history.HistoryEvent;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.history.SpecViolation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row has the verdict, the number of the event at fault, and the history in the shorthand of {@link Histories}. */
class HistoryTest {
    private static ServiceSpecs specs;

    @BeforeAll
    static void load() {
        specs = new ServiceSpecs();
    }

    @AfterAll
    static void unload() {
        specs.close();
    }

    private static void assertVerdict(boolean causes, String verdict, long event, String shorthand) {
        Optional<SpecViolation> objection =
                Histories.of(causes, shorthand).judge(specs).violation();
        assertThat(objection
                        .map(found ->
                                found.property() + " " + found.at().place().line())
                        .orElse("valid 0"))
                .as("%s", objection)
                .isEqualTo(verdict + " " + event);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            valid            | 0 | 0 enter w 1 a; 0 completed w 1 a,b; 1 enter w 1 b; 1 unknown w 1; 0 enter w 2 c; 0 aborted w 2; 1 crash
            valid            | 0 | 0 enter v 0 a; 0 completed v 0 b,a; 1 enter v 0 b; 1 crash
            valid            | 0 | 0 enter w 9223372036854775807; 0 completed w 9223372036854775807 -; 1 enter w 9223372036854775807; 1 completed w 9223372036854775807 ,
            valid            | 0 | 0 enter w 1 a; 0 enter v 1 c; 0 completed w 1 a,b; 0 completed v 1 d,c; 1 enter v 1 d; 1 completed v 1 d,c; 1 enter w 1 b; 1 completed w 1
            valid            | 0 | 0 enter w 1; 0 aborted w 1; 0 timeout w 1; 0 enter w 2; 0 aborted w 2; 1 enter w 1; 1 aborted w 1
            Barrier          | 2 | 0 enter w 1 a; 0 completed w 1 a,b; 1 crash
            Barrier          | 1 | 0 completed w 1; 1 enter w 1; 1 completed w 1
            Barrier          | 2 | 0 enter w 1; 0 completed w 1; 0 enter v 1; 0 completed v 1; 1 enter v 1; 1 completed v 1; 1 enter w 1; 1 completed w 1
            ExactData        | 3 | 0 enter w 1 a; 1 enter w 1 b; 0 completed w 1 b,a; 1 completed w 1 a,b
            ExactData        | 4 | 0 enter w 1 a; 1 enter w 1 b; 0 completed w 1 a,b; 1 completed w 1 a
            ExactData        | 3 | 0 enter w 1 a; 1 enter w 1; 0 completed w 1 a; 1 crash
            ExactData        | 3 | 0 enter w 1 a; 1 enter w 1 b; 0 completed w 1 a,b,; 1 crash
            ExactData        | 3 | 0 enter w 1 a; 1 enter w 1 b; 0 completed w 1 -; 1 crash
            ExactData        | 6 | 0 enter w 1 a; 0 completed w 1 a,b; 0 enter w 2; 0 completed w 2; 1 enter w 1 b; 1 completed w 1 a,x; 1 enter w 2; 1 completed w 2
            OneOutcome       | 4 | 0 enter w 1; 1 enter w 1; 0 completed w 1; 1 aborted w 1
            OneOutcome       | 4 | 0 enter w 1; 1 enter w 1; 1 aborted w 1; 0 completed w 1
            OneOutcome       | 5 | 0 enter w 1; 1 enter w 1; 0 completed w 1; 1 completed w 1; 1 completed w 1
            EveryCallReturns | 2 | 0 enter w 1; 1 enter w 1; 0 completed w 1
            EveryCallReturns | 2 | 0 enter w 1; 0 enter w 2; 0 aborted w 2
            Recovery         | 3 | 0 enter w 1; 0 aborted w 1; 0 enter w 3; 0 aborted w 3
            Recovery         | 3 | 0 enter w 1; 0 aborted w 1; 1 enter w 2; 1 aborted w 2
            """)
    void fences(String verdict, long event, String history) {
        assertVerdict(false, verdict, event, history);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            valid           | 0 | 0 reduce w 1 long-sum [9223372036854775807,2]; 0 completed w 1 [-9223372036854775808,5]; 1 reduce w 1 long-sum [1,3]; 1 completed w 1
            valid           | 0 | 0 reduce w 1 long-min []; 0 completed w 1 []; 1 reduce w 1 long-min []; 1 completed w 1 []
            valid           | 0 | 0 reduce t 1 double-sum [0.1]; 1 reduce t 1 double-sum [0.2]; 2 reduce t 1 double-sum [0.3]; 0 completed t 1 [0.6000000000000001]; 1 crash; 2 crash
            valid           | 0 | 0 reduce t 1 double-sum [0.1]; 1 reduce t 1 double-sum [0.2]; 2 reduce t 1 double-sum [0.3]; 0 completed t 1 [0.6]; 1 crash; 2 crash
            valid           | 0 | 0 reduce w 1 double-max ["NaN",-0.0]; 1 reduce w 1 double-max [1,-1]; 0 completed w 1 ["NaN",0]; 1 crash
            valid           | 0 | 0 reduce w 1 double-sum ["Infinity",1e308]; 1 reduce w 1 double-sum [1,1e308]; 0 completed w 1 ["Infinity","Infinity"]; 1 crash
            valid           | 0 | 0 reduce w 1 long-sum [1]; 0 aborted w 1 - mismatch; 1 enter w 1; 1 aborted w 1 - mismatch
            ExactReduction  | 3 | 0 reduce w 1 long-sum [1]; 1 reduce w 1 long-sum [2]; 0 completed w 1 [5]; 1 crash
            ExactReduction  | 3 | 0 reduce w 1 long-min [1]; 1 reduce w 1 long-min [2]; 0 completed w 1 [2]; 1 crash
            ExactReduction  | 3 | 0 reduce w 1 long-max [1]; 1 reduce w 1 long-max [2]; 0 completed w 1 [2,2]; 1 crash
            ExactReduction  | 3 | 0 reduce w 1 double-sum [0.1]; 1 reduce w 1 double-sum [0.2]; 0 completed w 1 [0.300000001]; 1 crash
            ExactReduction  | 3 | 0 reduce w 1 double-sum [0.1]; 1 reduce w 1 double-sum [0.2]; 0 completed w 1 ["NaN"]; 1 crash
            ExactReduction  | 5 | 0 reduce t 1 double-sum [0.1]; 1 reduce t 1 double-sum [0.2]; 2 reduce t 1 double-sum [0.3]; 0 completed t 1 [0.6]; 1 completed t 1 [0.6000000000000001]; 2 crash
            ExactReduction  | 3 | 0 reduce w 1 long-sum [1]; 1 reduce w 1 long-sum [1,2]; 0 completed w 1; 1 crash
            ExactReduction  | 3 | 0 reduce w 1 long-sum [1]; 1 reduce w 1 double-sum [1]; 0 completed w 1; 1 crash
            ExactReduction  | 3 | 0 reduce w 1 long-sum []; 1 enter w 1; 1 completed w 1; 0 crash
            Barrier         | 2 | 0 reduce w 1 long-sum [1]; 0 completed w 1 [1]; 1 crash
            NoNeedlessAbort | 3 | 0 reduce w 1 long-sum [1]; 1 reduce w 1 long-sum [2]; 0 aborted w 1 - mismatch; 1 aborted w 1 - mismatch
            """)
    void reductions(String verdict, long event, String history) {
        assertVerdict(true, verdict, event, history);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0 reduce w 1 long-sum [1.5]                  | 1.5 in place of a whole number of 64 bits
            0 reduce w 1 long-sum [9223372036854775808]  | in place of a whole number of 64 bits
            0 reduce w 1 double-sum ["1"]                | in place of a number
            0 reduce w 1 long-product [1]                | in place of one of long sum, long min
            """)
    void aBadReductionIsNamed(String history, String message) {
        assertThatThrownBy(() -> Histories.of(false, history)).hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            valid           | 0 | 1 enter t 1; 1 aborted t 1 2; 0 enter t 1; 0 timeout t 1; 0 aborted t 1 2
            valid           | 0 | 0 enter w 1; 0 aborted w 1 1; 1 enter w 1; 1 cancel w 1; 1 unknown w 1
            valid           | 0 | 0 enter w 1; 0 aborted w 1 1; 1 crash
            valid           | 0 | 0 enter w 1; 0 lost 1; 0 aborted w 1 1 lost
            valid           | 0 | 1 enter w 1; 1 unknown w 1; 0 crash
            valid           | 0 | 1 enter w 1; 1 aborted w 1 - missed; 0 enter w 1; 0 aborted w 1 - limit; 0 enter w 2; 0 timeout w 2; 0 aborted w 2
            valid           | 0 | 0 enter w 1; 0 timeout w 1; 0 aborted w 1 1; 1 enter w 1; 1 aborted w 1 -; 0 enter w 2; 0 crash
            valid           | 0 | 1 enter w 1; 1 crash; 0 enter w 1; 0 aborted w 1 1 deadline
            Blame           | 3 | 0 enter w 1; 0 cancel w 1; 0 aborted w 1 - missed
            Blame           | 5 | 0 enter t 1; 1 enter t 1; 0 timeout t 1; 0 aborted t 1 77; 1 aborted t 1 88
            NoNeedlessAbort | 2 | 0 enter w 1; 0 aborted w 1; 1 enter w 1; 1 aborted w 1
            NoNeedlessAbort | 2 | 0 enter w 1; 0 unknown w 1; 1 enter w 1; 1 timeout w 1; 1 unknown w 1
            NoNeedlessAbort | 2 | 0 enter w 1; 0 aborted w 1; 2 crash
            NoNeedlessAbort | 2 | 0 enter w 1; 0 aborted w 1; 0 timeout w 1
            NoNeedlessAbort | 5 | 0 enter w 1; 0 timeout w 1; 0 aborted w 1; 0 enter w 2; 0 aborted w 2
            NoNeedlessAbort | 3 | 0 enter w 1; 0 timeout w 1; 0 aborted w 1 0 cancel
            Blame           | 3 | 0 enter w 1; 0 timeout w 1; 0 aborted w 1 0
            Blame           | 3 | 0 enter w 1; 0 timeout w 1; 0 aborted w 1 -
            Blame           | 2 | 0 enter t 1; 0 aborted t 1 2; 1 enter t 1; 1 cancel t 1; 1 unknown t 1
            Blame           | 2 | 0 enter t 1; 0 aborted t 1 1; 2 crash
            Blame           | 5 | 0 enter t 1; 1 enter t 1; 0 timeout t 1; 0 aborted t 1 2; 1 aborted t 1 1,2
            """)
    void causesAndBlame(String verdict, long event, String history) {
        assertVerdict(true, verdict, event, history);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            valid       | 0 | 1 received 0 a; 1 received 0 a; 0 post 1 a; 0 settled 1 delivered; 0 post 1 a; 0 settled 1 delivered
            valid       | 0 | 0 post 1 a; 0 settled 1 unreachable; 1 crash
            valid       | 0 | 1 post 0 a; 1 post 0 b; 0 received 1 a; 1 crash
            OnceInOrder | 3 | 0 post 1 a; 0 post 1 b; 1 received 0 b; 1 received 0 a
            OnceInOrder | 3 | 0 post 1 a; 1 received 0 a; 1 received 0 a
            OnceInOrder | 2 | 0 post 1 a; 0 post 1 b; 1 received 0 a
            OnceInOrder | 2 | 0 post 1 a; 0 settled 1 delivered; 1 crash
            OnceInOrder | 2 | 0 post 1 a; 0 settled 1 unreachable; 1 received 0 a
            OnceInOrder | 1 | 0 received 1 b; 0 post 1 a; 1 received 0 a; 1 post 0 b
            valid       | 0 | 0 delivered 1 b; 0 broadcast a; 0 delivered 0 a; 1 broadcast b; 1 delivered 1 b; 1 delivered 0 a
            valid       | 0 | 2 delivered 0 b 2; 0 broadcast a; 0 delivered 0 a; 0 broadcast b; 0 delivered 0 b 2; 1 crash
            valid       | 0 | 1 broadcast a; 0 crash
            OneOrder    | 5 | 0 broadcast a; 1 broadcast b; 0 delivered 0 a; 0 delivered 1 b; 1 delivered 1 b; 1 delivered 0 a
            AllOrLost   | 3 | 0 broadcast a; 0 delivered 0 a; 0 delivered 0 a; 1 crash
            AllOrLost   | 2 | 0 broadcast a; 0 delivered 0 a
            AllOrLost   | 1 | 1 broadcast a
            AllOrLost   | 3 | 0 broadcast a; 0 delivered 0 a; 1 delivered 0 x
            OneOrder    | 3 | 0 broadcast a; 0 broadcast b; 1 delivered 0 b; 0 delivered 0 a; 0 delivered 0 b
            AllOrLost   | 3 | 0 broadcast a; 0 delivered 0 a; 2 delivered 0 a; 1 crash
            """)
    void messagesAndBroadcasts(String verdict, long event, String history) {
        assertVerdict(false, verdict, event, history);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            valid     | 0 | skew 0; 0 enter w 1 @1; 0 completed w 1 @5; 1 enter w 1 @5; 1 completed w 1 @6
            Barrier   | 2 | skew 0; 0 enter w 1 @1; 0 completed w 1 @4; 1 enter w 1 @5; 1 completed w 1 @6
            Barrier   | 4 | skew 0; 1 enter w 1 @5; 1 completed w 1 @6; 0 enter w 1 @1; 0 completed w 1 @4
            Barrier   | 2 | skew 0; 0 enter w 1 a @1; 0 completed w 1 a,b @4; 1 enter w 1 b @5; 1 completed w 1 a,b @6
            Barrier   | 2 | skew 0; 0 enter w 1 a @1; 0 completed w 1 a, @4; 1 enter w 1 b @5; 1 completed w 1 ,b @6
            ExactData | 2 | skew 0; 0 enter w 1 a @1; 0 completed w 1 a, @5; 1 enter w 1 b @5; 1 completed w 1 a,b @6
            valid     | 0 | skew 3; 0 enter w 1 @1; 0 completed w 1 @2; 1 enter w 1 @5; 1 completed w 1 @6
            Barrier   | 2 | skew 2; 0 enter w 1 @1; 0 completed w 1 @2; 1 enter w 1 @5; 1 completed w 1 @6
            Barrier   | 2 | skew 0; 0 enter t 1; 0 completed t 1 @4; 1 enter t 1 @5; 1 crash; 2 enter t 1 @2; 2 crash
            Barrier   | 2 | skew 0; 0 enter w 1 @0; 0 completed w 1 @0; 1 enter w 1 @9223372036854775807; 1 crash
            valid     | 0 | skew 9223372036854775807; 0 enter w 1 @0; 0 completed w 1 @7; 1 enter w 1 @9223372036854775807; 1 crash
            valid     | 0 | skew 0; 0 enter w 1 @1; 0 completed w 1; 1 enter w 1 @5; 1 completed w 1 @6
            valid     | 0 | skew 0; 0 enter w 1 @1; 0 aborted w 1 @2; 1 enter w 1 @5; 1 aborted w 1 @6
            valid     | 0 | 0 enter w 1 @1; 0 completed w 1 @0; 1 enter w 1 @5; 1 completed w 1 @6
            """)
    void realTime(String verdict, long event, String history) {
        assertVerdict(false, verdict, event, history);
    }

    /** The true order is known here, so the verdict must be exact with one clock, and never a false alarm with two. */
    @Test
    void aClockConvictsExactlyTheRoundsThatSomebodyLeftEarly() {
        Random random = new Random(1);
        int convicted = 0;
        for (int run = 0; run < 200; run++) {
            int skew = run % 2 * 20;
            StringBuilder shorthand = new StringBuilder("skew " + skew);
            int lastIn = 0;
            int firstOut = Integer.MAX_VALUE;
            for (int node = 0; node < 3; node++) {
                int in = random.nextInt(60);
                int out = in + random.nextInt(90);
                int offset = random.nextInt(skew + 1);
                shorthand.append(";%d enter t 1 @%d;%1$d completed t 1 @%d".formatted(node, in + offset, out + offset));
                lastIn = Math.max(lastIn, in);
                firstOut = Math.min(firstOut, out);
            }
            boolean rejected =
                    Histories.of(false, "" + shorthand).judge(specs).violation().isPresent();
            if (lastIn <= firstOut || lastIn - firstOut > 2 * skew) {
                assertThat(rejected).as("%s", shorthand).isEqualTo(lastIn > firstOut);
            }
            convicted += rejected ? 1 : 0;
        }
        assertThat(convicted).isBetween(20, 180);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Barrier          | false | 0 enter w 1; 0 completed w 1; 1 enter w 1; 1 completed w 1
            Barrier          | false | 0 enter w 1 a; 0 completed w 1; 1 enter w 1 b; 1 completed w 1
            Barrier          | false | 0 enter w 1 a; 0 completed w 1 a,a; 1 enter w 1 a; 1 completed w 1 a,a
            Barrier          | false | 0 enter w 1 a; 0 completed w 1 a,; 1 enter w 1; 1 crash
            Barrier          | true  | 0 enter w 1; 0 completed w 1 ,b; 1 enter w 1 b; 1 crash
            Barrier          | false | 0 enter w 1; 0 completed w 1; 0 enter w 2; 0 completed w 2 ,b; 1 enter w 1 b; 1 completed w 1; 1 enter w 2 b; 1 crash
            Barrier          | false | 0 enter w 1 @1; 0 completed w 1 @9; 1 enter w 1 @5; 1 completed w 1 @9
            Barrier          | true  | skew 3; 0 enter w 1 @1; 0 completed w 1 @9; 1 enter w 1 @5; 1 completed w 1 @9
            Barrier          | false | skew 4; 0 enter w 1 @1; 0 completed w 1 @9; 1 enter w 1 @5; 1 completed w 1 @9
            Barrier          | false | skew 0; 0 enter w 1 @1; 0 completed w 1; 1 enter w 1 @5; 1 completed w 1 @9
            Barrier          | false | skew 0; 0 enter w 1; 0 completed w 1; 1 enter w 1; 1 completed w 1
            ExactData        | false | 0 enter w 1; 0 completed w 1 -; 1 enter w 1; 1 completed w 1 ,
            ExactData        | true  | 0 enter w 1 a; 0 completed w 1 a,; 1 enter w 1; 1 crash
            OneOutcome       | false | 0 enter w 1; 0 timeout w 1; 0 aborted w 1
            OneOutcome       | true  | 0 enter w 1; 0 completed w 1; 1 enter w 1; 1 completed w 1
            EveryCallReturns | false | 0 enter w 1; 0 crash
            EveryCallReturns | true  | 0 enter w 1; 0 aborted w 1; 1 crash
            Recovery         | false | 0 enter w 1; 0 timeout w 1; 0 aborted w 1; 1 enter w 1; 1 aborted w 1
            Recovery         | true  | 0 enter w 1; 0 timeout w 1; 0 aborted w 1; 0 enter w 2; 0 crash
            NoNeedlessAbort  | false | 0 enter w 1; 0 aborted w 1 - limit
            NoNeedlessAbort  | false | 0 enter w 1; 0 timeout w 1; 0 completed w 1; 1 enter w 1; 1 completed w 1
            NoNeedlessAbort  | true  | 0 enter w 1; 0 completed w 1; 1 enter w 1; 1 completed w 1
            NoNeedlessAbort  | true  | 0 enter w 1; 0 timeout w 1; 0 aborted w 1 1 deadline
            Blame            | false | 0 enter w 1; 0 aborted w 1 1 limit
            Blame            | true  | 0 enter w 1; 0 timeout w 1; 0 aborted w 1 1
            Independence     | false | 0 enter w 1; 0 timeout w 1; 0 aborted w 1
            Independence     | true  | 0 enter w 1; 0 timeout w 1; 0 aborted w 1; 0 enter v 1; 0 crash
            OnceInOrder      | false | 0 post 1 a; 1 crash
            OnceInOrder      | true  | 0 post 1 a; 1 received 0 a
            AllOrLost        | false | 1 broadcast a; 0 crash
            AllOrLost        | true  | 1 broadcast a; 0 delivered 1 a; 1 delivered 1 a
            OneOrder         | false | 1 broadcast a; 0 delivered 1 a; 1 delivered 1 a
            OneOrder         | false | 0 broadcast a; 0 broadcast b; 0 delivered 0 a; 0 delivered 0 b; 1 crash
            OneOrder         | true  | 0 broadcast a; 0 broadcast b; 0 delivered 0 a; 0 delivered 0 b; 1 delivered 0 a; 1 delivered 0 b
            """)
    void aGuaranteeIsCheckedOnlyIfTheHistoryCouldHaveBrokenIt(String guarantee, boolean checked, String shorthand) {
        assertVerdict(true, "valid", 0, shorthand);
        assertThat(Coverage.of(Histories.of(true, shorthand), false).unchecked().containsKey(guarantee))
                .isEqualTo(!checked);
    }

    /** The validator never goes back on a choice. This tries every order, to see that it loses nothing by that. */
    @Test
    void oneOrderIsAsGoodAsAll() {
        Random random = new Random(1);
        int valid = 0;
        for (int run = 0; run < 300; run++) {
            String shorthand = randomHistory(random);
            History history = Histories.of(true, shorthand);
            boolean found =
                    history.judge(specs).accepted().size() == history.events().size();
            assertThat(found).as(shorthand).isEqualTo(someOrderIsAccepted(history, List.of(), history.events()));
            valid += found ? 1 : 0;
        }
        assertThat(valid).isBetween(30, 270);
    }

    private static String randomHistory(Random random) {
        List<String> events = new ArrayList<>();
        for (int node = 0; node < 2; node++) {
            List<String> groups = random.nextBoolean() ? List.of("w", "v") : List.of("v", "w");
            for (String group : groups.subList(0, 1 + random.nextInt(2))) {
                String call = " " + group + " 1";
                events.add(node + " enter" + call);
                if (random.nextBoolean()) {
                    events.add(node + (random.nextBoolean() ? " timeout" : " cancel") + call);
                }
                List<String> outcomes =
                        List.of("completed@", "completed@", "aborted@", "aborted@ " + (1 - node), "unknown@");
                events.add(node + " " + outcomes.get(random.nextInt(5)).replace("@", call));
            }
            if (random.nextInt(4) == 0) {
                events.add(node + " crash");
            }
        }
        return String.join(";", events);
    }

    private static boolean someOrderIsAccepted(History history, List<HistoryEvent> start, List<HistoryEvent> rest) {
        if (new History(history.header(), history.firstRounds(), start)
                .judgeInOrder(specs)
                .violation()
                .isPresent()) {
            return false;
        }
        Set<Integer> nodes = new HashSet<>();
        for (HistoryEvent next : rest) {
            List<HistoryEvent> longer = new ArrayList<>(start);
            longer.add(next);
            List<HistoryEvent> shorter = new ArrayList<>(rest);
            shorter.remove(next);
            if (nodes.add(next.node()) && someOrderIsAccepted(history, longer, shorter)) {
                return true;
            }
        }
        return rest.isEmpty();
    }
}
