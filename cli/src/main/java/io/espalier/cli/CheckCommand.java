package io.espalier.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.espalier.core.Shape;
import io.espalier.kit.BadInputException;
import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.TextFiles;
import io.espalier.kit.report.Counterexamples;
import io.espalier.kit.report.Timeline;
import io.espalier.kit.tlc.Behaviour;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.Verdict;
import io.espalier.kit.tlc.Verdict.Result;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.checkerframework.checker.nullness.qual.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "check", sortOptions = false, description = "Model-check the spec with TLC.")
final class CheckCommand extends Subcommand {
    @Parameters(paramLabel = "MODEL", description = "Models by name, or one FILE.tla. Default: the quick models.")
    List<String> names = new ArrayList<>();

    @Option(names = "--deep", description = "Check every model, the slow ones too.")
    boolean deep;

    @Option(names = "--list", description = "Name the models without checking them.")
    boolean list;

    @Option(names = "--shape", paramLabel = "S", description = "Your own bounds: the shape. Default: radix:2.")
    @Nullable
    Shape shape;

    @Option(names = "--nodes", paramLabel = "N", description = "Your own bounds: the nodes. Default: 3.")
    @Nullable
    Integer nodes;

    @Option(names = "--rounds", paramLabel = "R", description = "Your own bounds: the rounds. Default: 2.")
    @Nullable
    Integer rounds;

    @Option(names = "--config", paramLabel = "FILE", description = "For FILE.tla. Default: FILE.cfg.")
    @Nullable
    Path config;

    @Option(
            names = "--tla2tools",
            paramLabel = "JAR",
            description = "Use this official TLC. The bundled one lacks ALIAS, Json and other newer features.")
    @Nullable
    Path jar;

    @Mixin
    Picture picture = new Picture();

    @Mixin
    JUnitReport report = new JUnitReport();

    private @Nullable Timeline drawn;
    private boolean drewSurprise;

    @Override
    public Integer call() {
        List<Model> models = chosen();
        Tlc tlc = jar == null ? Tlc.bundled() : Tlc.official(jar);
        ObjectNode result = object();
        ArrayNode rows = result.putArray("models");
        boolean surprised = false;
        boolean broken = false;
        for (Model model : models) {
            ObjectNode row = rows.addObject()
                    .put("name", model.name())
                    .put("expected", model.meantToViolate() == null ? "holds" : "violated");
            if (list) {
                say(model.name());
                continue;
            }
            if (json) {
                note("Checking " + model.name() + ", " + rows.size() + " of " + models.size() + ".");
            }
            Verdict verdict = check(tlc, model, row);
            broken |= verdict.result() == Result.BROKEN;
            surprised |= verdict.result() != Result.BROKEN && !verdict.isExpectedOf(model);
        }
        sayJson(result);
        report.write("espalier.check");
        if (drawn != null) {
            picture.draw(drawn);
        }
        return surprised ? Exit.VIOLATED : broken ? Exit.NO_VERDICT : Exit.OK;
    }

    private List<Model> chosen() {
        boolean ownBounds = shape != null || nodes != null || rounds != null;
        boolean ownSpec = names.stream().anyMatch(name -> name.endsWith(".tla"));
        if ((ownBounds && !names.isEmpty()) || (ownSpec && names.size() > 1) || (deep && !names.isEmpty())) {
            throw new BadInputException("give one of: model names, one FILE.tla, your own bounds, or --deep");
        } else if (config != null && !ownSpec) {
            throw new BadInputException("--config needs a FILE.tla");
        } else if (ownSpec) {
            String file = names.get(0);
            List<Path> inputs =
                    List.of(Path.of(file), config != null ? config : Path.of(file.replaceFirst("tla$", "cfg")));
            TextFiles.requireApart(picture.file, inputs);
            TextFiles.requireApart(report.file, inputs);
            return List.of(Models.read(inputs.get(0), inputs.get(1)));
        } else if (ownBounds) {
            return Models.bounded(
                    shape == null ? Shape.radix(2) : shape,
                    nodes == null ? 3 : nodes,
                    rounds == null ? 2 : rounds,
                    deep);
        } else if (!names.isEmpty()) {
            return names.stream().map(Models::named).toList();
        }
        return deep || list ? Models.inTiers("quick", "full", "deep") : Models.inTiers("quick");
    }

    private Verdict check(Tlc tlc, Model model, ObjectNode row) {
        long start = System.nanoTime();
        Verdict verdict =
                tlc.check(model, Runtime.getRuntime().availableProcessors(), line -> note(model.name() + ": " + line));
        double seconds = secondsSince(start);
        String outcome = verdict.describe(model);
        row.put("states", verdict.states())
                .put("result", verdict.result().name().toLowerCase(Locale.ROOT))
                .put("seconds", seconds);
        if (verdict.result() == Result.VIOLATED) {
            row.put("property", verdict.violated());
            if (!verdict.isExpectedOf(model)) {
                addStates(Behaviour.read(verdict.output()), row.putArray("counterexample"));
            }
        } else if (verdict.result() == Result.HOLDS) {
            verdict.unreached(model)
                    .forEach(witness -> row.withArray("unreached").add(witness));
        }
        say(String.format(
                Locale.ROOT, "%-26s %,10d states %6.1f s  %s", model.name(), verdict.states(), seconds, outcome));
        String story = verdict.result() == Result.VIOLATED ? tell(tlc, model, verdict) : "";
        if (verdict.isExpectedOf(model)) {
            report.passed(model.name(), seconds);
        } else if (verdict.result() == Result.BROKEN) {
            verdict.output().lines().forEach(line -> note(Timeline.printable(line)));
            report.broke(model.name(), seconds, verdict.output());
        } else {
            report.failed(model.name(), seconds, outcome, story + "\n\n" + verdict.output());
        }
        return verdict;
    }

    private static void addStates(Behaviour behaviour, ArrayNode states) {
        for (int index = 0; index < behaviour.states().size(); index++) {
            ObjectNode step = states.addObject();
            behaviour.actions().get(index).ifPresent(action -> step.put("action", action.name()));
            ObjectNode variables = step.putObject("state");
            behaviour.states().get(index).forEach((name, value) -> variables.put(name, value));
        }
    }

    /** The page shows the first counterexample that was not expected, or else the last witness. */
    private String tell(Tlc tlc, Model model, Verdict verdict) {
        boolean expected = verdict.isExpectedOf(model);
        boolean isCaseStudy = model.name().startsWith("slurm-");
        if (expected && !isCaseStudy && !picture.isWanted()) {
            return "";
        }
        Timeline story = Counterexamples.of(tlc, model, verdict);
        if (!drewSurprise) {
            drawn = story;
        }
        drewSurprise |= !expected;
        say(story.text());
        return story.text();
    }
}
