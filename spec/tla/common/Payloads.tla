------------------------------ MODULE Payloads ------------------------------
(* What members contribute. A payload is a record [size, id]: its length in  *)
(* bytes, and a name for its content. Only the size is ever looked at.       *)
(*                                                                           *)
(* Gathered data is a set of records [member, payload]. Empty payloads are   *)
(* left out, so a barrier's messages do not grow with the group.             *)
EXTENDS Integers

PayloadType == [size : Int, id : STRING]
DataType == SUBSET [member : Int, payload : PayloadType]

Empty == [size |-> 0, id |-> ""]

Entry(member, payload) == IF payload.size = 0 THEN {} ELSE {[member |-> member, payload |-> payload]}

RECURSIVE Bytes(_)
Bytes(data) ==
    IF data = {} THEN 0
    ELSE LET entry == CHOOSE e \in data : TRUE IN entry.payload.size + Bytes(data \ {entry})
=============================================================================
