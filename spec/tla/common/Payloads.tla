------------------------------ MODULE Payloads ------------------------------
(* What members contribute. A payload is a record [size, id]: its length in  *)
(* bytes, and a name for its content.                                        *)
(*                                                                           *)
(* Gathered data is a set of records [member, payload]. Empty payloads are   *)
(* left out, so a barrier's messages do not grow with the group.             *)
(*                                                                           *)
(* The payload of a reduction is an array of numbers, and its id names the   *)
(* operation. The entries of some data that have the same such payload stand *)
(* for one array, in which those members' values are combined. So the spec   *)
(* says whose values an array holds, and leaves the arithmetic out.          *)
EXTENDS Integers

PayloadType == [size : Int, id : STRING]
DataType == SUBSET [member : Int, payload : PayloadType]

Empty == [size |-> 0, id |-> ""]

IsReduced(payload) == payload.id \in {"long sum", "long min", "long max", "double sum", "double min", "double max"}
Reduced(data) == {e \in data : IsReduced(e.payload)}

IsLeftOut(payload) == payload.size = 0 /\ ~IsReduced(payload)
Entry(member, payload) == IF IsLeftOut(payload) THEN {} ELSE {[member |-> member, payload |-> payload]}

\* Somebody reduces, and some member has brought another length or operation, or no array.
IsMismatched(data, members) ==
    \E array \in {e.payload : e \in Reduced(data)}, m \in members : [member |-> m, payload |-> array] \notin data

RECURSIVE Bytes(_)
Bytes(data) ==
    IF data = {} THEN 0
    ELSE LET entry == CHOOSE e \in data : TRUE
             same == IF IsReduced(entry.payload) THEN {e \in data : e.payload = entry.payload} ELSE {entry}
         IN entry.payload.size + Bytes(data \ same)
=============================================================================
