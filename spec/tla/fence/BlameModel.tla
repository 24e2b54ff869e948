----------------------------- MODULE BlameModel -----------------------------
(* F7 under the timing that it assumes. Whatever the timing, blame is what the *)
(* root knew, which is Blame in TreeFence. It is also the truth if, from a    *)
(* round's first deadline until its decision,                                 *)
(*  - every message arrives before the root ends its inquiry,                 *)
(*  - no call outlasts its grace period, and                                  *)
(*  - no node fails, and no repair is under way.                              *)
(* Nodes may have stopped before, noticed or not.                             *)
EXTENDS FenceModel

VARIABLE late  \* the members that had not entered the open round at its first deadline

OpenRound == node[Root].tally.round
Missing == {m \in Member : Len(calls[m]) < OpenRound}
IsInquiring == \E m \in Member \ Missing : calls[m][OpenRound].overdue
IsRepaired == \A n \in Node \ Failed : node[n].place.lost = Declared

InTime ==
    \/ Return \/ Calling \/ Delivering \/ Ticking
    \/ IsRepaired /\ TimingOut
    \/ node[Root].tally.overdue /\ IsQuiet /\ Concluding
    \/ ~IsInquiring /\ (Noticing \/ Failing)

Timely ==
    /\ ModelInit /\ late = {}
    /\ [][/\ InTime /\ UNCHANGED drops
          /\ late' = IF ~IsInquiring' THEN {} ELSE IF IsInquiring THEN late ELSE Missing]_<<modelVars, late>>

TimelyEssence == <<Essence, late>>

IsExact(verdict) ==
    LET stopped == (crashed \cup Ended) \ Declared
        reached == {m \in Member : ({Home[m]} \cup Ancestors(Home[m])) \cap stopped = {}}
    IN /\ verdict.absent \cup verdict.silent # {}
       /\ verdict.silent \subseteq stopped
       /\ verdict.absent \subseteq (IF IsInquiring THEN late ELSE Missing)
       /\ \A m \in Member : Len(calls'[m]) < OpenRound =>
             IF m \in reached THEN m \in verdict.absent
             ELSE ({Home[m]} \cup Ancestors(Home[m])) \cap verdict.silent # {}

(* An abort for a deadline blames somebody. It blames only members that were   *)
(* late and nodes that have stopped, so never a healthy relay. Each member    *)
(* that is still missing is blamed, or else the topmost stopped node above it.*)
ExactBlame ==
    [][LET news == node'[Root].news IN
       (news.decided > node[Root].news.decided /\ news.verdict.cause = "deadline") => IsExact(news.verdict)]_vars

\* Witnesses, each meant to be violated.
NeverBlamesBehindRelay == \A m \in LastVerdict.absent : Parent(Home[m], {}) \in {Root, NoNode}
NeverBlamesStoppedRelay == LastVerdict.silent = {} \/ LastVerdict.unheard = {}
=============================================================================
