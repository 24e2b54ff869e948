package io.espalier.launch.pmix;

import com.sun.jna.Pointer;
import io.espalier.launch.control.Call;
import io.espalier.launch.control.Program;
import io.espalier.launch.control.Reply;
import io.espalier.launch.os.Background;
import io.espalier.launch.pmi.RankServices;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The upcall that starts a world, which the launcher answers once all its ranks run. */
final class SpawnCall {
    /** The offsets within a {@code pmix_app_t}, which starts with the program. */
    private static final int ARGUMENTS = 8;

    private static final int VARIABLES = 16;
    private static final int DIRECTORY = 24;
    private static final int RANKS = 32;
    private static final int INFOS = 40;
    private static final int INFO_COUNT = 48;
    private static final int APP_BYTES = 56;

    /** These would change where or what is started, so they cannot be passed over. */
    private static final List<String> NOT_SERVED = List.of(
            "pmix.hostfile",
            "pmix.addhost",
            "pmix.addhostfile",
            "pmix.ppr",
            "pmix.mapby",
            "pmix.rankby",
            "pmix.bindto",
            "pmix.preloadbin",
            "pmix.preloadfiles",
            "pmix.envar.unset",
            "pmix.envar.prepnd",
            "pmix.envar.appnd");

    private final Namespaces namespaces;
    private final LateCalls calls;

    SpawnCall(Namespaces namespaces, LateCalls calls) {
        this.namespaces = namespaces;
        this.calls = calls;
    }

    int spawn(
            Pointer proc,
            Pointer infos,
            long infoCount,
            Pointer apps,
            long appCount,
            Pointer callback,
            Pointer context) {
        Optional<RankServices> parent = namespaces.services(namespaces.world(proc));
        if (parent.isEmpty()) {
            return Layouts.NOT_FOUND;
        }
        List<Call.App> programs = new ArrayList<>();
        for (long index = 0; index < appCount; index++) {
            Pointer app = apps.share(index * APP_BYTES);
            List<Pointer> directives = new ArrayList<>(Layouts.each(infos, infoCount));
            directives.addAll(Layouts.each(app.getPointer(INFOS), app.getLong(INFO_COUNT)));
            for (Pointer directive : directives) {
                if (NOT_SERVED.contains(directive.getString(0))) {
                    parent.orElseThrow()
                            .note("rank " + Layouts.rank(proc) + " cannot spawn: the info key '"
                                    + directive.getString(0) + "' is not served");
                    return Layouts.NOT_SUPPORTED;
                }
            }
            programs.add(read(app, directives));
        }
        var unused = parent.orElseThrow()
                .ask(Layouts.rank(proc), new Call.Spawn(programs, List.of()))
                .thenAccept(reply ->
                        Background.start("pmix-spawned", () -> calls.run(() -> answer(reply, callback, context))));
        return Layouts.SUCCESS;
    }

    private void answer(Reply reply, Pointer callback, Pointer context) throws IOException {
        if (reply instanceof Reply.World world) {
            var unused = namespaces.learn(world.info());
            calls.answer(
                    callback, Layouts.SUCCESS, namespaces.name(world.info().number()), Pointer.nativeValue(context));
        } else {
            calls.answer(callback, Layouts.FAILED_TO_LAUNCH, Libpmix.NULL, Pointer.nativeValue(context));
        }
    }

    private static Call.App read(Pointer app, List<Pointer> directives) {
        List<String> command = new ArrayList<>(List.of(Layouts.raw(app, 0)));
        Layouts.raws(app.getPointer(ARGUMENTS)).stream().skip(1).forEach(argument -> command.add(argument));
        List<String> variables = new ArrayList<>(Layouts.raws(app.getPointer(VARIABLES)));
        String directory = Layouts.raw(app, DIRECTORY);
        String hosts = "";
        for (Pointer directive : directives) {
            String key = directive.getString(0);
            short type = directive.getShort(Layouts.INFO_TYPE);
            if (type == Layouts.STRING && key.equals("pmix.wdir")) {
                directory = Layouts.raw(directive, Layouts.INFO_VALUE);
            } else if (type == Layouts.STRING && key.equals("pmix.host")) {
                hosts = Layouts.raw(directive, Layouts.INFO_VALUE);
            } else if (type == Layouts.VARIABLE) {
                // Of two entries for one name, the first counts.
                variables.add(
                        key.equals("pmix.envar.set") ? 0 : variables.size(),
                        Layouts.raw(directive, Layouts.INFO_VALUE) + "="
                                + Layouts.raw(directive, Layouts.INFO_VALUE + Long.BYTES));
            }
        }
        return new Call.App(new Program(command, variables, directory), app.getInt(RANKS), hosts);
    }
}
