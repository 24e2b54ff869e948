----------------------------- MODULE ParcelTypes ----------------------------
(* What a routed message or a broadcast may carry. Both protocols look only  *)
(* at the size of the data.                                                  *)
EXTENDS Integers

ParcelType ==
    [purpose : STRING, origin : Int, ticket : Int, job : Int, rank : Int, tag : Int, data : [size : Int, id : STRING]]
=============================================================================
