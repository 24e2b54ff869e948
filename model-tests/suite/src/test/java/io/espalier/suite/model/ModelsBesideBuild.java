package io.espalier.suite.model;

import io.espalier.kit.Model;
import io.espalier.kit.Models;
import io.espalier.kit.tlc.Tlc;
import io.espalier.kit.tlc.TlcMain;
import io.espalier.kit.tlc.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;

/**
 * Checks the models of these tiers, as {@code ModelCheckTest} does. CI runs it from this source file at the lowest
 * priority, so that TLC gets whatever time the build leaves idle. It must therefore use nothing but the kit.
 *
 * <p>The first argument is a file of the models that have passed. They are skipped, so a second run does the rest.
 */
final class ModelsBesideBuild {
    private ModelsBesideBuild() {}

    public static void main(String[] arguments) {
        TlcMain.endWithParent();
        int status = 1;
        try {
            status = allPass(Path.of(arguments[0]), Arrays.copyOfRange(arguments, 1, arguments.length)) ? 0 : 1;
        } catch (IOException | RuntimeException | Error e) {
            System.out.println("TLC FAILED: " + e);
        } finally {
            // TLC's threads would keep the JVM alive, and its shutdown hooks have nothing to do here.
            Runtime.getRuntime().halt(status);
        }
    }

    private static boolean allPass(Path passed, String[] tiers) throws IOException {
        List<Model> models = Models.inTiers(tiers);
        List<String> skipped = Files.readAllLines(passed);
        for (Model model : models) {
            if (!skipped.contains(model.name())) {
                if (!isAsExpected(model)) {
                    return false;
                }
                Files.write(passed, List.of(model.name()), StandardOpenOption.APPEND);
            }
        }
        return !models.isEmpty();
    }

    private static boolean isAsExpected(Model model) {
        int workers = Models.isBrief(model.name()) ? 1 : Runtime.getRuntime().availableProcessors();
        Verdict verdict = Tlc.inThisJvm().check(model, workers, line -> {});
        boolean isExpected = verdict.isExpectedOf(model);
        System.out.println(
                isExpected
                        ? String.format("%-30s %,10d states", model.name(), verdict.states())
                        : String.format("%s FAILED:%n%s", model.name(), verdict.output()));
        return isExpected;
    }
}
