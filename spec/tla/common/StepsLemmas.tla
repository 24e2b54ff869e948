----------------------------- MODULE StepsLemmas ----------------------------
(* What the proofs need to know of Fitting: it picks one of the numbers that *)
(* it is offered, if there are any.                                          *)
EXTENDS Steps, Proofs

TypeOfFitting == Int

IsInRange(number, first, last) == IF first >= last THEN number = last ELSE number \in first .. last

FitsEveryRange(sizes) ==
    ByInduction(LAMBDA length : \A first, last, bytes \in Int : Max(last - first, 0) = length =>
        Using(Unfolding(Fitting(sizes, first, last, bytes)),
              IsInRange(Fitting(sizes, first, last, bytes), first, last)))

THEOREM FittingByLength == \A sizes \in Partial(Int, Int) : FitsEveryRange(sizes)

AboutFitting(sizes, first, last, bytes) ==
    Using(FitsEveryRange(sizes),
          ForExample(\A from, to, room \in Int : Fitting(sizes, from, to, room) = to,
                     IsInRange(Fitting(sizes, first, last, bytes), first, last)))

THEOREM FittingIsInRange ==
    \A sizes \in Partial(Int, Int), first, last, bytes \in Int : AboutFitting(sizes, first, last, bytes)
=============================================================================
