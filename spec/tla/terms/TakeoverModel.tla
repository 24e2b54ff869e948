--------------------------- MODULE TakeoverModel ----------------------------
(* Takeover made finite, to show that its rare cases can be reached. The     *)
(* last reign lacks the last member.                                         *)
EXTENDS Integers

CONSTANTS Size, Rounds, Reigns

VARIABLE g

Member == 0 .. Size - 1
In == [t \in 0 .. Reigns - 1 |-> IF t = Reigns - 1 THEN Member \ {Size - 1} ELSE Member]
Brings == [m \in Member |-> [r \in 1 .. Rounds |-> 10 * r + m]]

Rules == INSTANCE Takeover

Decisions ==
    {[reign |-> t, round |-> r, isCompleted |-> done, data |-> IF done THEN Rules!Contributions(r) ELSE {}]
        : t \in DOMAIN In, r \in 1 .. Rounds, done \in BOOLEAN}

Next ==
    \/ \E m \in Member, t \in DOMAIN In : Rules!MayMove(g, m, t) /\ g' = Rules!Move(g, m, t)
    \/ \E m \in Member, r \in 1 .. Rounds : Rules!MayEnter(g, m, r) /\ g' = Rules!Enter(g, m, r)
    \/ \E d \in Decisions : Rules!MayDecide(g, d) /\ g' = Rules!Decide(g, d)
    \/ \E m \in Member, d \in g.made : Rules!MayTell(g, m, d) /\ g' = Rules!Tell(g, m, d)

Spec == g = Rules!Start /\ [][Next]_g

Barrier == Rules!Barrier(g)
ExactData == Rules!ExactData(g)
OneOutcome == Rules!OneOutcome(g)

(* Witnesses, meant to be violated. *)
NeverRepeats == \A o \in g.told : o.reign = o.decision.reign
NeverDisagreesUnheard == \A d, other \in g.made : d.round = other.round => d.isCompleted = other.isCompleted
=============================================================================
