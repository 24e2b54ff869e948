package io.espalier.launch.head;

import io.espalier.core.Ranks;
import io.espalier.core.job.Cause;
import java.util.List;

/** Puts a job's cause in words. */
final class CauseText {
    private static final List<String> SIGNALS =
            List.of("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM".split(" ", -1));

    private CauseText() {}

    /** Returns an empty string for a cause that needs no word. */
    static String of(Cause cause, HostTable hosts, List<RankTable> worlds) {
        return switch (cause.reason()) {
            case LAUNCHER, HOST, TIMEOUT -> cause.text();
            case LOST ->
                "the daemon on " + hosts.get(cause.subject()).name() + ranksOn(cause.subject(), worlds) + " "
                        + cause.text();
            case EXIT -> rank(cause, worlds) + " exited with status " + cause.code();
            case SIGNAL ->
                rank(cause, worlds) + " was killed by signal " + cause.code()
                        + (cause.code() <= SIGNALS.size() ? " (SIG" + SIGNALS.get(cause.code() - 1) + ")" : "");
            case EARLY -> rank(cause, worlds) + " exited with status 0 without finalizing";
            case MISSED -> rank(cause, worlds) + " exited with status 0, and a fence waits for it";
            case ABORT ->
                rank(cause, worlds) + " aborted with code " + cause.code()
                        + (cause.text().isEmpty() ? "" : ": " + cause.text());
        };
    }

    /** Of the latest world that has any. */
    private static String ranksOn(int host, List<RankTable> worlds) {
        String text = "";
        for (RankTable world : worlds) {
            text = world.on(host).isEmpty() ? text : " (" + world.number(world.on(host)) + ")";
        }
        return text;
    }

    private static String rank(Cause cause, List<RankTable> worlds) {
        RankTable world = worlds.get((int) worlds.stream()
                        .filter(each -> each.first() <= cause.subject())
                        .count()
                - 1);
        return world.name(Ranks.of(cause.subject() - world.first()));
    }
}
