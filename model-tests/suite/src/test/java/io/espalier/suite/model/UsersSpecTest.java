package io.espalier.suite.model;

import static io.espalier.suite.support.Checkout.espalier;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.kit.api.ModelCheck;
import io.espalier.suite.support.Checkout;
import io.espalier.suite.support.Checkout.Ran;
import io.espalier.suite.support.OnlyInCi;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code check} and {@code ModelCheck} on specs that are not Espalier's. */
class UsersSpecTest {
    /** The translation is that of an algorithm which added 1. */
    private static final String EDITED = """
            EXTENDS Integers
            (* --algorithm Adder { variable x = 0; { Add: x := x + 2 } } *)
            \\* BEGIN TRANSLATION
            VARIABLES x, pc
            Spec == x = 0 /\\ pc = "Add" /\\ [][pc' = "Done" /\\ x' = 1]_<<x, pc>>
            \\* END TRANSLATION
            Small == x < 2
            """;

    private static final String SMALL = "SPECIFICATION Spec INVARIANT Small";

    @TempDir
    Path folder;

    private Path module(String name, String body) throws IOException {
        return Files.writeString(folder.resolve(name + ".tla"), "---- MODULE " + name + " ----\n" + body + "\n====\n");
    }

    private ModelCheck check(String body, String config) throws IOException {
        return ModelCheck.of(module("Mine", body), Files.writeString(folder.resolve("Mine.cfg"), config));
    }

    @Test
    void anAlgorithmIsCheckedAsItStandsAndItsFilesAreLeftAlone() throws IOException {
        Path spec = module("Mine", EDITED);
        Path config = Files.writeString(folder.resolve("Mine.cfg"), SMALL);
        String text = Files.readString(spec);

        Ran ran = espalier("check", spec.toString(), "--json");
        assertThat(ran.status()).as("%s", ran).isEqualTo(1);
        assertThat(ran.err()).contains("the translation in Mine.tla is missing or out of date");
        assertThat(ran.json().at("/models/0/counterexample/1/action").asText()).isEqualTo("Add");
        assertThat(ran.json().at("/models/0/counterexample/1/state/x").asText()).isEqualTo("2");
        assertThat(Checkout.filesUnder(folder)).containsExactlyInAnyOrder(spec, config);
        assertThat(spec).hasContent(text);
        assertThat(config).hasContent(SMALL);
    }

    @OnlyInCi
    @Test
    void anAlgorithmIsTranslatedHoweverTheSpecComesToUseIt() throws IOException {
        module("Adder", EDITED);
        module("Middle", "VARIABLES x, pc\nINSTANCE Adder");
        module("Draft", "(* --algorithm Draft { { x := } } *)");
        ModelCheck check = check("\\* EXTENDS Draft\rEXTENDS Naturals, (* not (* yet *) Draft, *) Middle", SMALL);
        assertThatThrownBy(check::assertHolds)
                .hasMessageContainingAll("x = 2  (by line 3 of Middle)", "Violated Small");
    }

