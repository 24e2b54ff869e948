--------------------------- MODULE AdmissionProof ---------------------------
(* OneLife holds for any number of families, of ids in each, and of lives of *)
(* each id.                                                                  *)
EXTENDS AdmissionInvariant, Proofs

Setting == Address \in Partial(Int, [family : Nat, node : Nat]) /\ NoLife \notin Process

IsTyped(g) == g \in World
Holds(g) == Defined(g) /\ IsTyped(g) /\ Inv(g)

THEOREM Initially == Setting => Holds(Start)

THEOREM Step ==
    Setting => \A g \in World, p \in Process, input \in InputType :
        Inv(g) /\ Allowed(g, p, input) => Holds(After(g, p, input))

THEOREM InvIsDefined == Setting => \A g \in World : Defined(Inv(g))

THEOREM Guarantee == Setting => \A g \in World : Inv(g) => OneLife(g) /\ Defined(OneLife(g))
=============================================================================
