---------------------------- MODULE CourierProof ----------------------------
(* R2 holds for any daemons on any tree, with any window, and after any      *)
(* number of letters, losses and repeats.                                    *)
EXTENDS CourierInvariant, SubtreeLemmas, StepsLemmas

Setting ==
    /\ IsTree
    /\ Addresses \in SUBSET AddressType
    /\ Direct \in SUBSET STRING
    /\ Window \in Nat /\ WindowBytes \in Int

TypeOfPumpEach == StateType(EffectType)

IsTyped(g) == g \in World
Holds(g) == IsTyped(g) /\ Inv(g)

THEOREM Initially ==
    Setting => \A routes \in [Addresses -> SUBSET Int], source, target \in Addresses :
        Defined(Start(routes, source, target)) /\ Holds(Start(routes, source, target))

(* A reaction is Handle, which may end in PumpEach, a loop of Pump. That     *)
(* only adds to the effects so far, and delivers nothing. So each pass can   *)
(* be taken as a step of its own.                                            *)
THEOREM Reaction == Setting => \A s \in StateType({}), input \in InputType : React(s, input) = Finish(Handle(s, input))

THEOREM PassesOnlyAddEffects ==
    Setting => \A s \in StateType(EffectType), targets \in SUBSET AddressType :
        LET alone == OnePass(PumpEach(Finish(s).state, targets)) IN
        OnePass(PumpEach(s, targets)) = Emit(alone, s.effects) /\ OfKind("deliver", alone.effects) = {}

\* PumpAll starts the loop with all streams, and its targets only get fewer. So Pass applies to each pass.
THEOREM PassesKeepStreams ==
    Setting => \A s \in StateType(EffectType), targets \in SUBSET AddressType :
        targets \subseteq DOMAIN s.outgoing => DOMAIN OnePass(PumpEach(s, targets)).outgoing = DOMAIN s.outgoing

\* So `arrived` misses no delivery.
DeliversOneAtMost(s) == \A e, other \in OfKind("deliver", s.effects) : e = other

THEOREM Input ==
    Setting => \A g \in World, a \in Addresses, input \in InputType :
        Inv(g) /\ Allowed(g, a, input) =>
            LET s == BeforeLoop(Handle(g.node[a], input)) IN
            Holds(After(Given(g, a, input), a, Finish(s))) /\ DeliversOneAtMost(s)

THEOREM Pass ==
    Setting => \A g \in World, a \in Addresses, targets \in SUBSET AddressType :
        Inv(g) /\ targets \subseteq DOMAIN g.node[a].outgoing =>
            Holds(After(g, a, Finish(OnePass(PumpEach(g.node[a], targets)))))

THEOREM InvIsDefined == Setting => \A g \in World : Defined(Inv(g))

(*-------------------------- Every step is defined --------------------------*)
(* A step reads the letters of one stream at most, and Inv holds of every    *)
(* stream. The tree matters only here, as NextHop needs a child to choose.   *)

IsInTree(s) == s.self.node \in Node \ s.lost
CanRoute(s, target) == ChildLeadsTo(s.self.node, target.node, s.lost)

\* The targets whose letters a step may read.
Pumped(input) ==
    CASE input.kind = "post"    -> {input.target}
      [] input.kind = "receive" -> {input.message.source}
      [] OTHER -> {}

Addressees(s, input) ==
    CASE input.kind = "post"    -> {input.target}
      [] input.kind = "receive" -> {input.message.source, input.message.target}
      [] input.kind = "stall"   -> {input.source}
      [] OTHER -> DOMAIN s.outgoing

\* What is left after a receipt can be counted as well.
LeavesNoGap(s, input, last) ==
    input.kind = "receive" /\ input.message.kind = "receipt" =>
        \A target \in Pumped(input) \cap DOMAIN s.outgoing : KeepsUpTo(s.outgoing[target], last) =>
            LET rest == Settle(s, target, input.message.number, "delivered").outgoing[target] IN
            KeepsUpTo(rest, last) /\ Last(rest) = last

THEOREM ReceiptLeavesNoGap == \A s \in StateType({}), input \in InputType, last \in Int : LeavesNoGap(s, input, last)

THEOREM InputIsDefined ==
    Setting => \A s \in StateType({}), input \in InputType, last \in Int :
        IsInTree(s) /\ (\A target \in Pumped(input) : KeepsUpTo(Get(s.outgoing, target, NewStream), last)) =>
            Using(LeavesNoGap(s, input, last) /\ \A target \in Addressees(s, input) : CanRoute(s, target),
                  Defined(Handle(s, input)))

THEOREM PassIsDefined ==
    Setting => \A s \in StateType({}), last \in Int : \A target \in DOMAIN s.outgoing :
        IsInTree(s) /\ KeepsUpTo(s.outgoing[target], last) => Using(CanRoute(s, target), Defined(Pump(s, target)))
=============================================================================
