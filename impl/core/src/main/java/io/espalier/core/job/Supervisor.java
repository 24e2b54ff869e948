package io.espalier.core.job;

import io.espalier.core.machine.Input;
import io.espalier.core.machine.Machine;
import io.espalier.core.machine.StoredName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The launcher's rules for the lives of its jobs. Each method is the operator of that name in the spec's {@code SupervisorNode}. */
public final class Supervisor extends Machine {
    private static final int INTERRUPTED = 130;

    /** The input by which a host's daemon is ready for ranks. */
    @StoredName("offer")
    public record Offer(int host, int slots) implements Input {}

    /** The input by which a host's daemon is gone, or has not come. */
    @StoredName("lose")
    public record Lose(int host, String text) implements Input {}

    /** The input that opens a job. A sole job has the daemons to itself, and depends on all of them. */
    @StoredName("submit")
    public record Submit(int job, boolean isSole) implements Input {}

    /** The input that asks for a world with so many ranks on each host. A forced one may pass the slots. */
    @StoredName("start")
    public record Start(int job, int world, Map<Integer, Integer> need, boolean isForced) implements Input {}

    /** Of a job. */
    public enum Phase {
        OPEN,
        SETTLING,
        STOPPING,
        ENDED
    }

    /** Of a world. */
    public enum Stage {
        RUNNING,
        CLEANING
    }

    private static final class Job {
        Phase phase = Phase.OPEN;
        final boolean isSole;
        boolean hasStarted;
        boolean isInterrupted;
        boolean isSaid;
        int turns;
        final Causes causes = new Causes();

        Job(boolean isSole) {
            this.isSole = isSole;
        }

        /** What becomes of the ranks after the order to stop is not the cause. */
        boolean takesCauses() {
            return phase == Phase.OPEN || phase == Phase.SETTLING;
        }
    }

    private static final class World {
        final transient int number;
        final int job;
        final Map<Integer, Integer> need;
        Stage stage = Stage.RUNNING;
        final Set<Integer> awaited;

        World(Start start) {
            this.number = start.world();
            this.job = start.job();
            this.need = new HashMap<>(start.need());
            this.awaited = new HashSet<>(start.need().keySet());
        }
    }

    private final transient int mostTurns;
    private final Map<Integer, Integer> slots = new HashMap<>();
    private final Map<Integer, World> worlds = new TreeMap<>();
    private final Map<Integer, Job> jobs = new TreeMap<>();

    /** A rank that finalized before the cause came about gets {@code mostTurns} more waits to show that it failed. */
    public Supervisor(int mostTurns) {
        this.mostTurns = mostTurns;
    }

    /** Returns the host's free slots, which are none if it is down. */
    public int free(int host) {
        int free = slots.getOrDefault(host, 0);
        for (World world : worlds.values()) {
            free -= world.need.getOrDefault(host, 0);
        }
        return Math.max(0, free);
    }

    public Phase phase(int number) {
        Job job = jobs.get(number);
        return job == null ? Phase.ENDED : job.phase;
    }

    @Override
    protected void handle(Input input) {
        if (input instanceof Offer offer) {
            slots.put(offer.host(), offer.slots());
        } else if (input instanceof Lose loss) {
            onLose(loss.host(), loss.text());
        } else if (input instanceof Submit submission) {
            jobs.put(submission.job(), new Job(submission.isSole()));
        } else if (input instanceof Start start) {
            onStart(start);
        } else if (input instanceof JobInput ofJob) {
            Job job = jobs.get(ofJob.job());
            if (job != null) {
                onJob(job, ofJob);
                review(ofJob.job(), job);
            }
        } else {
            throw foreign(input);
        }
    }

    private void onJob(Job job, JobInput input) {
        if (input instanceof JobInput.OfRank event && job.takesCauses()) {
            job.causes.onRank(event);
        } else if (input instanceof JobInput.Fail failure && job.takesCauses()) {
            job.causes.onFail(failure.reason(), failure.status(), failure.text());
        } else if (input instanceof JobInput.Interrupt interrupt) {
            job.isInterrupted = true;
            if (job.takesCauses()) {
                job.causes.onFail(Cause.Reason.LAUNCHER, INTERRUPTED, interrupt.text());
            }
        } else if (input instanceof JobInput.Elapse elapse) {
            onElapse(input.job(), job, elapse.isBusy());
        } else if (input instanceof JobInput.Done done) {
            onDone(done);
        }
    }

