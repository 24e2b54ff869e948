package io.espalier.kit.vectors;

import io.espalier.core.Release;
import java.util.List;

/**
 * A story to be picked from a model's behaviours. It names only inputs: states and effects come from the spec.
 *
 * @param model a row of models.txt
 * @param script the moves that {@link Walk} takes, with "; " between them
 */
record Scenario(String name, String model, String shape, Release release, String description, String script) {
    private static final String CHAIN = "radix:1";

    static final List<Scenario> ALL = List.of(
            onChain(
                    "fence-complete",
                    "vectors-fence",
                    "A round completes, and a late copy counts for nothing. Node 2 lacks the result, so it ignores later news and asks.",
                    "2 enter; 1 enter; 0 enter; flush 3; 0 enter; 0 receive kind=contribution; drop; 0 cancel round=2; flush; 2 tick; flush"),
            new Scenario(
                    "fence-direct",
                    "vectors-fence",
                    CHAIN,
                    Release.DIRECT,
                    "A dropped contribution is fetched again, and the root releases every node itself.",
                    "2 enter; drop; 2 tick; flush; 1 enter; 0 enter; flush"),
            onChain(
                    "fence-absent",
                    "vectors-fence",
                    "A deadline passes, and the inquiry finds member 2 absent.",
                    "0 enter; 1 enter; 0 deadline; flush 5"),
            onChain(
                    "fence-silent",
                    "vectors-fence",
                    "Nobody answers the inquiry. Member 1 hears of no decision, and gives up.",
                    "0 enter; 0 deadline; 0 conclude; 1 enter; 1 deadline; 1 expire"),
            new Scenario(
                    "fence-cancel",
                    "vectors-fence",
                    "flat",
                    Release.TREE,
                    "Two rounds are cancelled. Member 2 comes so late that it has missed the first verdict.",
                    "1 enter; 1 cancel; 0 receive kind=report; 0 enter; 0 enter; 0 cancel round=2; 2 receive round=2; 2 enter"),
            onChain(
                    "fence-lost",
                    "vectors-fence-pair",
                    "A member's node is lost. Its contribution is refused, and the next round aborts too.",
                    "1 enter; 0 enter; 0 adopt lost=[1]; flush; 1 end; 0 enter"),
            onChain(
                    "fence-repair",
                    "vectors-fence-relay",
                    "A relay without members is lost. Its data must come again, and the round still completes.",
                    "2 enter member=2; 2 enter member=0; flush; 0 adopt lost=[1]; 0 enter; 2 adopt; flush"),
            onChain(
                    "fence-ahead",
                    "vectors-fence-pair",
                    "A call ends as unknown in a round that its node has yet to open, which is overdue once it does.",
                    "1 enter; 1 cancel; 1 enter; 1 deadline round=2; 1 expire round=2; 0 receive kind=report; 1 receive kind=decision"),
            onChain(
                    "fence-limit",
                    "vectors-fence-limit",
                    "The data passes the result limit.",
                    "1 enter member=0; 1 enter member=2; 0 enter; flush"),
            onChain(
                    "reduction-repair",
                    "vectors-reduction",
                    "A relay is lost whose array the root has. The root drops it, and counts the values once.",
                    "2 enter member=2; 2 enter member=0; flush; 0 adopt lost=[1]; 2 adopt; flush; 0 enter"),
            onChain(
                    "reduction-mismatch",
                    "vectors-reduction-mismatch",
                    "Two members call for a sum, and the third for a maximum.",
                    "0 enter member=1; 0 enter member=2; 0 enter member=0 id=long_max"),
            onChain(
                    "membership-loss",
                    "vectors-membership",
                    "A node suspects its parent, which was only slow and finds out that it is lost.",
                    "2 tick; flush; 2 suspect peer=1; drop; 2 tick; flush; 1 tick; flush"),
            onChain(
                    "membership-growth",
                    "vectors-membership",
                    "A newcomer joins and leaves. Then the root ends the tree.",
                    "3 tick; flush; 0 grow; flush; 3 leave; flush; 0 leave; flush"),
            onChain(
                    "courier-window",
                    "vectors-courier",
                    "A letter waits for the receipt of the one before. Its source ends before its own receipt comes.",
                    "2 post; 2 post; flush 6; 2 end"),
            onChain(
                    "courier-repair",
                    "vectors-courier",
                    "A letter is lost with its relay, is missed by a probe, and goes the new way. A copy is ignored.",
                    "2 post; drop; 0 adopt lost=[1]; 2 adopt; 2 tick; flush; 0 receive kind=letter"),
            onChain(
                    "courier-families",
                    "vectors-courier-families",
                    "A letter reaches another family. After the route is cut, the next has no route.",
                    "1 post; flush; 0 cut; 1 post; flush"),
            onChain(
                    "broadcast-repair",
                    "vectors-broadcast",
                    "The tree grows by a broadcast. The next is lost with its relay, and still arrives.",
                    "0 publish joins=[2]; flush; 0 publish; flush 1; drop; 0 adopt lost=[1]; 2 adopt; flush; 1 end"),
            onChain(
                    "broadcast-direct",
                    "vectors-broadcast",
                    "The root changes to direct mode, and a query finds the entry that was dropped.",
                    "0 publish joins=[2]; drop; 0 hurry; flush; 0 tick; flush"));

    private static Scenario onChain(String name, String model, String description, String script) {
        return new Scenario(name, model, CHAIN, Release.TREE, description, script);
    }
}
