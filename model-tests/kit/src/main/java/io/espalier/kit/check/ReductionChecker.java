package io.espalier.kit.check;

import io.espalier.core.machine.Operation;
import io.espalier.core.machine.Payload;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.checkerframework.checker.nullness.qual.Nullable;

/** The arithmetic of F9 for one round, which the spec leaves out. It shares none with the core. */
public final class ReductionChecker {
    private @Nullable Payload first;

    public ReductionChecker() {}

    /** Returns what is wrong with a member's result. All members must have brought arrays of one operation and length. */
    public Optional<String> faultOf(Payload result, Collection<Payload> brought) {
        Payload earlier = first;
        if (earlier != null) {
            return result.equals(earlier) ? Optional.empty() : Optional.of("another member got other values");
        }
        Payload any = brought.iterator().next();
        if (result.size() != any.size() || result.operation() != any.operation()) {
            return Optional.of(
                    "its result has length " + result.size() / Long.BYTES + ", not " + any.size() / Long.BYTES);
        }
        Operation operation = Operation.withId(any.id()).orElseThrow();
        List<long[]> arrays =
                brought.stream().<long[]>map(array -> array.toLongs()).toList();
        long[] values = result.toLongs();
        for (int index = 0; index < values.length; index++) {
            int at = index;
            if (!isRight(operation, values[at], arrays.stream().mapToLong(array -> array[at]))) {
                String value = operation.isOfDoubles() ? "" + Double.longBitsToDouble(values[at]) : "" + values[at];
                return Optional.of(value + " at index " + at + " is not the members' " + operation.id());
            }
        }
        first = result;
        return Optional.empty();
    }

    private static boolean isRight(Operation operation, long bits, LongStream column) {
        double value = Double.longBitsToDouble(bits);
        return switch (operation) {
            case LONG_SUM -> bits == column.sum();
            case LONG_MIN -> bits == column.min().orElseThrow();
            case LONG_MAX -> bits == column.max().orElseThrow();
            case DOUBLE_SUM -> isSum(value, doubles(column).toArray());
            case DOUBLE_MIN -> Double.compare(value, doubles(column).min().orElseThrow()) == 0;
            case DOUBLE_MAX -> Double.compare(value, doubles(column).max().orElseThrow()) == 0;
        };
    }

    private static DoubleStream doubles(LongStream bits) {
        return bits.mapToDouble(each -> Double.longBitsToDouble(each));
    }

    /** Returns whether adding the terms in some order could round to this. */
    private static boolean isSum(double value, double[] terms) {
        double magnitude =
                DoubleStream.of(terms).filter(Double::isFinite).map(Math::abs).sum();
        double notFinite =
                DoubleStream.of(terms).filter(term -> !Double.isFinite(term)).reduce(0, Double::sum);
        if (!Double.isFinite(value) && magnitude > Double.MAX_VALUE / 2) {
            return true; // Whether a partial sum overflows depends on the order.
        } else if (!Double.isFinite(value) || notFinite != 0) {
            return Double.compare(value, notFinite) == 0;
        }
        BigDecimal error = new BigDecimal(value);
        for (double term : terms) {
            error = error.subtract(new BigDecimal(term));
        }
        // Each addition is off by at most half a unit in the last place of a partial sum.
        return error.abs().doubleValue() <= (terms.length - 1) * Math.ulp(magnitude);
    }
}
