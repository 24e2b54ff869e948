package io.espalier.bench;

import io.espalier.launch.local.TimedRounds;
import io.espalier.launch.local.TimedRounds.Exchange;
import io.espalier.launch.local.TimedRounds.Joined;
import io.espalier.launch.local.TimedRounds.Participant;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * What the JDK's sockets cost with no protocol: a flat fan-in and fan-out, in which the waiting caller reads the sockets
 * itself. It has no rounds, timeouts, retransmission or authentication.
 */
public final class BareNio implements Exchange {
    /** Each process's data has this much before it, so that a barrier sends something too. */
    private static final int HEAD_BYTES = 16;

    private static final long SELECT_MILLIS = 1000;

    private final Participant participant;
    private final Selector selector = Selector.open();
    private final List<SelectionKey> peers = new ArrayList<>();
    private final Consumer<SelectionKey> reader = this::read;
    private ServerSocketChannel server;
    private ByteBuffer all = ByteBuffer.allocateDirect(0);
    private ByteBuffer own;
    private int awaited;

    private BareNio(Participant participant) throws IOException {
        this.participant = participant;
    }

    public static void main(String[] arguments) throws Exception {
        TimedRounds.run(arguments, participant -> new BareNio(participant).join());
    }

    private Joined join() throws IOException {
        if (participant.id() == 0) {
            server = ServerSocketChannel.open().bind(participant.root(), participant.size());
            return new Joined(server.socket().getLocalPort(), this);
        }
        SocketChannel root = SocketChannel.open(participant.root());
        root.write(ByteBuffer.allocate(Integer.BYTES).putInt(0, participant.id()));
        peers.add(register(root));
        return new Joined(participant.root().getPort(), this);
    }

    private void acceptAll() throws IOException {
        SelectionKey[] byId = new SelectionKey[participant.size() - 1];
        for (int count = 0; count < byId.length; count++) {
            SocketChannel leaf = server.accept();
            byte[] id = leaf.socket().getInputStream().readNBytes(Integer.BYTES);
            byId[ByteBuffer.wrap(id).getInt() - 1] = register(leaf);
        }
        peers.addAll(List.of(byId));
    }

    private SelectionKey register(SocketChannel channel) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
        return channel.register(selector, SelectionKey.OP_READ);
    }

    /** Each peer's bytes are read straight to their place in the result. */
    private void layOut(int share) throws IOException {
        if (peers.isEmpty()) {
            acceptAll();
        }
        all = ByteBuffer.allocateDirect(share * participant.size());
        own = participant.id() == 0 ? all.slice(0, share) : ByteBuffer.allocateDirect(share);
        for (int index = 0; index < peers.size(); index++) {
            peers.get(index).attach(participant.id() == 0 ? all.slice((index + 1) * share, share) : all);
        }
    }

    @Override
    public IntFunction<ByteBuffer> exchange(byte[] data) throws IOException {
        int share = HEAD_BYTES + data.length;
        if (all.capacity() != share * participant.size()) {
            layOut(share);
        }
        own.clear().put(HEAD_BYTES, data);
        if (participant.id() != 0) {
            write(peers.get(0), own);
        }
        for (SelectionKey peer : peers) {
            ((ByteBuffer) peer.attachment()).clear();
        }
        for (awaited = peers.size(); awaited > 0; ) {
            selector.select(reader, SELECT_MILLIS);
        }
        if (participant.id() == 0) {
            for (SelectionKey peer : peers) {
                write(peer, all.clear());
            }
        }
        byte[] result = new byte[all.capacity()];
        all.clear().get(result);
        return id -> ByteBuffer.wrap(result, id * share + HEAD_BYTES, data.length);
    }

    private void read(SelectionKey peer) {
        ByteBuffer place = (ByteBuffer) peer.attachment();
        try {
            if (((SocketChannel) peer.channel()).read(place) > 0 && !place.hasRemaining()) {
                awaited--;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // The reader needs the core, and a selector would add calls.
    private static void write(SelectionKey peer, ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            if (((SocketChannel) peer.channel()).write(bytes) == 0) {
                Thread.yield();
            }
        }
    }
}
