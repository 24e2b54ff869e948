package io.espalier.launch.pmi;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.checkerframework.checker.nullness.qual.Nullable;

/** Asks the kernel who is at the other end of connections from 127.0.0.1 to it. Clients and servers are named by their ports. */
final class SocketOwner {
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    /** As the tables have 127.0.0.1, and what an IPv6 socket has before that. */
    private static final String LOOPBACK = "0100007F";

    private static final String MAPPED = " 0000000000000000FFFF0000";
    private static final String ESTABLISHED = "01";

    /** A table that changes while it is read may skip a row. */
    private static final int READINGS = 5;

    private record Row(String user, String inode) {}

    private SocketOwner() {}

    /** Returns those of the clients that are this user's. */
    static Set<Integer> portsOf(int user, List<Integer> clients, int server) throws IOException {
        Set<Integer> ports = new HashSet<>();
        rows(clients, server).forEach((port, row) -> {
            if (row.user().equals(Integer.toUnsignedString(user))) {
                ports.add(port);
            }
        });
        return ports;
    }

    /** Returns whether the same processes hold both clients' sockets. It looks at every process, so it is slow. */
    static boolean areOfOneProcess(int first, int second, int server) throws IOException {
        Map<Integer, Row> rows = rows(List.of(first, second), server);
        Set<Path> holders = holders(rows.get(first));
        return !holders.isEmpty() && holders.equals(holders(rows.get(second)));
    }

    /** The kernel walks all its buckets for a table, so the reading stops when each client has been found. */
    private static Map<Integer, Row> rows(List<Integer> clients, int server) throws IOException {
        Map<Integer, Row> rows = new HashMap<>();
        String to = LOOPBACK + ":"
                + Integer.toHexString(0x10000 | server).substring(1).toUpperCase(Locale.ROOT);
        for (int reading = 0; reading < READINGS; reading++) {
            for (Path table : TABLES) {
                if (!rows.keySet().containsAll(clients) && Files.exists(table)) {
                    read(table, to, clients, rows);
                }
            }
        }
        return rows;
    }

    private static void read(Path table, String to, List<Integer> clients, Map<Integer, Row> rows) throws IOException {
        try (BufferedReader lines = Files.newBufferedReader(table)) {
            for (String row = lines.readLine(); row != null; row = lines.readLine()) {
                String[] cells =
                        row.contains(to) ? row.replace(MAPPED, " ").strip().split(" +", -1) : new String[0];
                if (cells.length > 9
                        && cells[1].startsWith(LOOPBACK + ":")
                        && cells[2].equals(to)
                        && cells[3].equals(ESTABLISHED)) {
                    rows.put(
                            Integer.parseInt(cells[1].substring(LOOPBACK.length() + 1), 16),
                            new Row(cells[7], cells[9]));
                    if (rows.keySet().containsAll(clients)) {
                        return;
                    }
                }
            }
        }
    }

    private static Set<Path> holders(@Nullable Row row) throws IOException {
        List<String> links = row == null ? List.of() : List.of("socket:[" + row.inode() + "]");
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
