package io.espalier.cli;

import io.espalier.launch.local.ClusterPlan.Fault;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. */
final class Converters {
    private Converters() {}

    /** Keeps the exception's class out of the message. */
    static <T> ITypeConverter<T> plainly(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(String.valueOf(e.getMessage()));
            }
        };
    }

    static Duration duration(String text) {
        if (!text.matches("[0-9]{1,7}(\\.[0-9]{1,3})?(ms|s|m)")) {
            throw new IllegalArgumentException("'" + text + "' is not a duration such as 500ms, 2s or 5m");
        }
        double amount = Double.parseDouble(text.replaceAll("[ms]", ""));
        return Duration.ofMillis(Math.round(amount * (text.endsWith("ms") ? 1 : text.endsWith("s") ? 1000 : 60_000)));
    }

    static Fault fault(String text) {
        if (!text.matches("(absent|kill|stop|restart):[0-9]{1,9}")) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a fault: use absent:NODE, kill:NODE, stop:NODE or restart:NODE");
        }
        String[] parts = text.split(":", 2);
        return new Fault(Fault.Kind.valueOf(parts[0].toUpperCase(Locale.ROOT)), Integer.parseInt(parts[1]));
    }
}
