---------------------------- MODULE AdmissionTie ----------------------------
(* TLC checks here that Admission stays within the world of AdmissionProof:  *)
(* each state satisfies the invariant, and each step is one that the proof   *)
(* covers.                                                                   *)
EXTENDS Admission

Proof == INSTANCE AdmissionInvariant

World == [node |-> node, admitted |-> [p \in Process |-> {q \in Process : <<p, q>> \in admitted}]]

Proved == \A g \in {World} : Proof!Inv(g)

\* Where to look for the input of a step that p took.
Inputs(p) ==
    {[kind |-> "adopt", lost |-> node[p].lost \cup {n}] : n \in Losable}
    \cup UNION {[kind : {"intro"}, from : {Peer(p, q)}, isAnswer : BOOLEAN,
                 identity : [life : {q}, tree : {NoLife, Says(q, p).tree}]] : q \in Process}

Covered ==
    /\ World = Proof!Start
    /\ [][\A g \in {World}, next \in {World'} :
            \E p \in {q \in Process : next.node[q] # g.node[q] \/ next.admitted[q] # g.admitted[q]} :
                \E input \in Inputs(p) : Proof!Allowed(g, p, input) /\ next = Proof!After(g, p, input)]_vars
=============================================================================
