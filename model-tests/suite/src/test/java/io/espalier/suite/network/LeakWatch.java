package io.espalier.suite.network;

import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What this JVM holds beyond what it had before its first node. */
final class LeakWatch {
    private final Set<Thread> firstThreads = Thread.getAllStackTraces().keySet();
    private final List<String> firstDescriptors;

    LeakWatch() throws IOException {
        // With its first channel, the JDK opens a socket that it keeps.
        SocketChannel.open().close();
        firstDescriptors = descriptors();
    }

    List<String> newThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !firstThreads.contains(thread))
                .map(Thread::getName)
                .toList();
    }

    List<String> newDescriptors() throws IOException {
        List<String> open = descriptors();
        firstDescriptors.forEach(open::remove);
        return open;
    }

    private static List<String> descriptors() throws IOException {
        List<String> targets = new ArrayList<>();
        try (DirectoryStream<Path> links = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path link : links) {
                try {
                    targets.add(Files.readSymbolicLink(link).toString());
                } catch (NoSuchFileException closedMeanwhile) {
                    // Then it is no leak.
                }
            }
        }
        // The JDK opens these when it first needs them, and keeps them.
        targets.removeIf(target -> target.endsWith(".jar") || target.matches("/dev/u?random"));
        return targets;
    }
}
