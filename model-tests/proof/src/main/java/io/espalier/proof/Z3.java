package io.espalier.proof;

import com.microsoft.z3.Context;
import com.microsoft.z3.Params;
import com.microsoft.z3.Solver;

/**
 * The solver. A search with quantifiers tends to end soon or never, and which is partly luck. So a script gets several
 * attempts, each with another seed and twice the resources of the last.
 */
final class Z3 {
    /** In z3's own units of work. Unlike a time limit, it gives the same answer on a busy machine. */
    private static final int FIRST_RESOURCE_LIMIT = 200_000;

    private static final int ATTEMPTS = 5;

    private Z3() {}

    enum Result {
        UNSAT,
        SAT,
        UNKNOWN
    }

    static Result check(String script) {
        Result result = Result.UNKNOWN;
        for (int attempt = 0; attempt < ATTEMPTS && result == Result.UNKNOWN; attempt++) {
            result = check(script, attempt);
        }
        return result;
    }

    private static Result check(String script, int attempt) {
        // A new context, so that no answer depends on what was asked before.
        try (Context context = new Context()) {
            // The second kind simplifies first, which helps some scripts and hinders others.
            Solver solver = attempt % 2 == 0 ? context.mkSimpleSolver() : context.mkSolver("UFLIA");
            Params parameters = context.mkParams();
            parameters.add("rlimit", FIRST_RESOURCE_LIMIT << attempt);
            parameters.add("random_seed", attempt);
            solver.setParameters(parameters);
            solver.fromString(script);
            return switch (solver.check()) {
                case UNSATISFIABLE -> Result.UNSAT;
                case SATISFIABLE -> Result.SAT;
                case UNKNOWN -> Result.UNKNOWN;
            };
        }
    }
}
