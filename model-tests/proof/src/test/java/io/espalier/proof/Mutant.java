package io.espalier.proof;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A bug, planted by replacing the right text in one file of the spec with the wrong text. */
record Mutant(String name, String file, String right, String wrong) {
    /** Returns the first mutant that spec/mutants.txt has for a property. TLC shows that it violates the property. */
    static Mutant of(String property) {
        try {
            List<String> block = Files.readAllLines(ProtocolProof.ROOT.resolve("spec/mutants.txt")).stream()
                    .dropWhile(line -> !line.startsWith(property + " "))
                    .toList();
            assertThat(block).as("the mutant of %s", property).isNotEmpty();
            String file = block.get(0).split(" +", -1)[2];
            return new Mutant(
                    property, file, block.get(1).substring(2), block.get(2).substring(2));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Map<String, String> appliedTo(Map<String, String> files) {
        assertThat(files.get(file)).as("what the mutant '%s' edits", name).containsOnlyOnce(right);
        Map<String, String> edited = new HashMap<>(files);
        edited.put(file, files.get(file).replace(right, wrong));
        return edited;
    }
}
