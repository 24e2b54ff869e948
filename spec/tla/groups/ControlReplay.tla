---------------------------- MODULE ControlReplay ---------------------------
(* Control with each node's step written down, for an implementation to      *)
(* repeat. `node` holds what an implementation can be asked for.             *)
EXTENDS Control

VARIABLES node, step

Visible ==
    [n \in Node |-> [table |-> state[n].table, size |-> state[n].size, delivered |-> state[n].cast.delivered, effects |-> {}]]

Record(n, input, effects) == step' = [node |-> n, input |-> input, effects |-> effects]

ReplayInit == Init /\ node = Visible /\ step = [node |-> NoNode]
ReplayNext == Next /\ node' = Visible'
=============================================================================
