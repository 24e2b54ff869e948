------------------------------ MODULE FenceTie ------------------------------
(* FenceProof reasons about a world of its own. Here TLC checks that         *)
(* FenceModel stays within that world: each of its states satisfies the      *)
(* invariant, and each of its steps is one that the proof covers.            *)
EXTENDS FenceModel

VARIABLES done,   \* as in FenceInvariant
          taken   \* the node and the input of the last step, if it had any

Brings == [m \in Member |-> [r \in 1 .. Rounds |-> CHOOSE payload \in Offer(m, r) : TRUE]]
Proof == INSTANCE FenceInvariant

Outcomes ==
    {[round |-> tell.round, outcome |-> tell.outcome] : tell \in outbox}
    \cup UNION {{[round |-> r, outcome |-> calls[m][r].outcome] : r \in DOMAIN calls[m]} : m \in Member}

World ==
    [node    |-> node,
     net     |-> net,
     done    |-> done,
     results |-> {[round |-> o.round, data |-> o.outcome.data] : o \in {x \in Outcomes : x.outcome.kind = "completed"}},
     aborts  |-> {o.round : o \in {x \in Outcomes : x.outcome.kind = "aborted"}}]

\* A register carries the input out of the step. Covered does not take its word: it only saves a search.
Observed(n, input, effects) == TLCSet(1, {[n |-> n, input |-> input]})

TieSpec ==
    /\ ModelInit /\ done = {} /\ taken = {}
    /\ [][/\ TLCSet(1, {}) /\ Bounded /\ taken' = TLCGet(1)
          /\ done' = (done \cup {node'[Root].news.completed}) \ {0}]_<<modelVars, done, taken>>

Proved == \A g \in {World} : Proof!Inv(g) /\ Proof!AreCallsOf(g, calls)

Covered ==
    /\ World = Proof!Start
    /\ [][\A g \in {World}, next \in {World'} :
            \* Messages that are dropped stay in the proof's net, where they need never arrive.
            \/ [next EXCEPT !.net = @ \cup g.net] = g
            \/ \E step \in taken' :
                  /\ step.input \in InputType /\ Proof!Allowed(g, step.n, step.input)
                  /\ next = Proof!After(g, step.n, Reaction(step.n, step.input))]_vars
=============================================================================
