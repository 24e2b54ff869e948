package io.espalier.node.wire;

import io.espalier.core.routing.Address;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.crypto.spec.SecretKeySpec;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Both ends prove the secret, over both identities and a fresh nonce from each. The dialler proves first, so an
 * outsider who dials gets nothing to guess against.
 */
public final class Handshake {
    /** Stands for the peer of an accepted connection, who is not known until it says. */
    public static final int ANYONE = Integer.MIN_VALUE;

    /** Stands for a seed that is dialled, whose id is not known. */
    public static final int SEED = ANYONE + 1;

    /** The id in the hello of a process that has yet to be given one. */
    public static final int APPLICANT = Integer.MAX_VALUE;

    // A TLS record starts with its type and the major version.
    private static final int TLS_ALERT = 0x1503;
    private static final int TLS_HANDSHAKE = 0x1603;

    private static final SecureRandom RANDOM = new SecureRandom();

    private final SecretKeySpec secret;
    private final Address self;
    private final Predicate<Address> isPeer;
    private final boolean dialling;
    private final String host;
    private byte[] ownHello = new byte[0];
    private @Nullable Proofs proofs;
    private int peer;
    private boolean isAnsweredByAnother;

    /** The other end's hello, and then its proof. */
    private ByteBuffer arriving = ByteBuffer.allocate(Hello.BYTES);

    /**
     * @param peer the number of the peer that was dialled, or {@link #ANYONE}
     * @param host what tells this machine from others
     */
    public Handshake(SecretKeySpec secret, Address self, Predicate<Address> isPeer, int peer, String host) {
        this.secret = secret;
        this.isPeer = isPeer;
        this.self = self;
        this.peer = peer;
        this.dialling = peer != ANYONE;
        this.host = host;
    }

    public static SecretKeySpec key(byte[] secret) {
        return Sha256.key(secret);
    }

    boolean isDialling() {
        return dialling;
    }

    /** Returns whether the dialled address now belongs to a process with another id. */
    public boolean isAnsweredByAnother() {
        return isAnsweredByAnother;
    }

    int peer() {
        return peer;
    }

    /** Returns this end's first bytes, from the addresses of the socket's two ends. */
    byte[] hello(SocketAddress near, SocketAddress far) {
        byte[] localLink = dialling ? LocalLink.of(host, near, far) : LocalLink.of(host, far, near);
        ownHello = Hello.of(self, random(Hello.NONCE_BYTES), localLink);
        return ownHello;
    }

    /** Takes bytes up to the handshake's end, and answers them. Returns null until the other end has proved the secret. */
    @Nullable
    Proofs read(ByteBuffer in, Consumer<ByteBuffer> out) {
        Proofs begun = proofs == null ? readHello(in, out) : proofs;
        if (begun == null || !Buffers.fill(arriving, in)) {
            return null;
        }
        // A proof over an old nonce looks like any other wrong one.
        require(begun.accepts(arriving.array()), describePeer() + " has another secret, or its handshake is a replay");
        if (!dialling) {
            out.accept(ByteBuffer.wrap(begun.own()));
        }
        return begun;
    }

    private @Nullable Proofs readHello(ByteBuffer in, Consumer<ByteBuffer> out) {
        boolean isWhole = Buffers.fill(arriving, in);
        if (arriving.position() >= Hello.PREAMBLE_BYTES) {
            int start = Short.toUnsignedInt(arriving.getShort(0));
            int version = Byte.toUnsignedInt(arriving.get(Integer.BYTES));
            require(start != TLS_HANDSHAKE && start != TLS_ALERT, "the other end uses TLS, and this node does not");
            require(arriving.getInt(0) == Hello.MAGIC, "the other end is not an Espalier node");
            require(version == Wire.VERSION, "the other end has wire version " + version + ", not " + Wire.VERSION);
        }
        if (!isWhole) {
            return null;
        }
        byte[] theirs = arriving.array();
        Address claimed = Hello.sender(theirs);
        require(isPeer.test(claimed), "the other end cannot be " + claimed.describeTo(self.family()));
        int number = claimed.asPeerOf(self.family());
        isAnsweredByAnother = dialling && peer != SEED && number != peer;
        require(!isAnsweredByAnother, describe(number) + " answered in place of another");
        peer = number;
        Proofs begun = Proofs.of(
                secret,
                dialling,
                dialling ? ownHello : theirs,
                dialling ? theirs : ownHello,
                () -> random(X25519.KEY_BYTES));
        proofs = begun;
        arriving = ByteBuffer.allocate(begun.length());
        if (dialling) {
            out.accept(ByteBuffer.wrap(begun.own()));
        }
        return begun;
    }

    /** Returns whether these bytes, of which there must be one, can be the start of a hello. No TLS record can. */
    static boolean startsLikeHello(ByteBuffer in) {
        return in.get(in.position()) == Hello.MAGIC >>> 24;
    }

    /** The other end does not tell outsiders why. */
    @Nullable
    String whyHungUp() {
        return dialling && proofs != null
                ? describePeer()
                        + " hung up in the handshake: it has another secret, has no place for this id and family,"
                        + " or is at its handshake limit"
                : null;
    }

    private String describePeer() {
        return describe(peer);
    }

    private String describe(int number) {
        return number == APPLICANT
                ? "a process that asks to join"
                : Address.ofPeer(number, self.family()).describeTo(self.family());
    }

    private static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new WireException(otherwise);
        }
    }
}
