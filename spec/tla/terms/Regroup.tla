------------------------------ MODULE Regroup -------------------------------
(* Workers that call regroup whenever they have no view that runs, and a     *)
(* root that follows RegroupNode. Requests and broadcasts are taken as their *)
(* services give them. A view is given to its members only when it is        *)
(* confirmed, as in TakeoverOrder: until then a change of root may drop it.  *)
EXTENDS RegroupNode, Effects, Sequences

CONSTANTS Size, Fewest, Most,
          Failures,   \* how many nodes may be lost
          Takeovers   \* how often the root's state may be lost

VARIABLES root, joined, lost, takeovers,
          calling,    \* the nodes whose call has not returned
          proposed,   \* the view that is on its way, or {}
          isOpen, views, got

vars == <<root, joined, lost, takeovers, calling, proposed, isOpen, views, got>>

Node == 0 .. Size - 1
Service == INSTANCE ViewService

Alive == (0 .. joined - 1) \ lost
Last == IF views = <<>> THEN {} ELSE views[Len(views)]
Runs == isOpen /\ Last \cap lost = {}

Init ==
    /\ root = NewNode(0) /\ joined = 1 /\ lost = {} /\ takeovers = 0 /\ calling = {} /\ proposed = {}
    /\ isOpen = FALSE /\ views = <<>> /\ got = [n \in Node |-> {}]

Call(n) ==
    /\ n \in Alive \ (proposed \cup DOMAIN root.waiting) /\ ~(Runs /\ n \in Last) /\ calling' = calling \cup {n}
    /\ root' = React(root, [kind |-> "regroup", node |-> n, min |-> Fewest, max |-> Most]).state
    /\ UNCHANGED <<proposed, isOpen, views, got>>

Survey ==
    \E after \in {React(root, [kind |-> "survey", survivors |-> Alive, last |-> Last, isOpen |-> isOpen])} :
        /\ proposed = {} /\ root' = after.state /\ isOpen' = (isOpen /\ OfKind("dissolve", after.effects) = {})
        /\ proposed' = UNION {e.members : e \in OfKind("form", after.effects)}
        /\ UNCHANGED <<calling, views, got>>

Confirm ==
    /\ proposed # {} /\ proposed' = {} /\ views' = Append(views, proposed) /\ isOpen' = TRUE
    /\ got' = [n \in Node |-> IF n \in proposed THEN {[number |-> Len(views'), members |-> proposed]} ELSE got[n]]
    /\ calling' = calling \ proposed /\ UNCHANGED root

Protocol == (Survey \/ Confirm \/ \E n \in Node : Call(n)) /\ UNCHANGED <<joined, lost, takeovers>>

Change ==
    /\ UNCHANGED <<calling, isOpen, views, got>>
    /\ \/ joined < Size /\ joined' = joined + 1 /\ UNCHANGED <<root, lost, takeovers, proposed>>
       \/ /\ Cardinality(lost) < Failures /\ \E n \in Alive : lost' = lost \cup {n}
          /\ UNCHANGED <<root, joined, takeovers, proposed>>
       \/ /\ takeovers < Takeovers /\ takeovers' = takeovers + 1 /\ root' = NewNode(0) /\ proposed' \in {proposed, {}}
          /\ UNCHANGED <<joined, lost>>

Spec == Init /\ [][Protocol \/ Change]_vars /\ WF_vars(Protocol)

-----------------------------------------------------------------------------
OneView == Service!OneView
KeepsSurvivors == Service!KeepsSurvivors

\* In the end one view runs, and is as large as it can be, unless too few are left.
ViewsSettle == <>[](Cardinality(Alive) < Fewest \/ (Runs /\ (Last = Alive \/ Cardinality(Last) = Most)))

\* A witness, meant to be violated: a spare has taken a lost member's place in a full view.
NeverCallsSpare == ~\E k \in 2 .. Len(views) : Cardinality(views[k - 1]) = Most /\ views[k] \ views[k - 1] # {}
=============================================================================
