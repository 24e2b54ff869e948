---------------------------- MODULE FoundingNode ----------------------------
(* The rule by which a process that asks to join founds the tree instead.    *)
(* It must be the first seed, and every seed's latest word must be that it   *)
(* is in no tree. So a seed that restarts behind a partition founds nothing. *)
(* Java has the same rule in class Founding.                                 *)
EXTENDS Steps, FiniteSets

NewNode(seeds) == [seeds |-> seeds, unattached |-> {}, effects |-> {}]

\* Seeds are named by their place in the list. "unsure" is any other answer, or none.
Handle(before, input) ==
    LET counts == input.kind = "unattached" /\ (input.seed > 0 \/ input.isSelf)
        s == [before EXCEPT !.unattached = IF counts THEN @ \cup {input.seed} ELSE @ \ {input.seed}]
    IN IF Cardinality(s.unattached) = s.seeds THEN Emit(s, {[kind |-> "found"]}) ELSE s

React(s, input) == Finish(Handle(s, input))
=============================================================================
