package io.espalier.suite.sim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulateCommandTest {
    private static Ran simulate(String options) {
        return Checkout.espalier(("simulate --json " + options).split(" +", -1));
    }

    @ParameterizedTest
    @CsvSource({"radix:64, 0, 4", "radix:1, 0, 1998", "flat, 8, 2", "binomial, 8, 18"})
    void aFenceTakesTwoMessagesPerEdge(String shape, String bytes, int hops) throws IOException {
        JsonNode json =
                simulate("--nodes 1000 --shape " + shape + " --bytes " + bytes).json();
        assertThat(json.get("outcome").asText()).isEqualTo("completed");
        assertThat(json.get("messages").asInt()).isEqualTo(2 * 999);
        assertThat(json.get("hops").asInt()).isEqualTo(hops);
    }

    /**
     * One empty message takes 1,020 us. In a flat tree the root handles 10 messages in turn, each way. A payload of 92
     * bytes takes 100 in a frame: 1 and then 2 of them go up the chain, and 3 come down twice.
     */
    @ParameterizedTest
    @CsvSource({
        "flat,     1,  0,     0",
        "flat,     2,  0,  2040",
        "radix:1, 11,  0, 20400",
        "flat,    11,  0,  2220",
        "radix:1,  3, 92,  4980",
        "flat,    11, 92, 14220"
    })
    void itsTimeIsThatOfItsLinksAndOfItsBusiestNode(String shape, int nodes, int bytes, long micros)
            throws IOException {
        String fence = "--shape " + shape + " --nodes " + nodes + " --bytes " + bytes;
        JsonNode json =
                simulate(fence + " --latency 1000 --overhead 10 --bandwidth 1").json();
        assertThat(json.get("simulated_us").asLong()).isEqualTo(micros);
    }

    @ParameterizedTest
    @ValueSource(strings = {"latency=-1", "overhead=NaN", "bandwidth=0", "bandwidth=Infinity"})
    void anImpossibleCostIsRefusedByName(String option) {
        Ran ran = simulate("--nodes 2 --" + option);
        assertThat(ran.status()).isEqualTo(2);
        assertThat(ran.err()).contains("the " + option.substring(0, option.indexOf('=')));
    }
}
