package io.espalier.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;

/** PIT has one threshold for all that it mutates, and a good score in one module must not hide a bad one in another. */
class MutationScoreTest {
    @ParameterizedTest
    @CsvSource({"io.espalier.core., 90", "io.espalier.node., 80", "io.espalier.placement., 80"})
    void enoughMutantsAreKilled(String prefix, double percent) throws Exception {
        Document report = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(new File("target/pit-reports/mutations.xml"));
        String mutants = "/mutations/mutation[starts-with(mutatedClass, '" + prefix + "')]";
        int all = count(report, mutants);
        int killed = count(report, mutants + "[@detected='true']");
        System.out.printf("%s* %d of %d mutants killed%n", prefix, killed, all);
        assertThat(all).isPositive();
        assertThat(100.0 * killed / all).isGreaterThanOrEqualTo(percent);
    }

    private static int count(Document report, String path) throws Exception {
        return Integer.parseInt(XPathFactory.newInstance().newXPath().evaluate("count(" + path + ")", report));
    }
}
