package io.espalier.kit.replay;

import io.espalier.core.job.Cause;
import io.espalier.core.job.JobInput;
import io.espalier.core.job.Supervisor;
import io.espalier.core.machine.Input;
import io.espalier.core.machine.Layout;
import io.espalier.core.machine.Machine;
import io.espalier.kit.Term;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Ties {@link Supervisor} to the modules {@code Jobs} and {@code SupervisorSolo}. */
record SupervisorSubject(int turns) implements TermSubjects.Treeless {
    @Override
    public Machine create(int node, Layout layout, Term initial) {
        return new Supervisor(turns);
    }

    @Override
    public Input input(Term input) {
        return switch (input.kind()) {
            case "offer" ->
                new Supervisor.Offer(
                        input.get("host").number(), input.get("slots").number());
            case "lose" ->
                new Supervisor.Lose(
                        input.get("host").number(), input.get("text").text());
            default -> ofJob(input.get("job").number(), input);
        };
    }

    private static Input ofJob(int job, Term input) {
        return switch (input.kind()) {
            case "submit" -> new Supervisor.Submit(job, input.get("isSole").flag());
            case "start" ->
                new Supervisor.Start(
                        job,
                        input.get("world").number(),
                        need(input.get("need")),
                        input.get("isForced").flag());
            case "rank" ->
                new JobInput.OfRank(
                        job,
                        input.get("rank").number(),
                        JobInput.Event.valueOf(constant(input, "event")),
                        input.get("code").number(),
                        input.get("text").text());
            case "fail" ->
                new JobInput.Fail(
                        job,
                        Cause.Reason.valueOf(constant(input, "reason")),
                        input.get("status").number(),
                        input.get("text").text());
            case "interrupt" -> new JobInput.Interrupt(job, input.get("text").text());
            case "elapse" -> new JobInput.Elapse(job, input.get("isBusy").flag());
            default ->
                new JobInput.Done(
                        job,
                        input.get("world").number(),
                        input.get("host").number(),
                        Supervisor.Stage.valueOf(constant(input, "stage")));
        };
    }

    private static String constant(Term input, String field) {
        return input.get(field).text().toUpperCase(Locale.ROOT);
    }

    private static Map<Integer, Integer> need(Term function) {
        Map<Integer, Integer> need = new HashMap<>();
        for (int host : function.arguments()) {
            need.put(host, function.get((long) host).number());
        }
        return need;
    }
}
