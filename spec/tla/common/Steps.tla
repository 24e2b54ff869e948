-------------------------------- MODULE Steps -------------------------------
(* What the rules for one node are written with. A state collects its        *)
(* effects during a step, and gives them up at the end.                      *)
EXTENDS Integers

Emit(s, effects) == [s EXCEPT !.effects = @ \cup effects]
Send(s, nodes, message) == Emit(s, {[kind |-> "send", to |-> n, message |-> message] : n \in nodes})
Finish(s) == [state |-> [s EXCEPT !.effects = {}], effects |-> s.effects]

Max(a, b) == IF a > b THEN a ELSE b
Least(numbers) == CHOOSE a \in numbers : \A b \in numbers : a <= b

\* The last of the numbers from `first` to `last` before which those from `first` on hold less than `bytes`.
RECURSIVE Fitting(_, _, _, _)
Fitting(sizes, first, last, bytes) ==
    IF first >= last THEN last
    ELSE IF sizes[first] >= bytes THEN first
    ELSE Fitting(sizes, first + 1, last, bytes - sizes[first])

\* Functions whose domain changes.
Partial(Key, Value) == UNION {[keys -> Value] : keys \in SUBSET Key}
Nothing == <<>>
Get(f, key, otherwise) == IF key \in DOMAIN f THEN f[key] ELSE otherwise
Put(f, key, value) == [k \in DOMAIN f \cup {key} |-> IF k = key THEN value ELSE f[k]]
Only(f, keys) == [k \in DOMAIN f \cap keys |-> f[k]]
=============================================================================
