package io.espalier.launch.pmi;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Asks the kernel who is at the other end of loopback connections. Clients and servers are named by their ports. */
final class SocketOwner {
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    private static final String ESTABLISHED = "01";

    /** A table that changes while it is read may skip a row. */
    private static final int READINGS = 5;

    private record Row(String user, String inode) {}

    private SocketOwner() {}

    /** Returns those of the clients that are this user's. */
    static Set<Integer> portsOf(int user, List<Integer> clients, int server) throws IOException {
        Set<Integer> ports = new HashSet<>();
        rows(clients, server).forEach((port, rows) -> {
            // Two loopback addresses may use the same port, so every match must be ours.
            if (rows.stream().allMatch(row -> row.user().equals(Integer.toUnsignedString(user)))) {
                ports.add(port);
            }
        });
        return ports;
    }

    /** Returns whether the same processes hold both clients' sockets. It looks at every process, so it is slow. */
    static boolean areOfOneProcess(int first, int second, int server) throws IOException {
        Map<Integer, List<Row>> rows = rows(List.of(first, second), server);
        Set<Path> holders = holders(rows.getOrDefault(first, List.of()));
        return !holders.isEmpty() && holders.equals(holders(rows.getOrDefault(second, List.of())));
    }

    private static Map<Integer, List<Row>> rows(List<Integer> clients, int server) throws IOException {
        Map<Integer, List<Row>> rows = new HashMap<>();
        for (int reading = 0; reading < READINGS && !rows.keySet().containsAll(clients); reading++) {
            for (Path table : TABLES) {
                read(table, server, rows);
            }
        }
        return rows;
    }

    private static void read(Path table, int server, Map<Integer, List<Row>> rows) throws IOException {
        String to = ":" + Integer.toHexString(0x10000 | server).substring(1).toUpperCase(Locale.ROOT);
        for (String row : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
            String[] cells = row.contains(to) ? row.strip().split(" +", -1) : new String[0];
            if (cells.length > 9 && cells[2].endsWith(to) && cells[3].equals(ESTABLISHED)) {
                int from = Integer.parseInt(cells[1].substring(cells[1].indexOf(':') + 1), 16);
                rows.computeIfAbsent(from, unused -> new ArrayList<>()).add(new Row(cells[7], cells[9]));
            }
        }
    }

    private static Set<Path> holders(List<Row> rows) throws IOException {
        List<String> links =
                rows.stream().map(row -> "socket:[" + row.inode() + "]").toList();
        Set<Path> holders = new HashSet<>();
        try (DirectoryStream<Path> processes = Files.newDirectoryStream(Path.of("/proc"), "[0-9]*")) {
            for (Path process : processes) {
                if (holds(process, links)) {
                    holders.add(process);
                }
            }
        }
        return holders;
    }

    private static boolean holds(Path process, List<String> links) {
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(process.resolve("fd"))) {
            for (Path descriptor : descriptors) {
                if (links.contains(target(descriptor))) {
                    return true;
                }
            }
            return false;
        } catch (IOException | DirectoryIteratorException goneOrAnotherUsers) {
            return false;
        }
    }

    private static String target(Path descriptor) {
        try {
            return "" + Files.readSymbolicLink(descriptor);
        } catch (IOException closed) {
            return "";
        }
    }
}
