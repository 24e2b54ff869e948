package io.espalier.launch.pmix;

import io.espalier.launch.os.Raw;
import io.espalier.launch.os.ThisProcess;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Takes libpmix off its TCP port, where it believes the user id that a client states, and where one silent connection
 * blocks its only thread. It has no option for that, so its listening descriptor is replaced by a Unix socket in a
 * folder that only this user can enter.
 *
 * <p>This is done before libpmix knows of the job, so whoever connected to the port meanwhile has got nothing.
 */
final class PrivateListener {
    private static final Pattern PORT = Pattern.compile(";tcp4://([0-9.]+):([0-9]{1,5})");
    private static final String REPORT = "address";
    private static final short AF_UNIX = 1;
    private static final short AF_INET = 2;
    private static final int SOCK_STREAM = 1;
    private static final int SOL_SOCKET = 1;
    private static final int SO_ACCEPTCONN = 30;
    private static final int SHUT_RDWR = 2;
    private static final int BACKLOG = 4096;
    private static final int SWEEP_MILLIS = 50;
    private static final int MOST_SWEEPS = 1200;

    private final Path folder;

    /** It must come before the library is initialised. */
    PrivateListener(Path folder) throws IOException {
        this.folder = Files.createDirectory(
                folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        // epoll would go on watching the old socket, while poll goes by the descriptor's number.
        ThisProcess.setVariable("EVENT_NOEPOLL", "1");
        ThisProcess.setVariable("PMIX_MCA_ptl_base_report_uri", "" + folder.resolve(REPORT));
    }

    /** Replaces the socket, and returns the only address at which libpmix can be reached from then on. */
    UnixDomainSocketAddress install() throws IOException {
        Matcher reported = PORT.matcher(Files.readString(folder.resolve(REPORT)));
        if (!reported.find()) {
            throw new IOException("libpmix does not listen on IPv4");
        }
        InetSocketAddress port = new InetSocketAddress(
                String.valueOf(reported.group(1)), Integer.parseInt(String.valueOf(reported.group(2))));
        int listener = socketsAt(port).stream()
                .filter(PrivateListener::listens)
                .findAny()
                .orElseThrow(() -> new IOException("libpmix does not listen on " + port));
        // A socket's path has at most 107 bytes, and the folder's may be longer.
        int opened = Posix.checked("open", Posix.open(Raw.toC(Raw.of("" + folder)), Posix.CLOSE_ON_EXEC));
        String path = "/proc/self/fd/" + opened + "/socket";
        // While this copy holds the port, no other socket of this process can be taken for one of libpmix's.
        int old = Posix.checked("dup", Posix.dup(listener));
        try {
            listenInstead(listener, path);
            awaitChange(port, UnixDomainSocketAddress.of(path));
        } finally {
            Posix.close(old);
        }
        return UnixDomainSocketAddress.of(path);
    }

    private static void listenInstead(int listener, String path) throws IOException {
        byte[] name = Raw.toC(path);
        byte[] address = family(AF_UNIX, Short.BYTES + name.length).put(name).array();
        int socket = Posix.checked(
                "socket", Posix.socket(AF_UNIX, SOCK_STREAM | Posix.NON_BLOCKING | Posix.CLOSE_ON_EXEC, 0));
        try {
            Posix.checked("bind", Posix.bind(socket, address, address.length));
            Posix.checked("listen", Posix.listen(socket, BACKLOG));
            Posix.checked("dup3", Posix.dup3(socket, listener, Posix.CLOSE_ON_EXEC));
        } finally {
            Posix.close(socket);
        }
    }

    /** Once libpmix has closed a connection to the new socket, it has made its last accept on the old one. */
    private static void awaitChange(InetSocketAddress port, UnixDomainSocketAddress address) throws IOException {
        try (SocketChannel probe = SocketChannel.open(address);
                SocketChannel waker = SocketChannel.open();
                Selector selector = Selector.open()) {
            probe.shutdownOutput().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            // Its thread may be asleep on the old socket.
            waker.configureBlocking(false);
            waker.connect(port);
            for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
                boolean closed = selector.select(SWEEP_MILLIS) > 0;
                disconnect(port);
                if (closed) {
                    return;
                }
            }
        }
        throw new IOException("libpmix does not accept connections");
    }

    /** Ends the connections that libpmix has accepted on its port. No rank has started, so all are strays. */
    private static void disconnect(InetSocketAddress port) throws IOException {
        for (int socket : socketsAt(port)) {
            // libpmix may close it at any time, and its number then go to something else.
            int copy = Posix.dup(socket);
            if (copy >= 0) {
                if (isAt(copy, port) && !listens(copy)) {
                    // This fails only if the connection has ended already.
                    var unused = Posix.shutdown(copy, SHUT_RDWR);
                }
                Posix.close(copy);
            }
        }
    }

    private static List<Integer> socketsAt(InetSocketAddress port) throws IOException {
        List<Integer> sockets = new ArrayList<>();
        try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path descriptor : descriptors) {
                int number = Integer.parseInt("" + descriptor.getFileName());
                if (isAt(number, port)) {
                    sockets.add(number);
                }
            }
        }
        return sockets;
    }

    private static boolean isAt(int descriptor, InetSocketAddress port) {
        byte[] wanted = family(AF_INET, 8)
                .order(ByteOrder.BIG_ENDIAN)
                .putShort((short) port.getPort())
                .put(port.getAddress().getAddress())
                .array();
        byte[] own = new byte[wanted.length];
        return Posix.getsockname(descriptor, own, new int[] {own.length}) == 0 && Arrays.equals(own, wanted);
    }

    private static boolean listens(int socket) {
        int[] listening = {0};
        return Posix.getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, listening, new int[] {Integer.BYTES}) == 0
                && listening[0] != 0;
    }

    /** Starts a {@code sockaddr}. */
    private static ByteBuffer family(short family, int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN).putShort(family);
    }
}
