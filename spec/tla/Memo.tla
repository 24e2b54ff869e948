-------------------------------- MODULE Memo --------------------------------
(* A hint to the model checker, with no meaning: the value depends on nothing *)
(* but the key and the constants. Espalier's runner then computes it once per *)
(* key. Any other TLC computes it every time, and finds the same states.      *)
Memo(key, value) == value
=============================================================================
