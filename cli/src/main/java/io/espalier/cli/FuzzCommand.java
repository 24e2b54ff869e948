package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.check.Situation;
import io.espalier.kit.check.Violation;
import io.espalier.kit.driver.DrivenTarget;
import io.espalier.kit.named.NamedTarget;
import io.espalier.kit.sim.Breakdown;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Fault;
import io.espalier.kit.sim.NodeTarget;
import io.espalier.kit.sim.Run;
import io.espalier.kit.sim.SavedFailure;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Target;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "fuzz",
        sortOptions = false,
        showEndOfOptionsDelimiterInUsageHelp = true,
        description = "Run random schedules of calls, messages and faults on Espalier's nodes, or on your program.")
final class FuzzCommand extends Subcommand {
    private static final double SECONDS_BETWEEN_NOTES = 5;

    /** A failure with more may come of a limit that the program has on purpose. */
    private static final int FEW_NODES = 8;

    /** The script says by which path it was called. */
    private static final String ESPALIER = System.getProperty("espalier.command", "./espalier");

    @Parameters(paramLabel = "COMMAND", description = Driven.COMMAND)
    List<String> command = new ArrayList<>();

    @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same runs. Default: 1.")
    long seed = 1;

    @Option(names = "--runs", paramLabel = "N", description = "How many. Default: 10000, or 1000 for COMMAND.")
    @Nullable
    Long askedRuns;

    @Option(names = "--out", paramLabel = "DIR", description = "Where a failure is saved. Default: espalier-failures.")
    Path folder = Path.of("espalier-failures");

    @Mixin
    JUnitReport report = new JUnitReport();

    @Option(names = "--standbys", paramLabel = "K", description = "Fuzz named trees that have this many standbys.")
    @Nullable
    Integer standbys;

    @Option(names = "--mixed", description = "Put COMMAND's nodes and Espalier's in one tree.")
    boolean mixed;

    @Option(names = "--shape", paramLabel = "S", description = "Give COMMAND only this shape.")
    @Nullable
    Shape shape;

    @Option(names = "--faults", paramLabel = "A,B", description = "Inject only these, or 'none'.")
    @Nullable
    String faults;

    @Option(names = "--only", paramLabel = "GUARANTEE", description = "Search on when COMMAND breaks any other.")
    @Nullable
    String only;

    @Mixin
    ReachOptions reach = new ReachOptions();

    @Mixin
    Driven driven = new Driven();

    private final long start = System.nanoTime();
    private final ObjectNode result = object().put("verdict", "pass");
    private double lastNote;

    @Override
    public Integer call() {
        long runs = askedRuns != null ? askedRuns : command.isEmpty() ? 10_000 : 1_000;
        if (runs < 1) {
            throw new BadInputException("the number of runs must be at least 1");
        } else if (command.isEmpty() && (mixed || shape != null || only != null)) {
            throw new BadInputException("--mixed, --shape and --only need a program: -- COMMAND");
        } else if (command.isEmpty() && reach.isGiven()) {
            throw new BadInputException("--nodes, --groups, --rounds and --bytes need a program: -- COMMAND");
        } else if (standbys != null && (!command.isEmpty() || standbys < 0 || standbys > Script.MOST_STANDBYS)) {
            throw new BadInputException(
                    "--standbys is from 0 to " + Script.MOST_STANDBYS + ", and only for Espalier's own nodes");
        }
        int status = Driven.isGiven(spec, command) ? fuzzProgram(runs) : fuzzNodes(runs);
        sayJson(result);
        report.write("espalier.fuzz");
        return status;
    }

    private int fuzzNodes(long runs) {
        Integer named = standbys;
        Set<Fault> possible = named == null ? Fault.tolerated() : NamedTarget.possibleFaults();
        Set<Fault> allowed = askedFaults(possible).orElse(possible);
        Target target = named == null ? new NodeTarget(allowed) : new NamedTarget(named, allowed);
        Campaign campaign = run(target, runs);
        if (campaign.failure().isEmpty()) {
            pass("Every guarantee", campaign.runs(), campaign.deliveries());
        }
        for (Situation situation : named == null ? Situation.ofNumberedTrees() : Situation.ofNamedTrees()) {
            String name = situation.name().toLowerCase(Locale.ROOT).replace('_', '-');
            long reached = campaign.reached().getOrDefault(situation, 0L);
            result.withObjectProperty("reached").put(name, reached);
            if (campaign.failure().isEmpty()) {
                say(String.format(Locale.ROOT, "%,10d runs reached: %s", reached, name));
            }
        }
        if (campaign.failure().isEmpty()) {
            sayFaults(campaign, possible);
        }
        return campaign.failure().map(run -> fail(campaign, run)).orElse(Exit.OK);
    }

    private int fuzzProgram(long runs) {
        DrivenTarget.Options options = new DrivenTarget.Options(
                Optional.ofNullable(shape), askedFaults(Fault.ofDriver()), mixed, reach.bounds());
        Optional.ofNullable(only).ifPresent(DrivenTarget::requireGuarantee);
        try (DrivenTarget target = driven.target(command, options)) {
            Campaign campaign = run(target, runs);
            return campaign.failure().map(run -> fail(campaign, run)).orElseGet(() -> pass(campaign, target));
        } catch (Breakdown breakdown) {
            count(0, 0);
            return giveUp(breakdown);
        }
    }

