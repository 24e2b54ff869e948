package io.espalier.cli;

import java.util.ResourceBundle;
import picocli.CommandLine.IVersionProvider;

/** The build writes the version into a resource, because a checkout runs from a folder, which has no manifest. */
final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
        return new String[] {
            "espalier " + ResourceBundle.getBundle("io.espalier.cli.version").getString("version")
        };
    }
}
