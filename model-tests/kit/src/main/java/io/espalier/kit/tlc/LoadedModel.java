package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.checkerframework.checker.lock.qual.GuardSatisfied;
import tla2sany.semantic.OpDeclNode;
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
import util.ToolIO;
import util.UniqueString;

/** TLC's evaluator without its search, which starts no thread and opens no port. */
final class LoadedModel implements Evaluator {
    private final Tool tool;

    private LoadedModel(Tool tool) {
        this.tool = tool;
    }

    static Evaluator load(Model model) {
        TlcStatics.acquire();
        try (Workspace workspace = Workspace.of(model)) {
            FP64.Init(0);
            return new LoadedModel(new FastTool(model.module(), Workspace.CONFIG, new Resolver(workspace.folder())));
        } catch (RuntimeException e) {
            TlcStatics.release();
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
        TlcStatics.release();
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
        public long wholeFingerprint() {
            long fingerprint = FP64.New();
            for (OpDeclNode variable : state.getVars()) {
                fingerprint = state.lookup(variable.getName()).fingerPrint(fingerprint);
            }
            return fingerprint;
        }

        @Override
        public Optional<String> violatedInvariant() {
            return IntStream.range(0, tool.getInvariants().length)
                    .filter(i -> !tool.isValid(tool.getInvariants()[i], state))
                    .mapToObj(i -> tool.getInvNames()[i])
                    .findFirst();
        }
    }
}
