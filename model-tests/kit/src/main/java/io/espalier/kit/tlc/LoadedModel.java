package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import tlc2.tool.Action;
import tlc2.tool.EvalControl;
import tlc2.tool.StateVec;
import tlc2.tool.TLCState;
import tlc2.tool.impl.FastTool;
import tlc2.tool.impl.Tool;
import tlc2.util.FP64;
import tlc2.value.impl.Applicable;
import tlc2.value.impl.IntValue;
import tlc2.value.impl.Value;
import util.SimpleFilenameToStream;
import util.ToolIO;
import util.UniqueString;

/** TLC's evaluator without its search, which starts no thread and opens no port. */
final class LoadedModel implements Evaluator {
    /** TLC keeps the current model in static fields. */
    private static final Semaphore ONE_AT_A_TIME = new Semaphore(1);

    private final Tool tool;

    private LoadedModel(Tool tool) {
        this.tool = tool;
    }

    static Evaluator load(Model model) {
        ONE_AT_A_TIME.acquireUninterruptibly();
        try (Workspace workspace = Workspace.of(model)) {
            ToolIO.setMode(ToolIO.TOOL); // Otherwise it prints to standard output.
            ToolIO.reset();
            FP64.Init(0);
            // Each name remembers its place in the last model's tables.
            UniqueString.internTbl.toMap().values().forEach(name -> name.setLoc(-1));
            return new LoadedModel(new FastTool(model.module(), Workspace.CONFIG, new Resolver(workspace.folder())));
        } catch (RuntimeException e) {
            ONE_AT_A_TIME.release();
            throw new IllegalStateException(
                    "TLC cannot load " + model.name() + ": " + e.getMessage()
                            + String.join("\n", ToolIO.getAllMessages()),
                    e);
        }
    }

    @Override
    public List<State> initialStates() {
        return wrap(tool.getInitStates());
    }

    @Override
    public void close(@GuardSatisfied LoadedModel this) {
        Memo.forget();
        ONE_AT_A_TIME.release();
    }

    private List<State> wrap(StateVec states) {
        return IntStream.range(0, states.size())
                .<State>mapToObj(i -> new LoadedState(states.elementAt(i)))
                .toList();
    }

    private final class LoadedState implements State {
        private final TLCState state;

        LoadedState(TLCState state) {
            this.state = state;
        }

        @Override
        public List<State> successors() {
            List<State> successors = new ArrayList<>();
            try {
                for (Action action : tool.getActions()) {
                    successors.addAll(wrap(tool.getNextStates(action, state)));
                }
            } catch (RuntimeException e) {
                throw new Failure(e);
            }
            return successors;
        }

        @Override
        public Object get(String variable, int... index) {
            Value value = (Value) state.lookup(variable);
            for (int at : index) {
                value = ((Applicable) value).apply(IntValue.gen(at), EvalControl.Clear);
            }
            return Values.toTerm(value);
        }

        @Override
        public State with(String variable, Object term) {
            return new LoadedState(state.copy().bind(UniqueString.uniqueStringOf(variable), Values.fromTerm(term)));
        }

        @Override
        public long fingerprint() {
            return state.fingerPrint();
        }

        @Override
        public Optional<String> violatedInvariant() {
            return IntStream.range(0, tool.getInvariants().length)
                    .filter(i -> !tool.isValid(tool.getInvariants()[i], state))
                    .mapToObj(i -> tool.getInvNames()[i])
                    .findFirst();
        }
    }

    /** TLC's own resolver unpacks standard modules under fixed names in the shared temporary folder. */
    private static final class Resolver extends SimpleFilenameToStream {
        private final Path folder;

        Resolver(Path folder) {
            this.folder = folder;
        }

        @Override
        public File resolve(String name, boolean isModule) {
            String fileName = isModule && !name.endsWith(".tla") ? name + ".tla" : name;
            Path file = folder.resolve(fileName);
            try (InputStream standard = Tool.class.getResourceAsStream("/tla2sany/StandardModules/" + fileName)) {
                if (standard != null && !Files.exists(file)) {
                    Files.copy(standard, file);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return file.toFile();
        }
    }
}
