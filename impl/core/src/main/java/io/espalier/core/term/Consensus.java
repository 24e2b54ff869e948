package io.espalier.core.term;

import io.espalier.core.Ranks;
import io.espalier.core.machine.Effect;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import io.espalier.core.membership.MembershipEffect;
import io.espalier.core.term.ConsensusMessage.Accept;
import io.espalier.core.term.ConsensusMessage.Accepted;
import io.espalier.core.term.ConsensusMessage.Install;
import io.espalier.core.term.ConsensusMessage.Prepare;
import io.espalier.core.term.ConsensusMessage.Promise;
import java.util.List;
import java.util.stream.Stream;

/**
 * Agrees on each term's members, by one instance of Paxos among the voters of the term before (M3, M4). Each method is the
 * operator of that name in the spec's {@code ConsensusNode}.
 */
public final class Consensus extends Machine {
    /** The first input: the term in which this node has founded the tree, or been welcomed to it. */
    @StoredName("start")
    public record Start(int term, Ranks members, List<Change> recent) implements Input {}

    /** The input by which a voter tries for a change. Another may be chosen in its place. */
    @StoredName("propose")
    public record Propose(Change change) implements Input {}

    /** The input for a sign of life from a node in another term. */
    @StoredName("meet")
    public record Meet(int from, int term) implements Input {}

    /** The input by which this node learns that every member has reached its term. */
    @StoredName("trim")
    public record Trim() implements Input {}

    /** The effect by which this node goes through a change. */
    @StoredName("change")
    public record Changed(Change change) implements Effect {}

    /** The effect that says that another voter is trying for a change. */
    @StoredName("outbid")
    public record Outbid() implements Effect, Input {}

    private enum Phase {
        IDLE,
        PREPARING,
        ACCEPTING,
        /** The chosen change leaves this node out. It stays until a member has answered, or nobody might know. */
        LEAVING
    }

    private final transient int standbys;

    private final int self;
    private int term = -1;
    private Ranks members = Ranks.of();
    private List<Change> recent = List.of();
    private long promised;
    private long voted;
    private Change vote = Change.NONE;
    private Phase phase = Phase.IDLE;
    private Ranks answers = Ranks.of();
    private long best;
    private Change proposal = Change.NONE;
    private boolean ended;

    public Consensus(int self, int standbys) {
        this.self = self;
        this.standbys = standbys;
    }

    /** Returns the changes that some member may lack. */
    public List<Change> recent() {
        return recent;
    }

    @Override
    protected void handle(Input input) {
        if (ended) {
            return;
        }
        if (input instanceof Start start) {
            term = start.term();
            members = start.members();
            recent = start.recent();
        } else if (input instanceof Propose propose) {
            onPropose(propose.change());
        } else if (input instanceof Input.Receive receive && receive.message() instanceof ConsensusMessage message) {
            onReceive(receive.from(), message);
        } else if (input instanceof Meet meet) {
            send(meet.from(), new Install(term, recent));
        } else if (input instanceof Input.Tick) {
            ask();
        } else if (input instanceof Trim) {
            recent = recent.stream().filter(change -> change.term() == term).toList();
        } else if (input instanceof Input.End) {
            ended = true;
        } else {
            throw foreign(input);
        }
    }

    private void onReceive(int from, ConsensusMessage message) {
        if (message instanceof Install install) {
            onInstall(from, install);
        } else if (message.term() != term) {
            send(from, new Install(term, recent));
        } else if (message instanceof Prepare prepare) {
            yieldTo(prepare.ballot());
            send(from, new Promise(term, promised, voted, vote));
        } else if (message instanceof Accept accept) {
            onAccept(from, accept);
        } else if (message instanceof Promise promise) {
            onPromise(from, promise);
        } else if (phase == Phase.ACCEPTING && ((Accepted) message).ballot() == promised) {
            count(from);
        }
    }

    // A voter

    private void yieldTo(long ballot) {
        if (ballot > promised) {
            promised = ballot;
            phase = phase == Phase.LEAVING ? phase : Phase.IDLE;
            emit(new Outbid());
        }
    }

    private void onAccept(int from, Accept accept) {
        yieldTo(accept.ballot());
        if (accept.ballot() == promised) {
            voted = promised;
            vote = accept.change();
            send(from, new Accepted(term, promised));
        } else {
            send(from, new Promise(term, promised, voted, vote));
        }
    }

    // A voter that proposes. Its ballot is the one that it has promised.

    private Ranks voters() {
        return Voters.of(members, standbys);
    }

    private void onPropose(Change change) {
        Ranks voters = voters();
        if (phase == Phase.IDLE && voters.contains(self)) {
            promised = (promised / voters.size() + 1) * voters.size()
                    + voters.filter(voter -> voter < self).size();
            best = voted;
            proposal = voted > 0 ? vote : change;
            begin(Phase.PREPARING);
        }
    }

    private void onPromise(int from, Promise promise) {
        yieldTo(promise.ballot());
        if (phase == Phase.PREPARING && promise.ballot() == promised) {
            // That vote may have been one of a majority.
            if (promise.voted() > best) {
                best = promise.voted();
                proposal = promise.vote();
            }
            count(from);
        }
    }

    private void begin(Phase next) {
        phase = next;
        answers = Ranks.of(self);
        ask();
        count(self);
    }

    private void count(int from) {
        answers = answers.union(Ranks.of(from));
        if (!Voters.isMajority(answers, voters())) {
            return;
        } else if (phase == Phase.PREPARING) {
            voted = promised;
            vote = proposal;
            begin(Phase.ACCEPTING);
        } else {
            choose();
        }
    }

    private void ask() {
        switch (phase) {
            case PREPARING -> send(voters().minus(answers), new Prepare(term, promised));
            case ACCEPTING -> send(voters().minus(answers), new Accept(term, promised, proposal));
            case LEAVING -> send(members.minus(Ranks.of(self)), new Install(term, with(List.of(proposal))));
            case IDLE -> {}
        }
    }

    private void choose() {
        if (proposal.lost().contains(self)) {
            phase = Phase.LEAVING;
            ask();
            if (members.minus(proposal.lost()).isEmpty()) {
                end();
            }
        } else {
            Ranks others = members.minus(Ranks.of(self));
            enter(List.of(proposal));
            send(others, new Install(term, recent));
        }
    }

    // Any member

    private void onInstall(int from, Install install) {
        List<Change> news = install.changes().stream()
                .filter(change -> change.term() > term)
                .toList();
        if (!news.isEmpty()) {
            // A change is forgotten only when every member has it.
            if (news.get(0).term() > term + 1
                    || news.stream().anyMatch(change -> change.lost().contains(self))) {
                end();
                return;
            }
            enter(news);
        }
        if (install.term() < term) {
            send(from, new Install(term, recent));
        }
    }

    private List<Change> with(List<Change> news) {
        return Stream.concat(recent.stream(), news.stream()).toList();
    }

    private void enter(List<Change> news) {
        recent = with(news);
        for (Change change : news) {
            term = change.term();
            members = change.applyTo(members);
            emit(new Changed(change));
        }
        promised = 0;
        voted = 0;
        vote = Change.NONE;
        phase = Phase.IDLE;
        answers = Ranks.of();
        best = 0;
        proposal = Change.NONE;
    }

    private void end() {
        ended = true;
        emit(new MembershipEffect.End());
    }
}
