---------------------------- MODULE RegroupNode -----------------------------
(* The root's rule for who is in the next view. Java has the same rules      *)
(* under the same names, in class Regrouping.                                *)
EXTENDS Steps, FiniteSets

\* waiting[n]: the bounds of n's call
NewNode(n) == [waiting |-> Nothing, effects |-> {}]

Greatest(numbers) == CHOOSE a \in numbers : \A b \in numbers : a >= b

OnSurvey(s, survivors, last, isOpen) ==
    LET callers == DOMAIN s.waiting
        kept == last \cap survivors
        min == Greatest({s.waiting[n].min : n \in callers})
        max == Least({s.waiting[n].max : n \in callers})
        \* The last view's members come first, because they have the state.
        Before(n) == {m \in kept \cup callers : IF (m \in kept) = (n \in kept) THEN m < n ELSE m \in kept}
        members == {n \in kept \cup callers : Cardinality(Before(n)) < max}
        isComplete == Cardinality(callers) >= max \/ callers = survivors
    IN IF isOpen THEN (IF Cardinality(kept) < max \/ kept \cap callers # {} THEN Emit(s, {[kind |-> "dissolve"]}) ELSE s)
       ELSE IF kept \subseteq callers /\ isComplete /\ Cardinality(members) >= min
            THEN Emit([s EXCEPT !.waiting = Only(@, callers \ members)], {[kind |-> "form", members |-> members]})
       ELSE s

\* "survey" follows each call, loss and release. At "dissolve" the root releases the last view's fence.
Handle(s, input) ==
    IF input.kind = "regroup" THEN [s EXCEPT !.waiting = Put(@, input.node, [min |-> input.min, max |-> input.max])]
    ELSE LET alive == [s EXCEPT !.waiting = Only(@, input.survivors)] IN
         IF DOMAIN alive.waiting = {} THEN alive ELSE OnSurvey(alive, input.survivors, input.last, input.isOpen)

React(s, input) == Finish(Handle(s, input))
=============================================================================
