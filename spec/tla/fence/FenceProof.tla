----------------------------- MODULE FenceProof -----------------------------
(* F1, F2, F3 and F9 hold for every tree, placement of members and payload,  *)
(* and after any number of rounds, timeouts, cancels and losses.             *)
EXTENDS FenceInvariant, SubtreeLemmas

Setting ==
    /\ IsTree
    /\ Home \in Partial(Int, Node)
    /\ Limit \in Int
    /\ Brings \in [Int -> [Int -> PayloadType]]

TypeOfBytes == Int
TypeOfAdvance == StateType(EffectType)

\* What is claimed of the start, and of the world after each step.
IsTyped(g) == g \in World
Holds(g) == Defined(g) /\ IsTyped(g) /\ Inv(g)

\* A member's round is the number of its calls, as Allowed and AreCallsOf take it to be.
CountsCalls(g, next, callers) == \A m \in Member : Round(next, m) = Round(g, m) + IF m \in callers THEN 1 ELSE 0

\* A lemma of its own, because the solver gets lost in Adopted when the whole invariant is at hand.
PlacesLeadToMembers(lost) ==
    Using(Rooted /\ Adopted(lost),
          \A n \in Node \ lost, m \in Member : LeadsTo(Place(n, lost), n, m))

THEOREM Places == Setting => \A lost \in SUBSET Int : PlacesLeadToMembers(lost)
THEOREM PlacesAreDefined == Setting => \A lost \in SUBSET Int : Defined(PlacesLeadToMembers(lost))

PlacesSplitMembers(lost) ==
    Using(Rooted /\ SubtreesNest /\ ParentsAreAncestors(lost) /\ SiblingsAreApart(lost),
          \A n \in Node \ lost, m \in Member : Splits(Place(n, lost), n, m))

THEOREM Splitting == Setting => \A lost \in SUBSET Int : PlacesSplitMembers(lost)
THEOREM SplittingIsDefined == Setting => \A lost \in SUBSET Int : Defined(PlacesSplitMembers(lost))

THEOREM Initially ==
    Setting => Using(PlacesLeadToMembers({}) /\ PlacesSplitMembers({}),
                     Holds(Start) /\ \A m \in Member : Round(Start, m) = 0)

THEOREM Resuming ==
    Setting => \A g \in World : IsResumed(g) => Using(PlacesLeadToMembers({}) /\ PlacesSplitMembers({}), Inv(g))

THEOREM ResumingIsDefined == Setting => \A g \in World : Defined(IsResumed(g))

(* A reaction is Handle, and then some passes of Advance. A pass only adds to  *)
(* the effects so far, so each can be taken as a step of its own.              *)
THEOREM Reaction ==
    Setting => \A g \in World, inputs \in [Node -> InputType], n \in Node :
        React(g.node[n], inputs[n]) = Finish(Advance(Handle(g.node[n], inputs[n])))

THEOREM PassesOnlyAddEffects ==
    Setting => \A g \in World, n \in Node, earlier \in SUBSET EffectType :
        OnePass(Advance(Emit(g.node[n], earlier))) = [OnePass(Advance(g.node[n])) EXCEPT !.effects = earlier \cup @]

\* Dropping a lost relay's array takes nothing from the other children. This too needs fewer hypotheses.
KeepsOtherArrays(g, n, lost) ==
    LET input == [kind |-> "adopt", lost |-> lost] IN
    NodesKnowTheirPlace(g) /\ ChildrenAreApart(g) /\ TalliesHaveOnlyChildren(g) /\ TalliesSpeakForChildren(g)
        /\ Allowed(g, n, input) => TalliesSpeakForChildren(After(g, n, Finish(Handle(g.node[n], input))))

THEOREM Dropping == Setting => \A g \in World, n \in Node, lost \in SUBSET Int : KeepsOtherArrays(g, n, lost)

Adoptions(input) == IF input.kind = "adopt" THEN {input.lost} ELSE {}

THEOREM Input ==
    Setting => \A g \in World, n \in Node, input \in InputType :
        Inv(g) /\ Allowed(g, n, input) =>
            Using(Rooted /\ \A lost \in Adoptions(input) :
                                PlacesLeadToMembers(lost) /\ PlacesSplitMembers(lost) /\ KeepsOtherArrays(g, n, lost),
                  LET next == After(g, n, Finish(Handle(g.node[n], input))) IN
                  Holds(next) /\ CountsCalls(g, next, IF input.kind = "enter" THEN {input.member} ELSE {}))

Pass(g, n) ==
    LET next == After(g, n, Finish(OnePass(Advance(g.node[n])))) IN
    Inv(g) => Using(Rooted, Holds(next) /\ CountsCalls(g, next, {}))

THEOREM AtRoot == Setting => \A g \in World : Pass(g, Root)
THEOREM Elsewhere == Setting => \A g \in World, n \in Node \ {Root} : Pass(g, n)

THEOREM InvIsDefined == Setting => \A g \in World : Defined(Inv(g))

(*------------------------------ The guarantees -----------------------------*)

CallType ==
    [payload : PayloadType, overdue : BOOLEAN, cancelled : BOOLEAN,
     outcome : [kind : {"completed"}, data : DataType]
               \cup [kind : {"aborted"}, cause : STRING, blamed : SUBSET Int]
               \cup [kind : {"waiting", "unknown"}]]

\* These guarantees speak of nothing but the calls.
Service(calls) == INSTANCE FenceService WITH Offer <- LAMBDA m, r : {}, lost <- {}, cutOff <- {}, crashed <- {}

THEOREM Guarantees ==
    Setting => \A g \in World, calls \in [Member -> Seq(CallType)] :
        Inv(g) /\ AreCallsOf(g, calls) =>
            LET all == Service(calls)!Barrier /\ Service(calls)!ExactData /\ Service(calls)!OneOutcome
                       /\ Service(calls)!ExactReduction IN
            all /\ Defined(AreCallsOf(g, calls) /\ all)

\* The other half of ExactReduction.
THEOREM CountsOnce ==
    Setting => \A g \in World : Inv(g) =>
        LET once == \A p \in g.net : p.to \in Node => IsApart(g.node[p.to], p.from, p.message) IN once /\ Defined(once)
=============================================================================
