package io.espalier.kit.tlc;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tla2sany.semantic.ExprOrOpArgNode;
import tlc2.overrides.Evaluation;
import tlc2.tool.EvalControl;
import tlc2.tool.TLCState;
import tlc2.tool.coverage.CostModel;
import tlc2.tool.impl.Tool;
import tlc2.util.Context;
import tlc2.util.FP64;
import tlc2.value.impl.Value;

/** The spec's {@code Memo} operator. A model has many states, but its nodes meet few different inputs. */
public final class Memo {
    private static final int CAPACITY = 200_000;

    /** By 64-bit fingerprint, which is also how TLC tells states apart. */
    private static final Map<Long, Value> VALUES = new ConcurrentHashMap<>();

    private Memo() {}

    /** Values depend on a model's constants, so they must not pass to the next model. */
    public static void forget() {
        VALUES.clear();
    }

    @Evaluation(definition = "Memo", module = "Memo", warn = false)
    public static Value memo(
            Tool tool,
            ExprOrOpArgNode[] arguments,
            Context context,
            TLCState state,
            TLCState next,
            int control,
            CostModel cost) {
        long key = tool.eval(arguments[0], context, state, next, control, cost).fingerPrint(FP64.New());
        Value value = VALUES.get(key);
        if (value == null) {
            // Under ENABLED, TLC would evaluate each argument anew at every use, in exponential time.
            value = tool.eval(arguments[1], context, state, next, EvalControl.Clear, cost);
            // Both finish lazy parts in place, which must happen before other workers see the value.
            value.deepNormalize();
            var unused = value.fingerPrint(0);
            if (VALUES.size() >= CAPACITY) {
                VALUES.clear();
            }
            VALUES.put(key, value);
        }
        return value;
    }
}
