------------------------------- MODULE Proofs -------------------------------
(* The words in which proofs are written; docs/proofs.md has the manual.     *)
(* Most mean no more than their last argument, and tell the prover how to    *)
(* get there.                                                                *)
EXTENDS Integers

(* The claim, proved with the help of facts. Under /\ and \A, each fact must *)
(* be one of the two below, or an instance of an earlier theorem of the      *)
(* form  Setting => \A x \in S, ... : Lemma(x, ...).                         *)
Using(facts, claim) == claim

\* A call of a RECURSIVE operator equals the operator's body.
Unfolding(call) == call = call

\* The prover sees this for itself only where a and b are numbers, or are written alike.
Congruence(F(_), a, b) == a = b => F(a) = F(b)

\* Proved for each n from the claim for all smaller numbers.
ByInduction(Claim(_)) == \A n \in Nat : Claim(n)

\* The example narrows the search for a case in which the claim's hypotheses hold. The proof does not use it.
ForExample(example, claim) == claim

(* The value can be computed: no function is applied outside its domain, no  *)
(* field is missing, each CASE has exactly one arm and each CHOOSE a choice. *)
Defined(value) == value = value

(* A loop is a RECURSIVE operator that passes a state to itself as its first *)
(* argument. These two stop short of it, so that each pass is a step of its  *)
(* own: where the result would be a call of a loop, it is that call's state. *)
(* They are the only operators that mean something else to TLC.              *)
BeforeLoop(expression) == expression
OnePass(call) == call
=============================================================================
