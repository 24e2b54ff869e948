package io.espalier.kit.tlc;

import io.espalier.kit.Model;
import java.nio.file.Path;
import java.util.function.Consumer;

/** All that Espalier asks of TLC. Nothing outside this package names a class of TLC's. */
public interface Tlc {
    /**
     * Model-checks, in a JVM of its own unless this is {@link #inThisJvm}. There, PlusCal is first translated anew.
     *
     * @param workers with one, the order of the search and so its counts are repeatable. A witness always gets one.
     * @throws io.espalier.kit.BadInputException if TLC cannot parse the model
     */
    Verdict check(Model model, int workers, Consumer<String> progress);

    /** Loads a model into this JVM, always with the bundled TLC. Blocks while another is loaded. */
    Evaluator load(Model model);

    static Tlc bundled() {
        return new ChildTlc(null);
    }

    /**
     * Checks one model after another in this JVM, which is much faster for many small ones. TLC leaves threads and a
     * loopback port behind, so the JVM should exist for this alone, and must end by {@code System.exit}. It reports no
     * progress, and takes no random walks.
     */
    static Tlc inThisJvm() {
        return new InProcessTlc();
    }

    /** Checks with an official tla2tools.jar. */
    static Tlc official(Path jar) {
        return new ChildTlc(jar);
    }
}
