-------------------------- MODULE MembershipAssumed -------------------------
(* MembershipService does nothing that the other protocols' models leave out. *)
(* A running node's other machines are told whenever its lost nodes change.   *)
EXTENDS MembershipService

INSTANCE Losses

Known(n) == ViewAt(epoch[n]).lost
Views == {history[e].lost : e \in DOMAIN history}

TellsAsAssumed ==
    [][\A n \in Node :
          /\ n \in ended => n \in ended' /\ epoch'[n] = epoch[n]
          /\ (n \notin ended' /\ Known(n)' # Known(n)) => MayBeTold(n, Known(n), Known(n)', Views)]_vars

\* A witness, meant to be violated: a running node is more than one loss behind.
NeverFarBehind ==
    \A n \in Node \ (ended \cup Latest.lost) : \A lost \in Views : Known(n) # {} \/ lost \in {{}, Latest.lost}
=============================================================================
