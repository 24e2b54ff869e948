package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.function.Consumer;
import tlc2.TLC;
import tlc2.output.EC;
import tlc2.tool.liveness.LiveWorker;
import tlc2.util.BufferedRandomAccessFile;
import util.ToolIO;

/** Runs TLC's search in this JVM, so that each model profits from the code that was compiled for those before it. */
final class InProcessTlc implements Tlc {
    @Override
    public Verdict check(Model model, int workers, Consumer<String> progress) {
        if (model.walks() > 0) {
            throw new IllegalArgumentException(model.name() + ": TLC's random walks need a JVM of their own");
        }
        TlcMain.listenOnLoopbackOnly();
        TlcStatics.acquire();
        Model watched = Witnesses.watching(model);
        try (Workspace workspace = Workspace.of(watched)) {
            // TLC remembers that it found a cycle, and would report that for each later model without a search.
            reset(LiveWorker.class, "errFoundByThread", -1);
            // Closing a file puts its buffer into this pool twice, so two of the next model's files would share it.
            reset(BufferedRandomAccessFile.class, "numAvailBuffs", 0);
            int status = run(watched, model.meantToViolate() != null ? 1 : workers, workspace.folder());
            return TlcOutput.read(model, status, String.join("\n", ToolIO.getAllMessages()));
        } finally {
            TlcStatics.release();
        }
    }

    @SuppressWarnings("nullness:argument") // A static field has no object.
    private static void reset(Class<?> type, String name, int value) {
        try {
            Field field = type.getDeclaredField(name);
            field.setAccessible(true);
            field.setInt(null, value);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("this is not the bundled TLC", e);
        }
    }

    private static int run(Model model, int workers, Path folder) {
        TLC tlc = new TLC();
        String[] arguments = {
            "-config",
            Workspace.CONFIG,
            "-workers",
            Integer.toString(workers),
            "-metadir",
            folder.resolve("states").toString(),
            // By default TLC also searches each unfinished graph for cycles, which the last search finds anyway.
            "-lncheck",
            "final",
            // Nobody resumes a check. TLC would write a checkpoint each half hour of the JVM's life.
            "-checkpoint",
            "0",
            model.module()
        };
        if (!tlc.handleParameters(arguments)) {
            throw new IllegalStateException("TLC refuses its options: " + String.join("\n", ToolIO.getAllMessages()));
        }
        tlc.setResolver(new Resolver(folder));
        return EC.ExitStatus.errorConstantToExitStatus(tlc.process());
    }

    @Override
    public Evaluator load(Model model) {
        return LoadedModel.load(model);
    }
}
