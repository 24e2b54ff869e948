package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.driver.Breakdown;
import io.espalier.kit.driver.Fault;
import io.espalier.kit.driver.Fleet;
import io.espalier.kit.driver.Run;
import io.espalier.kit.driver.Trial;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Script;
import io.espalier.kit.sim.Situation;
import io.espalier.kit.sim.Violation;
import io.espalier.kit.story.Saved;
import io.espalier.kit.story.Stories;
import io.espalier.kit.story.Story;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "fuzz",
        sortOptions = false,
        showEndOfOptionsDelimiterInUsageHelp = true,
        description = "Run random schedules of calls, messages and faults on the core, or on your program.")
final class FuzzCommand extends Subcommand {
    private static final double SECONDS_BETWEEN_NOTES = 5;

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

    @Option(names = "--mixed", description = "Put COMMAND's nodes and Espalier's in one tree.")
    boolean mixed;

    @Option(names = "--shape", paramLabel = "S", description = "Give COMMAND only this shape.")
    @Nullable
    Shape shape;

    @Option(names = "--faults", paramLabel = "A,B", description = "Inject these, or 'none', whatever COMMAND declares.")
    @Nullable
    String faults;

    @Option(names = "--only", paramLabel = "GUARANTEE", description = "Search on when COMMAND breaks any other.")
    @Nullable
    String only;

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
        } else if (command.isEmpty() && (mixed || shape != null || faults != null || only != null)) {
            throw new BadInputException("--mixed, --shape, --faults and --only need a program: -- COMMAND");
        }
        int status = Driven.isGiven(spec, command) ? fuzzProgram(runs) : fuzzCore(runs);
        sayJson(result);
        report.write("espalier.fuzz");
        return status;
    }

    private int fuzzCore(long runs) {
        Campaign campaign = Campaign.run(seed, runs, done -> showProgress(done, runs));
        count(campaign.runs(), campaign.deliveries());
        if (campaign.failure().isEmpty()) {
            pass("Every guarantee", campaign.runs(), campaign.deliveries());
        }
        for (Situation situation : Situation.values()) {
            String name = situation.name().toLowerCase(Locale.ROOT).replace('_', '-');
            long reached = campaign.reached().getOrDefault(situation, 0L);
            result.withObjectProperty("reached").put(name, reached);
            if (campaign.failure().isEmpty()) {
                say(String.format(Locale.ROOT, "%,10d runs reached: %s", reached, name));
            }
        }
        return campaign.failure()
                .map(run -> fail(campaign.runs(), run.violation().orElseThrow(), run.script(), Stories::of))
                .orElse(Exit.OK);
    }

    private int fuzzProgram(long runs) {
        Trial.Plan plan = new Trial.Plan(
                seed,
                runs,
                Optional.ofNullable(shape),
                Optional.ofNullable(faults).map(FuzzCommand::parseFaults),
                Optional.ofNullable(only),
                mixed);
        try (Fleet fleet = driven.fleet(command)) {
            Trial trial = Trial.run(fleet, plan, done -> showProgress(done, runs));
            count(trial.runs(), trial.deliveries());
            return trial.failure().map(run -> fail(trial, run)).orElseGet(() -> pass(trial));
        } catch (Breakdown breakdown) {
            count(0, 0);
            return giveUp(breakdown);
        }
    }

    private static Set<Fault> parseFaults(String names) {
        Set<Fault> parsed = EnumSet.noneOf(Fault.class);
        for (String name : names.equals("none") ? new String[0] : names.split(",", -1)) {
            parsed.add(Fault.parse(name.strip()));
        }
        return parsed;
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

    private int pass(Trial trial) {
        if (trial.passedOver() > 0) {
            String why = "no run broke " + only + ", but " + trial.passedOver() + " ended early by breaking another";
            note("espalier: no verdict: " + why);
            result.put("verdict", "inconclusive").put("reason", why);
            report.broke("seed " + seed, secondsSince(start), why);
            return Exit.NO_VERDICT;
        }
        pass(String.join(", ", trial.checked()), trial.runs(), trial.deliveries());
        ArrayNode checked = result.putArray("checked");
        trial.checked().forEach(name -> checked.add(name));
        sayUnchecked(trial.unchecked(), result);
        List<String> struck = new ArrayList<>();
        List<String> spared = new ArrayList<>();
        for (Fault fault : Fault.values()) {
            long runs = trial.struck().getOrDefault(fault, 0L);
            result.withObjectProperty("faults").put(fault.toString(), runs);
            (runs > 0 ? struck : spared).add(runs > 0 ? fault + " " + runs : fault.toString());
        }
        say("Runs with each fault: " + (struck.isEmpty() ? "none" : String.join(", ", struck)) + ".");
        if (!spared.isEmpty()) {
            say("Faults not tried: " + String.join(", ", spared) + ".");
        }
        return Exit.OK;
    }

    private int fail(Trial trial, Run run) {
        if (run.breakdown().isPresent()) {
            Breakdown breakdown = run.breakdown().orElseThrow();
            var unused = save("Inconclusive", breakdown.what(), run.script(), run::story);
            return giveUp(breakdown);
        }
        result.put("repeats", trial.repeats());
        if (!trial.repeats()) {
            note("This failure did not repeat on new processes, so it is not shrunk. The program may read a clock or"
                    + " random numbers, or keep state across 'start'.");
        }
        return fail(trial.runs(), run.violation().orElseThrow(), run.script(), run::story);
    }

    private int fail(long run, Violation violation, Script script, BiFunction<String, Script, Story> story) {
        int steps = script.actions().size();
        result.put("verdict", "violation")
                .put("property", violation.property())
                .put("reason", violation.reason())
                .put("steps", steps);
        say("Run " + run + " of seed " + seed + " failed. Steps in its schedule: " + steps + ". The story:");
        String details = save(violation.property(), violation.reason(), script, story);
        report.failed("seed " + seed, secondsSince(start), String.valueOf(violation.getMessage()), details);
        return Exit.VIOLATED;
    }

    private int giveUp(Breakdown breakdown) {
        Driven.report(this, breakdown, result);
        report.broke("seed " + seed, secondsSince(start), breakdown.what() + "\n" + breakdown.errors());
        return Exit.NO_VERDICT;
    }

    /** Returns the story and the schedule. */
    private String save(String what, String why, Script script, BiFunction<String, Script, Story> story) {
        try {
            Saved saved = Saved.in(folder, what, why, script, story, command);
            String told = saved.report(ESPALIER);
            say(told);
            result.put("schedule", saved.schedule().toString()).put("replay", saved.command(ESPALIER));
            return told + "\n\n" + script.text();
        } catch (BadInputException e) {
            note("espalier: " + e.getMessage() + ". So here is the schedule:\n" + script.text());
            return script.text();
        }
    }
}
