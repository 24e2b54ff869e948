package io.espalier.launch.pmi;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Asks the kernel who is at the other end of a loopback connection. */
final class SocketOwner {
    private static final List<Path> TABLES = List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"));
    private static final String ESTABLISHED = "01";

    /** A table that changes while it is read may skip a row. */
    private static final int READINGS = 5;

    private SocketOwner() {}

    static boolean is(int user, Socket accepted) throws IOException {
        List<String> owners = List.of();
        for (int reading = 0; reading < READINGS && owners.isEmpty(); reading++) {
            owners = owners(port(accepted.getPort()), port(accepted.getLocalPort()));
        }
        // Two loopback addresses may use the same port, so every match must be ours.
        return !owners.isEmpty() && owners.stream().allMatch(owner -> owner.equals(Integer.toUnsignedString(user)));
    }

    private static String port(int number) {
        return ":" + Integer.toHexString(0x10000 | number).substring(1).toUpperCase(Locale.ROOT);
    }

    private static List<String> owners(String from, String to) throws IOException {
        List<String> owners = new ArrayList<>();
        for (Path table : TABLES) {
            for (String row : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] cells = row.contains(from) ? row.strip().split(" +", -1) : new String[0];
                if (cells.length > 7
                        && cells[1].endsWith(from)
                        && cells[2].endsWith(to)
                        && cells[3].equals(ESTABLISHED)) {
                    owners.add(cells[7]);
                }
            }
        }
        return owners;
    }
}
