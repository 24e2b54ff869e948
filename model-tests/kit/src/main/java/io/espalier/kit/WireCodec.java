package io.espalier.kit;

import io.espalier.core.daemon.Envelope;
import io.espalier.core.routing.Address;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;

/** The code that real connections use. A frame's bytes start with its length. */
public interface WireCodec {
    /** One place where a node can be reached. */
    sealed interface Door {}

    /** A place in an in-memory network. */
    record MemoryDoor(String network) implements Door {}

    /** A Unix-domain socket. */
    record UnixDoor(String path) implements Door {}

    /** A TCP port, and the length of its subnet's prefix. */
    record TcpDoor(InetSocketAddress address, int prefix) implements Door {}

    byte[] intro(long incarnation, boolean chosen, String host, List<Door> doors, String setup);

    byte[] refusal(String reason);

    byte[] lookup(int node);

    byte[] location(int node, String host, List<Door> doors);

    byte[] post(Envelope envelope);

    /** The reverse of {@link #post}, for a tree of this size. Throws {@link BadInputException}. */
    Envelope read(byte[] frame, int maxSize);

    /** Returns why a node of a tree with this max size refuses the frame, if it does. */
    Optional<String> objection(byte[] frame, int maxSize);

    byte[] hello(Address sender, byte[] nonce);

    byte[] proof(byte[] secret, boolean ofDialler, byte[] diallerHello, byte[] acceptorHello);
}
