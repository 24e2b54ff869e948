package io.espalier.proof;

import com.microsoft.z3.Context;
import com.microsoft.z3.Params;
import com.microsoft.z3.Solver;
import com.microsoft.z3.Statistics;

/** The solver. Each script gets a new context, so that no answer depends on what was asked before. */
final class Z3 {
    /** In z3's own units of work. Unlike a time limit, it gives the same answer on a busy machine. */
    static final int RESOURCE_LIMIT = 5_000_000;

    private Z3() {}

    enum Result {
        UNSAT,
        SAT,
        UNKNOWN
    }

    /** {@code cost} is how much of the resource limit was used. */
    record Answer(Result result, long cost) {}

    static Answer check(String script) {
        try (Context context = new Context()) {
            Solver solver = context.mkSimpleSolver();
            Params parameters = context.mkParams();
            parameters.add("rlimit", RESOURCE_LIMIT);
            solver.setParameters(parameters);
            solver.fromString(script);
            Result result =
                    switch (solver.check()) {
                        case UNSATISFIABLE -> Result.UNSAT;
                        case SATISFIABLE -> Result.SAT;
                        case UNKNOWN -> Result.UNKNOWN;
                    };
            Statistics.Entry cost = solver.getStatistics().get("rlimit count");
            return new Answer(result, cost == null ? 0 : Long.parseLong(cost.getValueString()));
        }
    }
}
