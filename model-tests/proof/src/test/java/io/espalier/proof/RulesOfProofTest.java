package io.espalier.proof;

import static io.espalier.proof.ProtocolProof.SPEC;
import static io.espalier.proof.ProtocolProof.answersOtherThan;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.espalier.proof.Z3.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the prover accepts, and above all what it must not. */
class RulesOfProofTest {
    private static final String SUM = """
            RECURSIVE Sum(_)
            Sum(n) == IF n <= 0 THEN 0 ELSE n + Sum(n - 1)
            TypeOfSum == Int
            """;

    private static Proof proof(String text) {
        Map<String, String> files = new HashMap<>(SPEC);
        files.put("Other.tla", "---- MODULE Other ----\nEXTENDS Integers\nCONSTANT C\nNext == C + 1\n====");
        files.put("M.tla", "---- MODULE M ----\nEXTENDS Proofs, Steps, Sequences, FiniteSets\n" + text + "\n====");
        return Proof.of("M", files);
    }

    private static List<String> unproved(String text) {
        return answersOtherThan(Result.UNSAT, proof(text).obligations());
    }

    @Test
    void aFailureNamesTheStepAndTheConjunct() {
        assertThat(unproved("""
                        Input == [kind : {"up"}] \\cup [kind : {"down"}, by : Nat]
                        After(x, input) == IF input.kind = "up" THEN x + 2 ELSE x - 2 * input.by
                        IsEven(x) == x % 2 = 0
                        IsNatural(x) == x >= 0
                        Inv(x) == IsEven(x) /\\ IsNatural(x)
                        THEOREM Step == \\A x \\in Int, input \\in Input : Inv(x) => Inv(After(x, input))""")).containsExactly("Step/down/Inv/IsNatural: SAT");
    }

