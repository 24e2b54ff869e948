package io.espalier.cli;

import io.espalier.launch.client.RemoteJob;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** The entry of {@code espalier run}. A job for standing daemons is sent off unread, since they parse it much faster. */
public final class JobMain {
    private JobMain() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<String> words = List.of(arguments);
        int dashes = words.contains("--") ? words.indexOf("--") : words.size();
        boolean mayAskForText = !Collections.disjoint(
                words.subList(0, dashes),
                List.of("-h", "-help", "--help", "--h", "-V", "--V", "-version", "--version"));
        if (words.size() > 3 && words.get(1).equals("--on") && !mayAskForText) {
            RemoteJob.runAndExit(words.get(2), words.size());
        }
        Main.main(arguments);
    }
}