    @OnlyInCi
    @Test
    void anAlgorithmThatWasNeverTranslatedNeedsNoMoreInItsConfiguration() throws IOException {
        String body = """
                EXTENDS Integers
                (* --fair algorithm Setter
                variable x;
                begin Set: x := 1;
                end algorithm; *)
                """;
        assertThat(check(body, "SPECIFICATION Spec PROPERTY Termination").assertHolds())
                .isEqualTo(2);
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource({"x + 2, '', line 3", "Adder {, Adder varible {, line 3", "END TRANSLATION, '', END TRANSLATION"})
    void anAlgorithmWithAnErrorIsRefusedThoughItsOldTranslationHolds(String right, String wrong, String said)
            throws IOException {
        assertThatIllegalArgumentException()
                .isThrownBy(check(Checkout.edit(EDITED, right, wrong), SMALL)::assertHolds)
                .withMessageContainingAll("cannot translate the PlusCal in Mine.tla", said);
    }

    @OnlyInCi
    @Test
    void wordsInCommentsAndNamesOfTheUsersOwnAreNoFeatures() throws IOException {
        String body = """
                (* This was once an --algorithm in PlusCal, which used Json. *)
                VARIABLE x
                Spec == x = 0 /\\ [][x' = x]_x
                ALIAS == x = 0
                """;
        assertThat(check(body, "SPECIFICATION Spec INVARIANT ALIAS \\* POSTCONDITION Done")
                        .assertHolds())
                .isEqualTo(1);
    }

    @OnlyInCi
    @Test
    void aCounterexampleNamesEachActionAndTheOneThatClosesItsLoop() throws IOException {
        String body = """
                VARIABLE x
                Start == x = 0 /\\ x' = 1
                Rise(to) == x = 1 /\\ x' = to
                Fall == x = 2 /\\ x' = 1
                Next == Start \\/ Fall \\/ \\E to \\in {2} : Rise(to)
                Spec == x = 0 /\\ [][Next]_x /\\ WF_x(Next)
                Ends == <>(x = 3)
                """;
        assertThatThrownBy(check(body, "SPECIFICATION Spec PROPERTY Ends")::assertHolds)
                .hasMessageContainingAll("x = 1  (by Start)", "x = 2  (by Rise)", "with Fall leading back");
    }

    @OnlyInCi
    @Test
    void anActionThatAUserAddsToEspaliersSpecIsNamedAmongItsSteps() throws IOException {
        String body = """
                EXTENDS FenceModel
                Forget == calls[0] # <<>> /\\ calls' = [calls EXCEPT ![0] = <<>>]
                          /\\ UNCHANGED <<layout, node, net, views, crashed, outbox, drops>>
                Mine == ModelInit /\\ [][Bounded \\/ Forget]_modelVars
                Remembers == Len(calls[0]) = Call(0).round
                """;
        String config = Files.readString(Checkout.ROOT.resolve("spec/tla/fence/FenceSafety.cfg"))
                .replace("SPECIFICATION Safety", "SPECIFICATION Mine")
                .replaceAll("INVARIANTS.*\nPROPERTIES.*", "INVARIANTS Remembers");
        assertThatThrownBy(check(body, config)::assertHolds).hasMessageContainingAll("enters", "(by Forget)");
    }

    @Test
    void aKeywordThatTheBundledTlcLacksIsRefusedWithTheWayOut() throws IOException {
        assertRefused("Integers", "x", "INVARIANT Small ALIAS Shown", "lacks the keyword ALIAS");
    }

    @OnlyInCi
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Integers         | x                   | ALIAS Shown                   | lacks the keyword ALIAS
            Integers         | x                   | CONSTANT POSTCONDITION Small  | lacks the keyword POSTCONDITION
            Integers, Json   | x                   |                               | lacks the module Json
            Integers, Graphs | x                   |                               | CommunityModules-deps.jar
            Integers, TLC    | TLCGet("stats")     |                               | lacks TLCGet("stats")
            Integers, TLC    | TLCSet("s:mine", 1) |                               | lacks TLCSet("s:mine", ...)
            Integers         | x ∧ x               |                               | lacks Unicode symbols
            """)
    void soIsWhateverElseItLacks(String modules, String value, String config, String said) throws IOException {
        assertRefused(modules, value, config == null ? "" : config, said);
    }

    private void assertRefused(String modules, String value, String config, String said) throws IOException {
        String body = "EXTENDS %s\nVARIABLE x\nSpec == x = 0 /\\ [][x' = (%s)]_x\nSmall == x < 2\nShown == [x |-> x]";
        assertThatIllegalArgumentException()
                .isThrownBy(check(body.formatted(modules, value), "SPECIFICATION Spec " + config)::assertHolds)
                .withMessageContainingAll("TLC 2.18", said, "--tla2tools JAR", "ModelCheck.tla2tools");
    }

    @OnlyInCi
    @Test
    void aJarThatIsGivenTakesThePlaceOfTheBundledOne() throws IOException {
        ModelCheck check = check(EDITED, SMALL).tla2tools(Files.writeString(folder.resolve("other.jar"), "no jar"));
        assertThatIllegalArgumentException().isThrownBy(check::assertHolds).withMessageContaining("pcal.trans");
    }
}
