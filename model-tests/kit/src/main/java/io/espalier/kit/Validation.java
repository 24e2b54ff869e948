package io.espalier.kit;

import io.espalier.core.node.TraceFormat;
import io.espalier.kit.history.Coverage;
import io.espalier.kit.history.History;
import io.espalier.kit.history.HistoryReader;
import io.espalier.kit.history.Projection;
import io.espalier.kit.history.ServiceSpecs;
import io.espalier.kit.history.SpecViolation;
import io.espalier.kit.report.Timeline;
import io.espalier.kit.report.Timelines;
import io.espalier.kit.trace.Trace;
import io.espalier.kit.trace.TraceValidator;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * The verdict on the files of one run, which hold a history or a trace.
 *
 * @param barrierRounds the completed rounds in which a member that left too early would have been noticed
 * @param unchecked the guarantees on which the files have no bearing, each with the reason
 * @param story the run up to the rejected line
 */
public record Validation(
        int events,
        long completedRounds,
        long barrierRounds,
        Map<String, String> unchecked,
        Optional<Rejection> rejection,
        Supplier<Timeline> story) {

    /** Each step costs the protocols' specs time in proportion to the nodes. This many take some seconds. */
    private static final long MOST_STEPS_TIMES_NODES = 200_000;

    /**
     * Throws a {@link BadInputException} that names the file and line.
     *
     * @param everyStep whether even a large trace is also taken through the protocols' specs
     */
    public static Validation of(List<Path> files, boolean everyStep) {
        Set<Path> seen = new HashSet<>();
        Reader reader = new Reader();
        for (Path file : files) {
            if (!seen.add(file.toAbsolutePath().normalize())) {
                throw new BadInputException(file + ": given twice");
            }
            JsonLines.read(file, reader::take);
        }
        return reader.judge(files.get(0), everyStep);
    }

    public static Validation of(String title, History history) {
        History.Finding finding = withSpecs(history::judge);
        Optional<Rejection> rejection = finding.violation().map(Validation::rejection);
        Coverage coverage = Coverage.of(history, /* inOrder= */ false);
        return new Validation(
                history.events().size(),
                finding.completedRounds(),
                coverage.barrierRounds(),
                coverage.unchecked(),
                rejection,
                () -> Timelines.of(title, finding, rejection));
    }

    public static Validation of(String title, Trace trace, boolean everyStep) {
        History history = Projection.of(trace);
        History.Finding finding = withSpecs(history::judgeInOrder);
        Optional<Rejection> broken = finding.violation().map(Validation::rejection);
        Optional<Rejection> departure = Optional.empty();
        Coverage coverage = Coverage.of(history, /* inOrder= */ true);
        Map<String, String> unchecked = new LinkedHashMap<>(coverage.unchecked());
        unchecked.put("EveryCallReturns", "a trace may end at any step");
        if (!everyStep && (long) trace.events().size() * trace.setup().maxSize() > MOST_STEPS_TIMES_NODES) {
            unchecked.put("Protocols", "the trace is large and --every-step is not given");
        } else {
            departure = TraceValidator.validate(trace);
            if (trace.setup().isNamed()) {
                unchecked.put(
                        "Protocols",
                        "a named tree's fences, messages and broadcasts are judged only by their services");
            }
        }
        Optional<Rejection> verdict =
                departure.map(step -> broken.map(step::leadingTo).orElse(step)).or(() -> broken);
        return new Validation(
                trace.events().size(),
                finding.completedRounds(),
                coverage.barrierRounds(),
                unchecked,
                verdict,
                () -> Timelines.of(title, trace, verdict));
    }

    private static History.Finding withSpecs(Function<ServiceSpecs, History.Finding> judgement) {
        try (ServiceSpecs specs = new ServiceSpecs()) {
            return judgement.apply(specs);
        }
    }

    private static Rejection rejection(SpecViolation violation) {
        return new Rejection(
                violation.at().place(),
                violation.at().node(),
                violation.property(),
                violation.reason(),
                violation.allowed());
    }

    /** The first line says which format the others have. A file may be a pipe, so it is read only once. */
    private static final class Reader {
        private final Trace.Reader trace = new Trace.Reader();
        private @Nullable HistoryReader history;
        private boolean started;

        void take(SourceLine place, Fields line) {
            if (!started) {
                started = true;
                if (!line.has("format")) {
                    throw new BadInputException("the first line must be a header, such as {\"format\":\""
                            + HistoryReader.FORMAT + "\",\"version\":1,\"groups\":{\"world\":[0,1]}}");
                }
                String format = line.oneOf("format", List.of(HistoryReader.FORMAT, TraceFormat.NAME));
                history = format.equals(HistoryReader.FORMAT) ? new HistoryReader(line) : null;
            }
            if (history != null) {
                history.take(place, line);
            } else {
                trace.take(place, line);
            }
        }

        Validation judge(Path first, boolean everyStep) {
            String title = String.valueOf(first.getFileName());
            return history != null ? of(title, history.finish(first)) : of(title, trace.finish(first), everyStep);
        }
    }
}