    /** Each would be proved if an unknown could not take some value of its type, or a shortcut went too far. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "\\A a, b \\in Int : a = b",
                "\\A s \\in STRING : s \\in {\"a\", \"b\"}",
                "\\A f \\in [1 .. 2 -> {\"a\", \"b\"} \\cup {\"c\", \"d\"}] : <<f[1], f[2]>> # <<\"b\", \"c\">>",
                "\\A f \\in [{1} -> [a : {1, 2}] \\cup [a : {3, 4}, b : Int]] : f[1].a # 3",
                "\\A f \\in Partial(Int, Partial(Int, Int)) : \\A a, b \\in DOMAIN f : DOMAIN f[a] = DOMAIN f[b]",
                "\\A sets \\in SUBSET SUBSET Int : \\A a, b \\in sets : a = b",
                "\\A b \\in BOOLEAN : (IF b THEN [x |-> 1] ELSE [x |-> 1, y |-> 2]) = [x |-> 1, y |-> 2]",
                "\\A f \\in [Int -> Int], a, b, c \\in Int : [f EXCEPT ![a] = f[b]][c] = f[c]",
                "\\A f \\in [Int -> SUBSET Int], a, b, c \\in Int : [f EXCEPT ![a] = f[b]][c] = f[c]",
                "\\A s \\in SUBSET Int : ~ \\E x \\in s : \\E y \\in s : x # y",
                "\\A s \\in Seq(BOOLEAN) : s # <<TRUE, FALSE>>",
                "\\A a, b \\in SUBSET [x : Int] : Cardinality(a) = Cardinality(b)",
                "\\A a \\in SUBSET Int : a # {} => (CHOOSE x \\in a : TRUE) = Least(a)",
                "\\A a \\in SUBSET Int : (CHOOSE x \\in a : TRUE) \\in a",
                "\\A a \\in SUBSET Int : (CHOOSE x \\in {{n} : n \\in a} : TRUE) \\subseteq a",
                "\\A n \\in Int : Defined(CASE n > 0 -> 1 [] n < 0 -> 2)",
                "\\A n \\in Int : Defined(CASE n >= 0 -> 1 [] n <= 0 -> 2)",
                "\\A f \\in Partial(Int, Int) : Defined([f EXCEPT ![1] = 0])",
                "ByInduction(LAMBDA n : n > 0)",
                "ByInduction(LAMBDA n : n < 1000)",
                "\\A n \\in Int : ForExample(n = 1, n = 1)",
                "(\\A n \\in Int : n > 0 => TRUE) /\\ \\A n \\in Int : n > 0"
            })
    void aFalseClaimIsNotProved(String claim) {
        assertThat(unproved("THEOREM T == " + claim)).singleElement().asString().endsWith(": SAT");
    }

    @Test
    void aLemmaHoldsOnlyInItsSettingAndItsRange() {
        assertThat(unproved("""
                        CONSTANT C
                        Above(n) == n + C >= 0
                        THEOREM Lemma == C \\in Nat => \\A n \\in Nat : Above(n)
                        THEOREM OtherSetting == C \\in Int => Using(Above(0), C >= 0)
                        THEOREM OtherRange == C \\in Nat => Using(Above(-1), C >= 1)""")).containsExactly("OtherSetting/line6: SAT", "OtherRange/line7: SAT");
    }

    @Test
    void noFactSaysWhatAFunctionGivesOutsideItsDomain() {
        assertThat(unproved("""
                        HasValue(x) == Defined(x)
                        THEOREM Lemma == \\A x \\in Int : HasValue(x)
                        THEOREM ByLemma == \\A f \\in Partial(Int, Int) : Using(HasValue(f[7]), 7 \\in DOMAIN f)
                        With(n) == [x \\in {1} |-> IF x = 1 THEN 0 ELSE n]
                        THEOREM ByEquality == \\A n \\in Int : Using(Congruence(LAMBDA f : f[2], With(0), With(n)), n = 0)
                        """)).containsExactly("ByLemma/line5: SAT", "ByEquality/line7: SAT");
    }

    @Test
    void aRecursiveOperatorIsKnownByItsLemmas() {
        assertThat(unproved(SUM + """
                        Grows == ByInduction(LAMBDA n : Using(Unfolding(Sum(n)), Sum(n) >= n))
                        AboutSum(n) == Using(Grows, Sum(n) >= n)
                        THEOREM TooEarly == Sum(7) >= 7
                        THEOREM Induction == Grows
                        THEOREM Everywhere == \\A n \\in Nat : AboutSum(n)
                        THEOREM Later == \\A s \\in SUBSET Nat : {Sum(n + 1) : n \\in s} \\subseteq Nat \\ {0}
                        THEOREM OutOfRange == Sum(-1) >= -1""")).containsExactly("TooEarly/line8: SAT", "OutOfRange/line12: SAT");
    }

    @Test
    void aPassEndsOnlyAtATailCall() {
        assertThat(unproved(SUM + """
                        RECURSIVE Down(_)
                        Down(n) == IF n <= 0 THEN n ELSE Down(n - 1)
                        THEOREM Tail1 == OnePass(Down(5)) = 4 /\\ BeforeLoop(IF TRUE THEN Down(5) ELSE 0) = 5
                        THEOREM At == [<<1>> EXCEPT ![1] = BeforeLoop(@) + 1] = <<2>>
                        THEOREM Inner == OnePass(Sum(5)) = 5 + Sum(4)""")).isEmpty();
    }

    @Test
    void eachInstanceHasItsOwnSubstitutions() {
        assertThat(unproved("""
                        At(c) == INSTANCE Other WITH C <- c
                        THEOREM T == \\A n \\in Int : At(At(n)!Next)!Next = n + 2""")).isEmpty();
    }

    @Test
    void aSetIsCountedIfItIsARange() {
        assertThat(unproved("THEOREM T == \\A n \\in Nat : Cardinality({x \\in 0 .. n : x # 0}) = n"))
                .isEmpty();
    }

    @Test
    void contradictoryHypothesesAreFound() {
        Proof proof = proof("THEOREM T == \\A n \\in Nat : n < 0 => FALSE");
        assertThat(answersOtherThan(Result.SAT, proof.hypotheses())).containsExactly("T/line3: UNSAT");
    }

    @Test
    void aScriptDependsOnNothingButItsTheorem() {
        String theorem = "THEOREM T == \\A s \\in SUBSET Int : \\E x \\in s \\cup {1} : x >= Least(s \\cup {1})";
        assertThat(proof(theorem).obligations()).isEqualTo(proof(theorem).obligations());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "THEOREM T == 2 ^ 3 = 8; line 3, col 14 to line 3, col 18 of module M: cannot translate ^",
                "THEOREM T == Head(<<1>>) = 1; cannot translate Head",
                "THEOREM T == \\A x : x = x; cannot translate $UnboundedForall",
                "THEOREM T == \\E s \\in SUBSET Int : s = {}; all subsets",
                "THEOREM T == \\A a, b \\in Int : a * b = b * a; positive literal",
                "THEOREM T == 1 # \"one\"; expected a NUMBER, found a STRING",
                "THEOREM T == [a |-> 1].b = 1; no field b among [a]",
                "THEOREM T == Len([x \\in {2} |-> 1]) = 1; expected a sequence",
                "THEOREM T == Fitting(<<1>>, 1, 1, 1) = 1; TypeOfFitting must give the type",
                "CONSTANT C THEOREM T == C = C; C has no type",
                "THEOREM T == Using(FALSE, FALSE); no earlier theorem proves this fact",
                "Wish == 1 = 2 THEOREM T == Using(Wish, Wish) THEOREM U == Wish; no earlier theorem proves this fact",
                "L(a) == a = 0 THEOREM T == \\A n \\in Int : L(0) THEOREM U == Using(L(1), FALSE); no earlier theorem",
                "THEOREM T == BeforeLoop(Fitting(1, 1, 1, 1)) = 1; stops short of Steps!Fitting",
                "THEOREM T == \\A f \\in [[a : {1}] \\cup [a : {1}, b : {2}] -> Int] : TRUE; records of one kind",
                "THEOREM TRUE; a theorem needs a name",
                "A == TRUE; M has no theorem",
                "THEOREM T == Missing; Unknown operator: `Missing'",
                "THEOREM T == (; Parse Error"
            })
    void whatCannotBeTranslatedIsAnError(String text, String message) {
        assertThatThrownBy(() -> proof(text)).isInstanceOf(Unsupported.class).hasMessageContaining(message);
    }
}
