package io.espalier.launch.probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.launch.control.Records;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The connection between the probe and a rank. Each end first proves that it has the run's secret, without sending it.
 * It shares no code with Espalier's own links, since {@code espalier run} is among the launchers that are judged.
 */
final class ProbeLink {
    private static final int TOKEN_BYTES = 32;
    private static final int HANDSHAKE_MILLIS = 20_000;
    private static final int LONGEST_MESSAGE = 1 << 16;
    private static final String HMAC = "HmacSHA256";
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Socket socket;
    private final InputStream in;

    private ProbeLink(Socket socket) throws IOException {
        this.socket = socket;
        this.in = new BufferedInputStream(socket.getInputStream());
        socket.setTcpNoDelay(true);
        // A rank whose probe's host has failed must end too.
        socket.setKeepAlive(true);
        socket.setSoTimeout(HANDSHAKE_MILLIS);
    }

    static byte[] randomToken() {
        byte[] token = new byte[TOKEN_BYTES];
        RANDOM.nextBytes(token);
        return token;
    }

    /** The probe speaks first, so a rank that has reached some other service sends it nothing. */
    static ProbeLink ofProbe(Socket socket, String secret) throws IOException {
        ProbeLink link = new ProbeLink(socket);
        byte[] challenge = randomToken();
        link.write(challenge);
        byte[] ranksChallenge = link.read(TOKEN_BYTES);
        link.require(proof(secret, "rank", challenge, ranksChallenge));
        link.write(proof(secret, "probe", challenge, ranksChallenge));
        return link;
    }

    static ProbeLink ofRank(Socket socket, String secret) throws IOException {
        ProbeLink link = new ProbeLink(socket);
        byte[] probesChallenge = link.read(TOKEN_BYTES);
        byte[] challenge = randomToken();
        link.write(challenge);
        link.write(proof(secret, "rank", probesChallenge, challenge));
        link.require(proof(secret, "probe", probesChallenge, challenge));
        return link;
    }

    private static byte[] proof(String secret, String role, byte[] ofProbe, byte[] ofRank) {
        try {
            Mac mac = Mac.getInstance(HMAC);
            mac.init(new SecretKeySpec(secret.getBytes(UTF_8), HMAC));
            mac.update(ofProbe);
            mac.update(ofRank);
            return mac.doFinal(role.getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Java has " + HMAC, e);
        }
    }

    private void require(byte[] proof) throws IOException {
        if (!MessageDigest.isEqual(proof, read(TOKEN_BYTES))) {
            throw new IOException("it has another secret");
        }
        socket.setSoTimeout(0);
    }

    /** The probe's messages are few and small, so it never waits here for a rank that has stopped reading. */
    synchronized void send(ProbeMessage message) throws IOException {
        byte[] body = Records.encode(ProbeMessage.class, message);
        write(ByteBuffer.allocate(Integer.BYTES + body.length)
                .putInt(body.length)
                .put(body)
                .array());
    }

    ProbeMessage receive() throws IOException {
        int length = ByteBuffer.wrap(read(Integer.BYTES)).getInt();
        if (length < 0 || length > LONGEST_MESSAGE) {
            throw new IOException("it sent a message of " + length + " bytes");
        }
        try {
            return Records.decode(ProbeMessage.class, ByteBuffer.wrap(read(length)));
        } catch (RuntimeException e) {
            throw new IOException("it sent a message that this release cannot read", e);
        }
    }

    private byte[] read(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new IOException("the connection was closed");
        }
        return bytes;
    }

    private void write(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }
}
