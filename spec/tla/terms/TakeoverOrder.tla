---------------------------- MODULE TakeoverOrder ---------------------------
(* Broadcasts across terms, with the tree left out. Term t has the nodes     *)
(* from t on, so each term has a new root, and an old root may go on.        *)
(*                                                                           *)
(*  - A root publishes a request that was made in its own term, and once.    *)
(*  - A handover gives each member the longest order that one of them has.   *)
(*    That is ResumesLevel in Handover.                                      *)
(*  - An origin then makes again each request that it has not delivered.     *)
(*  - A request, and so a view, is confirmed once all of a term's members    *)
(*    have it.                                                               *)
EXTENDS Integers, Sequences

CONSTANTS Size, Terms, Origins

VARIABLES term, isPaused, order,   \* by node
          begun,                   \* the terms whose handover is over
          requests,                \* pairs <<origin, term>>. Each origin has one broadcast.
          taken,                   \* those that a root has published
          confirmed                \* pairs <<position, origin>>

vars == <<term, isPaused, order, begun, requests, taken, confirmed>>

Node == 0 .. Size - 1
Members(t) == t .. Size - 1
Has(n, origin) == \E i \in DOMAIN order[n] : order[n][i] = origin
IsPrefix(a, b) == Len(a) <= Len(b) /\ SubSeq(b, 1, Len(a)) = a
Runs(n, t) == term[n] = t /\ ~isPaused[n]

Init ==
    /\ term = [n \in Node |-> 0] /\ isPaused = [n \in Node |-> FALSE] /\ order = [n \in Node |-> <<>>]
    /\ begun = {0} /\ requests = {} /\ taken = {} /\ confirmed = {}

Request(n) ==
    /\ n \in Origins /\ ~isPaused[n] /\ ~Has(n, n) /\ requests' = requests \cup {<<n, term[n]>>}
    /\ UNCHANGED <<term, isPaused, order, begun, confirmed>>

Publish(t, origin) ==
    /\ Runs(t, t) /\ <<origin, t>> \in requests \ taken /\ taken' = taken \cup {<<origin, t>>}
    /\ order' = [order EXCEPT ![t] = Append(@, origin)]
    /\ UNCHANGED <<term, isPaused, begun, requests, confirmed>>

\* A paused member takes what another member of its term has, and a running one what its root has published.
Deliver(n, from) ==
    /\ Len(order[n]) < Len(order[from]) /\ term[from] = term[n] /\ n # from
    /\ IF isPaused[n] THEN isPaused[from] /\ term[n] \notin begun ELSE from = term[n]
    /\ order' = [order EXCEPT ![n] = Append(@, order[from][Len(@) + 1])]
    /\ UNCHANGED <<term, isPaused, begun, requests, confirmed>>

Pause(n, t) ==
    /\ t > term[n] /\ n \in Members(t) /\ term' = [term EXCEPT ![n] = t] /\ isPaused' = [isPaused EXCEPT ![n] = TRUE]
    /\ UNCHANGED <<order, begun, requests, confirmed>>

IsLevel(t) == \A m \in Members(t) : term[m] = t /\ Len(order[m]) = Len(order[t])

Resume(n) ==
    /\ isPaused[n] /\ (IF n = term[n] THEN IsLevel(n) ELSE term[n] \in begun)
    /\ isPaused' = [isPaused EXCEPT ![n] = FALSE] /\ begun' = begun \cup {term[n]}
    /\ UNCHANGED <<term, order, requests, confirmed>>

Confirm(t) ==
    \E i \in DOMAIN order[t] :
        /\ Runs(t, t) /\ \A m \in Members(t) : term[m] = t /\ Len(order[m]) >= i
        /\ confirmed' = confirmed \cup {<<i, order[t][i]>>} /\ UNCHANGED <<term, isPaused, order, begun, requests>>

Next ==
    \/ \E t \in 0 .. Terms - 1, n \in Node : Publish(t, n)
    \/ /\ UNCHANGED taken
       /\ \/ \E n \in Node : Request(n) \/ Resume(n) \/ \E from \in Node : Deliver(n, from)
          \/ \E t \in 0 .. Terms - 1 : Confirm(t) \/ \E n \in Node : Pause(n, t)

Spec == Init /\ [][Next]_vars

-----------------------------------------------------------------------------
Survivors == {n \in Node : \A m \in Node : n \in Members(term[m])}

\* M4. The survivors have one order, which has each broadcast once, and every confirmed one in its place.
NothingUndone ==
    \A n \in Survivors :
        /\ \A m \in Survivors : IsPrefix(order[n], order[m]) \/ IsPrefix(order[m], order[n])
        /\ \A i, k \in DOMAIN order[n] : order[n][i] = order[n][k] => i = k
        /\ \A c \in confirmed : c[1] \in DOMAIN order[n] /\ order[n][c[1]] = c[2]

\* A witness, meant to be violated: a root that is out has another order than its successor.
NeverDiverges == IsPrefix(order[0], order[1]) \/ IsPrefix(order[1], order[0])
=============================================================================
