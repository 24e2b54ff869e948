package io.espalier.launch.probe;

import io.espalier.launch.os.Background;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.ThisProcess;
import io.espalier.launch.pmi.FenceClient;
import io.espalier.launch.pmi.Pmi1Client;
import io.espalier.launch.pmix.Libpmix;
import io.espalier.launch.pmix.PmixClient;
import io.espalier.launch.probe.ProbeSettings.Pmi;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** The program that the launcher starts as each rank. It calls the fences that the probe tells it to. */
public final class ProbeRank {
    static final String SECRET_VARIABLE = "ESPALIER_PROBE_SECRET";

    private static final int CONNECT_MILLIS = 3_000;
    private static final int FAILED = 3;

    /** Its command line, which other users can read. Some launchers drop an empty word, so each has a name. */
    record Arguments(List<String> addresses, int port, String secretFile, Pmi pmi, String libpmix, String launcher) {
        List<String> toWords() {
            return List.of(
                    "addresses=" + String.join(",", addresses),
                    "port=" + port,
                    "secret-file=" + secretFile,
                    "pmi=" + pmi,
                    "libpmix=" + libpmix,
                    "launcher=" + launcher);
        }

        static Arguments of(List<String> words) {
            Map<String, String> named = ThisProcess.variables(words);
            return new Arguments(
                    List.of(named.getOrDefault("addresses", "").split(",", -1)),
                    Integer.parseInt(named.getOrDefault("port", "")),
                    named.getOrDefault("secret-file", ""),
                    Pmi.valueOf(named.getOrDefault("pmi", "")),
                    named.getOrDefault("libpmix", ""),
                    named.getOrDefault("launcher", ""));
        }
    }

    private final ProbeLink probe;
    private final BlockingQueue<ProbeMessage> orders = new LinkedBlockingQueue<>();

    private ProbeRank(ProbeLink probe) {
        this.probe = probe;
    }

    public static void main(String[] words) throws InterruptedException {
        try {
            ThisProcess.prepare();
            Arguments arguments = Arguments.of(ThisProcess.lastArguments(words.length));
            new ProbeRank(connect(arguments, secret(arguments))).run(arguments);
        } catch (IOException e) {
            System.err.println("espalier: a rank of the probe gives up: " + e.getMessage());
            System.exit(FAILED);
        }
    }

    /** Not every launcher passes variables on, and not all hosts share their files. */
    private static String secret(Arguments arguments) throws IOException {
        String inherited = System.getenv().getOrDefault(SECRET_VARIABLE, "");
        String file = Raw.toText(arguments.secretFile());
        try {
            return inherited.isEmpty() ? Files.readString(Path.of(file)) : inherited;
        } catch (IOException | InvalidPathException e) {
            throw new IOException(
                    "it cannot read " + file + "; have the launcher pass on the variable " + SECRET_VARIABLE
                            + ", or give --out a folder that all hosts share",
                    e);
        }
    }

    private static ProbeLink connect(Arguments arguments, String secret) throws IOException {
        List<String> problems = new ArrayList<>();
        for (String address : arguments.addresses()) {
            Socket socket = new Socket(Proxy.NO_PROXY);
            try {
                socket.connect(new InetSocketAddress(address, arguments.port()), CONNECT_MILLIS);
                return ProbeLink.ofRank(socket, secret);
            } catch (IOException e) {
                socket.close();
                problems.add(address + " (" + e.getMessage() + ")");
            }
        }
        throw new IOException("it cannot reach the probe on port " + arguments.port() + " of "
                + String.join(", ", problems) + "; see --address");
    }

    private void run(Arguments arguments) throws IOException, InterruptedException {
        var listening = Background.run("probe-orders", () -> listen());
        try {
            FenceClient launcher = open(arguments, ThisProcess.environment());
            probe.send(new ProbeMessage.Joined(
                    launcher.rank(),
                    launcher.size(),
                    ThisProcess.hostName(),
                    launcher.protocol(),
                    launcher.hasFenceOptions()));
            while (orders.take() instanceof ProbeMessage.Enter order) {
                call(launcher, order);
            }
            launcher.finish();
            ThisProcess.exit(0);
        } catch (IOException e) {
            probe.send(new ProbeMessage.Failed(String.valueOf(e.getMessage())));
            // An exit could end the launcher, and the probe would hear of that before it heard the reason.
            listening.join();
        }
    }

    /** The main thread may be in a fence for ever, so it is this one that ends the rank with the probe. */
    private void listen() {
        try {
            while (true) {
                ProbeMessage message = probe.receive();
                if (message instanceof ProbeMessage.Ping) {
                    probe.send(message);
                } else {
                    orders.add(message);
                }
            }
        } catch (IOException probeHasEnded) {
            ThisProcess.exit(FAILED);
        }
    }

    private static FenceClient open(Arguments arguments, Map<String, String> environment) throws IOException {
        boolean hasPmix = arguments.pmi() != Pmi.PMI1 && PmixClient.isOffered(environment);
        if (hasPmix) {
            Optional<Libpmix> library =
                    Libpmix.find(Raw.toText(arguments.libpmix()), List.of(List.of(arguments.launcher())), environment);
            if (library.isPresent()) {
                return PmixClient.open(library.get());
            }
        }
        if (arguments.pmi() != Pmi.PMIX && Pmi1Client.isOffered(environment)) {
            return Pmi1Client.open(environment);
        } else if (hasPmix) {
            throw new IOException("the launcher offers PMIx, but there is no libpmix 4 or later; see --libpmix");
        }
        throw new IOException(
                switch (arguments.pmi()) {
                    case AUTO -> "the launcher offers no PMI: it sets none of PMIX_SERVER_URI*, PMI_FD and PMI_PORT";
                    case PMI1 -> "the launcher offers no PMI-1: it sets neither PMI_FD nor PMI_PORT";
                    case PMIX -> "the launcher offers no PMIx: it sets no PMIX_SERVER_URI*";
                });
    }

    private void call(FenceClient launcher, ProbeMessage.Enter order) throws IOException {
        String key = "probe" + order.id();
        boolean hasData = order.bytes() > 0;
        if (hasData) {
            launcher.put(key, Payloads.of(order.id(), launcher.rank(), order.bytes()));
        }
        probe.send(new ProbeMessage.Calling());
        Optional<String> error = launcher.fence(order.members(), hasData, order.timeoutSeconds());
        probe.send(new ProbeMessage.Returned(error.isPresent(), error.orElse("")));
        if (hasData && error.isEmpty()) {
            List<String> data = new ArrayList<>();
            for (int member : order.members()) {
                data.add(Payloads.summary(
                        launcher.get(member, key, order.bytes()).orElse(Payloads.MISSING)));
            }
            probe.send(new ProbeMessage.Fetched(data));
        }
    }
}
