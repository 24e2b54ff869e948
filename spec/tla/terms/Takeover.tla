------------------------------ MODULE Takeover ------------------------------
(* One group's fence across changes of root. A reign is the terms of one     *)
(* root, within which it decides each round once, as FenceProof shows. No    *)
(* decision is replicated, and an old root may go on deciding.               *)
(*                                                                           *)
(*  - A member that has come into a reign takes nothing from an earlier one. *)
(*  - A root does nothing until all its members have come, and then repeats  *)
(*    whatever one of them was told. That is ResumesLevel in Handover.       *)
(*  - A member that the reign lacks may have been told anything. So a round  *)
(*    that all the others had entered is not aborted, and stays unknown.     *)
(*                                                                           *)
(* The rules are functions of a world g, so that TLC and the prover read the *)
(* same text.                                                                *)
EXTENDS Integers

CONSTANTS Member,
          In,      \* In[t]: the members that reign t has at its first handover
          Brings   \* Brings[m][r]: what member m brings to round r

Decision == [reign : Int, round : Int, isCompleted : BOOLEAN, data : SUBSET [member : Int, payload : Int]]

World ==
    [reign   : [Member -> Int],
     entered : SUBSET [member : Int, round : Int, reign : Int],
     made    : SUBSET Decision,                     \* by a root itself, and not repeated
     told    : SUBSET [member : Int, reign : Int, decision : Decision]]

Start == [reign |-> [m \in Member |-> 0], entered |-> {}, made |-> {}, told |-> {}]

Contributions(r) == {[member |-> m, payload |-> Brings[m][r]] : m \in Member}
EnteredBefore(g, m, r, t) == \E e \in g.entered : e.member = m /\ e.round = r /\ e.reign < t
IsWhole(t) == \A m \in Member : m \in In[t]
HasBegun(g, t) == \A m \in In[t] : g.reign[m] >= t

\* What the members of reign t bring into it.
Inherited(g, t) == {o \in g.told : o.member \in In[t] /\ o.reign < t}

Move(g, m, t) == [g EXCEPT !.reign[m] = t]
MayMove(g, m, t) == t > g.reign[m]

Enter(g, m, r) == [g EXCEPT !.entered = @ \cup {[member |-> m, round |-> r, reign |-> g.reign[m]]}]
MayEnter(g, m, r) == ~\E e \in g.entered : e.member = m /\ e.round = r

IsDoubted(g, t, r) == ~IsWhole(t) /\ \A m \in In[t] : EnteredBefore(g, m, r, t)

Decide(g, d) == [g EXCEPT !.made = @ \cup {d}]

MayDecide(g, d) ==
    /\ HasBegun(g, d.reign)
    /\ ~\E o \in Inherited(g, d.reign) : o.decision.round = d.round
    /\ ~\E other \in g.made : other.reign = d.reign /\ other.round = d.round
    /\ IF d.isCompleted
       THEN /\ IsWhole(d.reign) /\ \A m \in Member : EnteredBefore(g, m, d.round, d.reign + 1)
            /\ d.data = Contributions(d.round)
       ELSE ~IsDoubted(g, d.reign, d.round)

Tell(g, m, d) == [g EXCEPT !.told = @ \cup {[member |-> m, reign |-> g.reign[m], decision |-> d]}]

MayTell(g, m, d) ==
    /\ m \in In[g.reign[m]]
    /\ (d \in g.made /\ d.reign = g.reign[m]) \/ \E o \in Inherited(g, g.reign[m]) : o.decision = d

(*------------------------ F1 to F3, across all reigns ----------------------*)

Barrier(g) ==
    \A o \in g.told : o.decision.isCompleted =>
        \A m \in Member : \E e \in g.entered : e.member = m /\ e.round = o.decision.round

ExactData(g) == \A o \in g.told : o.decision.isCompleted => o.decision.data = Contributions(o.decision.round)

OneOutcome(g) ==
    \A o, p \in g.told : o.decision.round = p.decision.round => o.decision.isCompleted = p.decision.isCompleted

(*------------------------------- Why they hold -----------------------------*)

PastIsPast(g) ==
    /\ \A e \in g.entered : e.member \in Member /\ e.reign <= g.reign[e.member]
    /\ \A o \in g.told : o.member \in Member /\ o.reign <= g.reign[o.member]

\* All of a reign's members had left the earlier ones, and will never be told of the round there.
DecisionsAreFirst(g) ==
    \A d \in g.made : HasBegun(g, d.reign) /\ ~\E o \in Inherited(g, d.reign) : o.decision.round = d.round

CompletionsAreEarned(g) ==
    \A d \in g.made : d.isCompleted =>
        IsWhole(d.reign) /\ d.data = Contributions(d.round) /\ \A m \in Member : EnteredBefore(g, m, d.round, d.reign + 1)

AbortsAreBeyondDoubt(g) == \A d \in g.made : ~d.isCompleted => ~IsDoubted(g, d.reign, d.round)

ReignsDecideOnce(g) == \A d, other \in g.made : d.reign = other.reign /\ d.round = other.round => d = other

\* Whatever is repeated was first told in its own reign, and so stops every later whole reign from deciding anew.
ToldAtItsSource(g) ==
    \A o \in g.told :
        /\ o.decision \in g.made
        /\ \E source \in g.told : source.decision.round = o.decision.round /\ source.reign = o.decision.reign

Inv(g) ==
    /\ PastIsPast(g) /\ DecisionsAreFirst(g) /\ CompletionsAreEarned(g) /\ AbortsAreBeyondDoubt(g)
    /\ ReignsDecideOnce(g) /\ ToldAtItsSource(g)
=============================================================================
