---------------------------- MODULE ViewService -----------------------------
(* What regroup promises its callers, with no root and no message.           *)
EXTENDS Integers, FiniteSets, Sequences

CONSTANTS Node, Fewest, Most

VARIABLES views,  \* views[k]: the members of view k. Their ranks follow their ids.
          got,    \* got[n]: the records [number, members] that n's calls have given
          lost

\* M3. All who get a view get the same members, within the bounds, and are among them.
OneView ==
    \A n \in Node : \A view \in got[n] :
        /\ view.number \in DOMAIN views /\ views[view.number] = view.members
        /\ n \in view.members /\ Cardinality(view.members) \in Fewest .. Most

\* No survivor loses its place to a spare, so the state that it has is not lost.
KeepsSurvivors == \A k \in 2 .. Len(views) : views[k - 1] \ lost \subseteq views[k]
=============================================================================