    private Campaign run(Target target, long runs) {
        Campaign campaign =
                Campaign.run(target, seed, runs, Optional.ofNullable(only), done -> showProgress(done, runs));
        count(campaign.runs(), campaign.deliveries());
        return campaign;
    }

    private Optional<Set<Fault>> askedFaults(Set<Fault> among) {
        return Optional.ofNullable(faults).map(names -> {
            Set<Fault> parsed = EnumSet.noneOf(Fault.class);
            for (String name : names.equals("none") ? new String[0] : names.split(",", -1)) {
                parsed.add(Fault.parse(name.strip(), among));
            }
            return parsed;
        });
    }

    private void showProgress(long done, long runs) {
        if (secondsSince(start) - lastNote >= SECONDS_BETWEEN_NOTES) {
            lastNote = secondsSince(start);
            note(String.format(Locale.ROOT, "%,d of %,d runs are done", done, runs));
        }
    }

    private void count(long runs, long deliveries) {
        result.put("seed", seed).put("runs", runs).put("deliveries", deliveries).put("seconds", secondsSince(start));
    }

    private void pass(String what, long runs, long deliveries) {
        double seconds = secondsSince(start);
        say(String.format(
                Locale.ROOT,
                "%s held in %,d runs of seed %d: %,d deliveries in %.1f s.",
                what,
                runs,
                seed,
                deliveries,
                seconds));
        report.passed("seed " + seed, seconds);
    }

    private int pass(Campaign campaign, DrivenTarget target) {
        if (campaign.passedOver() > 0) {
            String why = "no run broke " + only + ", but " + campaign.passedOver() + " ended early by breaking another";
            note("espalier: no verdict: " + why);
            result.put("verdict", "inconclusive").put("reason", why);
            report.broke("seed " + seed, secondsSince(start), why);
            return Exit.NO_VERDICT;
        }
        pass(String.join(", ", target.checked()), campaign.runs(), campaign.deliveries());
        ArrayNode checked = result.putArray("checked");
        target.checked().forEach(name -> checked.add(name));
        sayUnchecked(target.unchecked(), result);
        result.put("needs", target.needs().toString());
        target.needs().leavesOut().ifPresent(what -> {
            result.put("waived", what);
            say("Not checked, as the program declares \"needs\":\"" + target.needs() + "\": " + what + ".");
        });
        sayFaults(campaign, Fault.ofDriver());
        ReachOptions.report(this, target.reach(), result);
        return Exit.OK;
    }

    private void sayFaults(Campaign campaign, Set<Fault> all) {
        List<String> struck = new ArrayList<>();
        List<String> spared = new ArrayList<>();
        for (Fault fault : all) {
            long runs = campaign.struck().getOrDefault(fault, 0L);
            result.withObjectProperty("faults").put(fault.toString(), runs);
            (runs > 0 ? struck : spared).add(runs > 0 ? fault + " " + runs : fault.toString());
        }
        say("Runs with each fault: " + (struck.isEmpty() ? "none" : String.join(", ", struck)) + ".");
        if (!spared.isEmpty()) {
            say("Faults not tried: " + String.join(", ", spared) + ".");
        }
    }

    private int fail(Campaign campaign, Run run) {
        if (run.breakdown().isPresent()) {
            Breakdown breakdown = run.breakdown().orElseThrow();
            var unused = save(run);
            result.put("steps", run.script().actions().size());
            return giveUp(breakdown);
        }
        result.put("repeats", campaign.repeats());
        if (!campaign.repeats()) {
            note("This failure did not repeat on new processes, so it is not shrunk. The program may read a clock or"
                    + " random numbers, or keep state across 'start'.");
        }
        Violation violation = run.violation().orElseThrow();
        int steps = run.script().actions().size();
        result.put("verdict", "violation")
                .put("property", violation.property())
                .put("reason", violation.reason())
                .put("steps", steps);
        say("Run " + campaign.runs() + " of seed " + seed + " failed. Steps in its schedule: " + steps
                + ". The story:");
        String details = save(run);
        report.failed("seed " + seed, secondsSince(start), String.valueOf(violation.getMessage()), details);
        return Exit.VIOLATED;
    }

    private int giveUp(Breakdown breakdown) {
        Driven.report(this, breakdown, result);
        report.broke("seed " + seed, secondsSince(start), breakdown.what() + "\n" + breakdown.errors());
        return Exit.NO_VERDICT;
    }

    /** Returns the story and the schedule. */
    private String save(Run run) {
        Script script = run.script();
        try {
            SavedFailure saved = SavedFailure.in(folder, run, command);
            String told = saved.report(ESPALIER);
            say(told);
            if (!command.isEmpty() && script.setup().size() > FEW_NODES) {
                say("This run has " + script.setup().size()
                        + " nodes. For a program that is meant for fewer, give --nodes.");
            }
            result.put("schedule", saved.schedule().toString()).put("replay", saved.command(ESPALIER));
            return told + "\n\n" + script.text();
        } catch (BadInputException e) {
            note("espalier: " + e.getMessage() + ". So here is the schedule:\n" + script.text());
            return script.text();
        }
    }
}
