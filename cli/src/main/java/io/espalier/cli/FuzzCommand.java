package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.kit.BadInputException;
import io.espalier.kit.sim.Campaign;
import io.espalier.kit.sim.Simulator;
import io.espalier.kit.sim.Situation;
import io.espalier.kit.sim.Violation;
import io.espalier.kit.story.Saved;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "fuzz",
        sortOptions = false,
        description = "Run random schedules of calls, messages and faults on the core.")
final class FuzzCommand extends Subcommand {
    private static final double SECONDS_BETWEEN_NOTES = 5;

    @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same runs. Default: 1.")
    long seed = 1;

    @Option(names = "--runs", paramLabel = "N", description = "The number of schedules. Default: 10000.")
    long runs = 10_000;

    @Option(names = "--out", paramLabel = "DIR", description = "Where a failure is saved. Default: espalier-failures.")
    Path folder = Path.of("espalier-failures");

    @Mixin
    JUnitReport report = new JUnitReport();

    private double lastNote;

    @Override
    public Integer call() {
        if (runs < 1) {
            throw new BadInputException("the number of runs must be at least 1");
        }
        long start = System.nanoTime();
        Campaign campaign = Campaign.run(seed, runs, done -> showProgress(done, secondsSince(start)));
        double seconds = secondsSince(start);
        ObjectNode result = object().put("verdict", campaign.failure().isEmpty() ? "pass" : "violation")
                .put("seed", seed)
                .put("runs", campaign.runs())
                .put("deliveries", campaign.deliveries())
                .put("seconds", seconds);
        for (Situation situation : Situation.values()) {
            result.withObjectProperty("reached")
                    .put(name(situation), campaign.reached().getOrDefault(situation, 0L));
        }
        campaign.failure()
                .ifPresentOrElse(failure -> fail(campaign, failure, seconds, result), () -> pass(campaign, seconds));
        sayJson(result);
        report.write("espalier.fuzz");
        return campaign.failure().isEmpty() ? Exit.OK : Exit.VIOLATED;
    }

    private void showProgress(long done, double seconds) {
        if (seconds - lastNote >= SECONDS_BETWEEN_NOTES) {
            lastNote = seconds;
            note(String.format(Locale.ROOT, "%,d of %,d runs have passed", done, runs));
        }
    }

    private void pass(Campaign campaign, double seconds) {
        say(String.format(
                Locale.ROOT,
                "Every guarantee held in %,d runs of seed %d: %,d deliveries in %.1f s.",
                campaign.runs(),
                seed,
                campaign.deliveries(),
                seconds));
        for (Situation situation : Situation.values()) {
            say(String.format(
                    Locale.ROOT,
                    "%,10d runs reached: %s",
                    campaign.reached().getOrDefault(situation, 0L),
                    name(situation)));
        }
        report.passed("seed " + seed, seconds);
    }

    private void fail(Campaign campaign, Simulator.Result failure, double seconds, ObjectNode result) {
        int steps = failure.script().actions().size();
        Violation violation = failure.violation().orElseThrow();
        result.put("property", violation.property()).put("steps", steps);
        say("Run " + campaign.runs() + " of seed " + seed + " failed, and shrank to " + steps + " steps.");
        String details = failure.script().text();
        try {
            Saved saved = Saved.in(folder, failure);
            say(saved.report());
            result.put("schedule", saved.schedule().toString()).put("replay", saved.command());
            details = saved.report() + "\n\n" + details;
        } catch (BadInputException e) {
            note("espalier: " + e.getMessage() + ". So here is the schedule:\n" + details);
        }
        report.failed("seed " + seed, seconds, violation.property() + ": " + violation.reason(), details);
    }

    private static String name(Situation situation) {
        return situation.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
