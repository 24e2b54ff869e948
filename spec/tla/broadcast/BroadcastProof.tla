--------------------------- MODULE BroadcastProof ---------------------------
(* B2, and the safety of B1, hold for every tree and window, and after any   *)
(* number of entries, launches and losses, in direct mode or not.            *)
EXTENDS BroadcastInvariant, SubtreeLemmas, StepsLemmas

Setting == IsTree /\ Founders \in 1 .. Size /\ Window \in Nat /\ WindowBytes \in Int /\ StartsDirect \in BOOLEAN

IsTyped(g) == g \in World

\* Where the solver is to look for a case of a theorem's hypotheses.
IsSmall(g) ==
    /\ Size = 2 /\ Founders = 2 /\ Len(Accepted(g)) = 1 /\ Accepted(g)[1].joins = {}
    /\ \A n \in {Root, 1} : g.node[n].lost = {} /\ g.node[n].settled = 1 /\ DOMAIN g.node[n].followers = {1} \ {n}

THEOREM Initially ==
    Setting => Using(Rooted /\ ParentsAreAncestors({}), Defined(Start) /\ IsTyped(Start) /\ Inv(Start))

(* With NumbersAgree(g), these say that Inv(g) implies Inv(next). Each part  *)
(* is proved without the parts that it does not need, which would only slow  *)
(* the solver.                                                               *)
KeepsOrder(g, next) == DeliveredInOrder(g) => DeliveredInOrder(next)
KeepsAcks(g, next) == AcksAreSound(g) => Using(Rooted, AcksAreSound(next))
Keeps(g, next) ==
    ForExample(IsSmall(g),
               Defined(next) /\ IsTyped(next) /\ NumbersAgree(next) /\ KeepsOrder(g, next) /\ KeepsAcks(g, next))

(* A reaction has four stages. Each only adds to the effects so far, and     *)
(* only the first delivers. So each can be taken as a step of its own.       *)
THEOREM Reaction ==
    Setting => \A s \in StateType({}), input \in InputType :
        React(s, input) = Finish(IF s.ended THEN s ELSE Settle(Pump(Regroup(Handle(s, input)))))

OnlyAddsEffects(Stage(_), s) ==
    LET alone == Stage(Finish(s).state) IN Stage(s) = Emit(alone, s.effects) /\ OfKind("deliver", alone.effects) = {}

THEOREM StagesOnlyAddEffects ==
    Setting => \A s \in StateType(EffectType) :
        OnlyAddsEffects(Regroup, s) /\ OnlyAddsEffects(Pump, s) /\ OnlyAddsEffects(Settle, s)

\* So `got` misses no delivery.
DeliversOneAtMost(s) == \A e, other \in OfKind("deliver", s.effects) : e = other

THEOREM Handling ==
    Setting => \A g \in World, n \in Node, input \in InputType :
        NumbersAgree(g) /\ Allowed(g, n, input) =>
            LET s == Handle(g.node[n], input) IN Keeps(g, After(g, n, Finish(s))) /\ DeliversOneAtMost(s)

\* Regroup brings this about, Pump keeps it, and Settle relies on it.
HasAllFollowers(s) == DOMAIN s.followers = Following(s)

\* The entries before a new follower's first are settled, or came before anybody in its subtree had joined.
StartsVouched(g, n, f) ==
    /\ LaunchesAreInOrder(g) /\ EntriesNameNewcomers(g) /\ LogsHoldUnsettled(g)
    /\ Vouches(g, n, g.node[n].settled) /\ SpeaksFor(g, f) \subseteq SpeaksFor(g, n)
    => Using(Rooted, ForExample(IsSmall(g), Vouches(g, f, FirstDue(g.node[n], f) - 1)))

THEOREM NewFollowers == Setting => \A g \in World, n, f \in Node : StartsVouched(g, n, f)

THEOREM Regrouping ==
    Setting => \A g \in World, n \in Node :
        NumbersAgree(g) => LET s == Regroup(g.node[n]) IN
            Using(ChildrenLieBelow(n, s.lost) /\ \A f \in Following(s) : StartsVouched(g, n, f),
                  Keeps(g, After(g, n, Finish(s))) /\ HasAllFollowers(s))

THEOREM Pumping ==
    Setting => \A g \in World, n \in Node :
        NumbersAgree(g) /\ HasAllFollowers(g.node[n]) =>
            LET s == Pump(g.node[n]) IN Keeps(g, After(g, n, Finish(s))) /\ HasAllFollowers(s)

THEOREM Settling ==
    Setting => \A g \in World, n \in Node :
        NumbersAgree(g) /\ HasAllFollowers(g.node[n]) =>
            Using(Rooted /\ \A d \in Node : ChildLeadsTo(n, d, g.node[n].lost),
                  Keeps(g, After(g, n, Finish(Settle(g.node[n])))))

THEOREM InvIsDefined == Setting => \A g \in World : Defined(Inv(g))

THEOREM Guarantees ==
    Setting => \A g \in World :
        LET both == OneOrder(g) /\ SettledIsEverywhere(g) IN
        Inv(g) => Using(Rooted, ForExample(IsSmall(g), both /\ Defined(both)))
=============================================================================
