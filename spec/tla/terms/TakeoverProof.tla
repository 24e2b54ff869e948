--------------------------- MODULE TakeoverProof ----------------------------
(* F1, F2 and F3 hold across any number of changes of root, for any members  *)
(* and rounds, however old roots go on.                                      *)
EXTENDS Takeover, Proofs

\* A member that one reign lacks is in no later one.
Setting ==
    /\ Member \in SUBSET Int
    /\ In \in [Int -> SUBSET Member]
    /\ Brings \in [Int -> [Int -> Int]]
    /\ \A t, later \in Int : t < later => In[later] \subseteq In[t]

IsTyped(g) == g \in World
Holds(g) == Defined(g) /\ IsTyped(g) /\ Inv(g)

THEOREM Initially == Setting => Holds(Start)

THEOREM Moving == Setting => \A g \in World, m \in Member, t \in Int : Inv(g) /\ MayMove(g, m, t) => Holds(Move(g, m, t))

THEOREM Entering == Setting => \A g \in World, m \in Member, r \in Int : Inv(g) /\ MayEnter(g, m, r) => Holds(Enter(g, m, r))

THEOREM Deciding == Setting => \A g \in World, d \in Decision : Inv(g) /\ MayDecide(g, d) => Holds(Decide(g, d))

THEOREM Telling == Setting => \A g \in World, m \in Member, d \in Decision : Inv(g) /\ MayTell(g, m, d) => Holds(Tell(g, m, d))

THEOREM InvIsDefined == Setting => \A g \in World : Defined(Inv(g))

\* The two halves of OneOutcome, which the solver does not find by itself.
WholeReignsRepeat(g) ==
    \A o \in g.told, d \in g.made : d.round = o.decision.round /\ d.reign > o.decision.reign => ~IsWhole(d.reign)

OtherReignsDoubt(g) ==
    \A c, d \in g.made : c.round = d.round /\ c.reign < d.reign /\ c.isCompleted => IsWhole(d.reign)

THEOREM Repeating == Setting => \A g \in World : Inv(g) => WholeReignsRepeat(g)

THEOREM Doubting == Setting => \A g \in World : Inv(g) => OtherReignsDoubt(g)

THEOREM Guarantees ==
    Setting => \A g \in World : Inv(g) /\ WholeReignsRepeat(g) /\ OtherReignsDoubt(g) =>
        LET all == Barrier(g) /\ ExactData(g) /\ OneOutcome(g) IN all /\ Defined(all)
=============================================================================
