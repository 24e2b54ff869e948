package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.espalier.launch.os.Child;
import io.espalier.launch.os.Descriptor;
import io.espalier.launch.os.SystemException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says which libraries the dynamic linker would give a rank. All paths are raw. */
final class Linker {
    private static final Pattern FOUND = Pattern.compile("(?dm)^\\t(\\S+) => (.+) \\(0x\\p{XDigit}+\\)$");

    private final String libraryPath;
    private final String programPath;

    Linker(Map<String, String> environment) {
        libraryPath = environment.getOrDefault("LD_LIBRARY_PATH", "");
        programPath = "/usr/bin:/bin:" + environment.getOrDefault("PATH", "");
    }

    boolean hasLibraryPath() {
        return !libraryPath.isEmpty();
    }

    /** Returns the library of this name on {@code LD_LIBRARY_PATH}. */
    Optional<String> onLibraryPath(String name) {
        List<String> paths = new ArrayList<>();
        for (String folder : hasLibraryPath() ? libraryPath.split(":", -1) : new String[0]) {
            Posix.realPath((folder.isEmpty() ? "." : folder) + "/" + name).ifPresent(path -> paths.add(path));
        }
        return paths.stream().findFirst();
    }

    /**
     * Returns by name what the file is linked to, directly or not, the nearest first. There is nothing for a script, a
     * static program or a missing file, or on a host without {@code ldd}.
     */
    Map<String, String> librariesOf(String file) throws IOException {
        Map<String, String> libraries = new LinkedHashMap<>();
        // A program's $ORIGIN is where it really lies.
        Optional<String> real = Posix.realPath(file);
        Matcher found = FOUND.matcher(real.isPresent() ? ldd(real.get()) : "");
        while (found.find()) {
            libraries.put(String.valueOf(found.group(1)), String.valueOf(found.group(2)));
        }
        return libraries;
    }

    private String ldd(String file) throws IOException {
        Descriptor.Pipe output = Descriptor.pipe();
        try {
            Child ldd = Child.start(
                    List.of("ldd", file),
                    Map.of("PATH", programPath, "LD_LIBRARY_PATH", libraryPath),
                    Descriptor.NOTHING,
                    output.writing(),
                    Descriptor.NOTHING);
            output.writing().close();
            byte[] listing = output.reading().asStream().readAllBytes();
            // Its status says no more than the listing does.
            var unused = ldd.await();
            ldd.reap();
            return new String(listing, ISO_8859_1);
        } catch (SystemException e) {
            if (e.isNotFound()) {
                return "";
            }
            throw e;
        } finally {
            output.writing().close();
            output.reading().close();
        }
    }
}
