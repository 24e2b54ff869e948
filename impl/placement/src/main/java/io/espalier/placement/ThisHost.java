package io.espalier.placement;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.checkerframework.checker.nullness.qual.NonNull;

/** Tells which names stand for the host that this process runs on. A name keeps its first answer. */
final class ThisHost {
    interface Resolver {
        List<InetAddress> addresses(String name) throws UnknownHostException;
    }

    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final int MOST_NAMES = 256;
    private static final Pattern ADDRESS = Pattern.compile("[0-9]{1,3}(\\.[0-9]{1,3}){3}|.*:.*");

    static final ThisHost INSTANCE =
            new ThisHost(systemName(), name -> List.of(InetAddress.getAllByName(name)), PATIENCE);

    /** The time and the number of look-ups, which cannot be interrupted and so run on threads of their own. */
    private static final class Budget {
        private long leftNanos;
        private int leftNames = MOST_NAMES;

        Budget(Duration time) {
            leftNanos = time.toNanos();
        }

        <T extends @NonNull Object> Optional<T> spendOn(Callable<T> lookUp) {
            if (leftNanos <= 0 || leftNames == 0) {
                return Optional.empty();
            }
            leftNames--;
            long start = System.nanoTime();
            FutureTask<T> task = new FutureTask<>(lookUp);
            Thread thread = new Thread(task, "espalier-resolver");
            thread.setDaemon(true);
            thread.start();
            try {
                return Optional.of(task.get(leftNanos, TimeUnit.NANOSECONDS));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return Optional.empty();
            } catch (ExecutionException | TimeoutException unresolved) {
                return Optional.empty();
            } finally {
                leftNanos -= System.nanoTime() - start;
            }
        }
    }

    private final String ownName;
    private final String shortName;
    private final Resolver resolver;
    private final Map<String, Boolean> answers = new HashMap<>();

    // Thousands of other hosts must not use up the time for the likely names, such as n1.example.org or n1-ib on n1.
    private final Budget forLikelyNames;
    private final Budget forOtherNames;

    ThisHost(String ownName, Resolver resolver, Duration patience) {
        this.ownName = ownName.toLowerCase(Locale.ROOT);
        this.shortName = this.ownName.split("\\.", -1)[0];
        this.resolver = resolver;
        this.forLikelyNames = new Budget(patience);
        this.forOtherNames = new Budget(patience);
    }

    /** Java's own way to the name asks a name server, so it comes second. */
    private static String systemName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException notLinux) {
            return new Budget(PATIENCE)
                    .<String>spendOn(() -> InetAddress.getLocalHost().getHostName())
                    .orElse("localhost");
        }
    }

    synchronized boolean isNamed(String name) {
        return answers.computeIfAbsent(name.toLowerCase(Locale.ROOT), lower -> decide(lower));
    }

    private boolean decide(String name) {
        if (name.isEmpty()) {
            return false;
        } else if (name.equals("localhost") || name.equals(ownName) || name.equals(shortName)) {
            return true;
        }
        boolean likely = name.startsWith(shortName + ".") || name.startsWith(shortName + "-");
        // An address needs no name server, and so no share of the time.
        Budget budget =
                ADDRESS.matcher(name).matches() ? new Budget(PATIENCE) : likely ? forLikelyNames : forOtherNames;
        return budget.<Boolean>spendOn(() -> resolvesHere(name)).orElse(false);
    }

    /** Debian gives the host's name 127.0.1.1. Other such addresses stay apart, as they do for mpirun. */
    private boolean resolvesHere(String name) throws UnknownHostException, SocketException {
        for (InetAddress address : resolver.addresses(name)) {
            if (NetworkInterface.getByInetAddress(address) != null
                    || (address.isLoopbackAddress()
                            && resolver.addresses(ownName).contains(address))) {
                return true;
            }
        }
        return false;
    }
}