    private void onStart(Start start) {
        Job job = jobs.get(start.job());
        boolean fits = start.need().entrySet().stream()
                .allMatch(need -> slots.containsKey(need.getKey())
                        && (start.isForced() || need.getValue() <= free(need.getKey())));
        if (job != null && job.phase == Phase.OPEN && fits) {
            job.hasStarted = true;
            worlds.put(start.world(), new World(start));
            emit(new JobEffect.Launch(start.world()));
        } else {
            emit(new JobEffect.Decline(start.world()));
        }
    }

    private void onDone(JobInput.Done done) {
        World world = worlds.get(done.world());
        if (world != null && world.stage == done.stage()) {
            world.awaited.remove(done.host());
            advance(world);
        }
    }

    private void advance(World world) {
        if (world.stage == Stage.RUNNING && world.awaited.isEmpty()) {
            clean(world);
        }
        if (world.awaited.isEmpty()) {
            worlds.remove(world.number);
            emit(new JobEffect.Free(world.number));
        }
    }

    private void clean(World world) {
        world.stage = Stage.CLEANING;
        world.awaited.addAll(world.need.keySet());
        emit(new JobEffect.Clean(world.number));
    }

    private void review(int number, Job job) {
        if (!hasWorld(number)) {
            if (job.hasStarted || !job.causes.isEmpty()) {
                if (job.phase != Phase.ENDED) {
                    end(number, job);
                }
                jobs.remove(number);
                emit(new JobEffect.Forget(number));
            }
        } else if (job.takesCauses() && job.isInterrupted) {
            stop(number, job);
        } else if (job.phase == Phase.OPEN && !job.causes.isEmpty()) {
            job.phase = Phase.SETTLING;
            emit(new JobEffect.Wait(number, job.phase));
        }
    }

    private void onElapse(int number, Job job, boolean isBusy) {
        if (job.phase == Phase.SETTLING && job.causes.mayBeOvertaken() && job.turns < mostTurns) {
            job.turns++;
            emit(new JobEffect.Wait(number, job.phase));
        } else if (job.phase == Phase.SETTLING) {
            stop(number, job);
        } else if (job.phase == Phase.STOPPING && isBusy && !job.isInterrupted) {
            say(number, job);
            emit(new JobEffect.Wait(number, job.phase));
        } else if (job.phase == Phase.STOPPING) {
            running(number).forEach(world -> clean(world));
            end(number, job);
        }
    }

    private void stop(int number, Job job) {
        job.phase = Phase.STOPPING;
        running(number).forEach(world -> emit(new JobEffect.Stop(world.number)));
        emit(new JobEffect.Wait(number, job.phase));
    }

    private void say(int number, Job job) {
        if (!job.isSaid && !job.causes.isEmpty()) {
            job.isSaid = true;
            emit(new JobEffect.Say(number, job.causes.first()));
        }
    }

    private void end(int number, Job job) {
        say(number, job);
        job.phase = Phase.ENDED;
        emit(new JobEffect.Finish(
                number, job.causes.isEmpty() ? 0 : job.causes.first().status()));
    }

    private void onLose(int host, String text) {
        slots.remove(host);
        jobs.forEach((number, job) -> {
            if (depends(number, job, host) && job.takesCauses()) {
                job.causes.onLoss(host, text);
            }
        });
        for (World world : List.copyOf(worlds.values())) {
            world.need.remove(host);
            world.awaited.remove(host);
            advance(world);
        }
        new TreeMap<>(jobs).forEach((number, job) -> review(number, job));
    }

    private boolean depends(int number, Job job, int host) {
        List<World> running = running(number);
        return running.stream().anyMatch(world -> world.need.containsKey(host))
                || (job.isSole && (!job.hasStarted || !running.isEmpty()));
    }

    private boolean hasWorld(int job) {
        return worlds.values().stream().anyMatch(world -> world.job == job);
    }

    private List<World> running(int job) {
        return worlds.values().stream()
                .filter(world -> world.job == job && world.stage == Stage.RUNNING)
                .toList();
    }
}
