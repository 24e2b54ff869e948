--------------------------- MODULE MembershipProof --------------------------
(* OneHistory holds for every tree, and after any number of suspicions,      *)
(* losses and growths.                                                       *)
EXTENDS MembershipInvariant, TreeLemmas

Setting == IsTree /\ Founders \in 1 .. Size

IsTyped(g) == g \in World
Holds(g) == Defined(g) /\ IsTyped(g) /\ Inv(g)

THEOREM Initially == Setting => Holds(Start)

THEOREM Step ==
    Setting => \A g \in World, n \in Node, input \in InputType :
        Inv(g) /\ Allowed(g, n, input) =>
            Holds(After(g, n, input)) /\ NeverGoesBack(g, n, input) /\ AdoptsOnlyDeclared(g, n, input)

THEOREM InvIsDefined == Setting => \A g \in World : Defined(Inv(g))
=============================================================================
