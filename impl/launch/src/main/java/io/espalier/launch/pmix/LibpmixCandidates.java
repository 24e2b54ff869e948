package io.espalier.launch.pmix;

import io.espalier.launch.os.SearchPath;
import io.espalier.launch.os.SystemException;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where the libpmix of a job's programs may be. All paths are raw. */
final class LibpmixCandidates {
    /** Every version has this name. */
    static final String NAME = "libpmix.so.2";

    private static final Set<String> SYSTEM_PREFIXES = Set.of("", "/usr");

    /** Linux reads no more of a script's first line. */
    private static final int FIRST_LINE_BYTES = 256;

    private final Linker linker;
    private final SearchPath path;
    private final Set<String> linked = new LinkedHashSet<>();
    private final Set<String> guessed = new LinkedHashSet<>();

    private LibpmixCandidates(Linker linker, SearchPath path) {
        this.linker = linker;
        this.path = path;
    }

    /** Returns the likeliest first. The last is the bare name, which stands for the system's. */
    static List<String> of(List<List<String>> commands, Map<String, String> environment) throws IOException {
        LibpmixCandidates candidates = new LibpmixCandidates(new Linker(environment), SearchPath.of(environment));
        for (List<String> command : commands) {
            candidates.examine(command);
        }
        Set<String> all = new LinkedHashSet<>(candidates.linked);
        all.addAll(candidates.guessed);
        candidates.linker.onLibraryPath(NAME).ifPresent(library -> all.add(library));
        all.add(NAME);
        return List.copyOf(all);
    }

    /** A command that is not linked to libpmix may be a script, an interpreter or a wrapper, and load it later. */
    private void examine(List<String> command) throws IOException {
        String program = command.get(0);
        if (isLinked(program, linked)) {
            return;
        }
        Optional<String> wrapped =
                command.stream().skip(1).filter(Posix::isProgram).findFirst();
        if (wrapped.isPresent() && isLinked(wrapped.get(), linked)) {
            return;
        }
        wrapped.ifPresent(file -> guessBeside(file));
        interpreter(wrapped.orElse(program)).ifPresent(file -> guessBeside(file));
        guessBeside(program);
        // An activated conda environment, or a loaded module, puts its Open MPI on the PATH.
        Optional<String> tool = onPath("ompi_info").filter(file -> !SYSTEM_PREFIXES.contains(prefixOf(file)));
        if (tool.isPresent()) {
            var unused = isLinked(tool.get(), guessed);
        }
    }

    /** Adds the file's libpmix, if it is linked to one. Open MPI 4 reaches its own through a plug-in. */
    private boolean isLinked(String file, Set<String> found) throws IOException {
        Map<String, String> libraries = linker.librariesOf(file);
        String library = libraries.get(NAME);
        for (Map.Entry<String, String> each : libraries.entrySet()) {
            if (library == null && each.getKey().startsWith("libopen-pal.so")) {
                library = linker.librariesOf(folderOf(each.getValue()) + "/openmpi/mca_pmix_ext3x.so")
                        .get(NAME);
            }
        }
        if (library != null) {
            found.add(library);
        }
        return library != null;
    }

    /** A conda environment has its libraries beside its Python, and a virtual environment has a link to that. */
    private void guessBeside(String program) {
        for (String file : List.of(program, Posix.realPath(program).orElse(program))) {
            if (!SYSTEM_PREFIXES.contains(prefixOf(file))) {
                Posix.realPath(prefixOf(file) + "/lib/" + NAME).ifPresent(library -> guessed.add(library));
            }
        }
    }

    /** Returns what the first line of a script names, looking through {@code env}. */
    private Optional<String> interpreter(String program) {
        String line =
                Posix.startOf(program, FIRST_LINE_BYTES).lines().findFirst().orElse("");
        for (String word : line.startsWith("#!") ? line.substring(2).strip().split("\\s+", -1) : new String[0]) {
            if (!word.endsWith("/env") && !word.startsWith("-") && !word.contains("=")) {
                return onPath(word);
            }
        }
        return Optional.empty();
    }

    private Optional<String> onPath(String program) {
        try {
            return Optional.of(path.find(program));
        } catch (SystemException missing) {
            return Optional.empty();
        }
    }

    private static String prefixOf(String program) {
        return folderOf(folderOf(program));
    }

    private static String folderOf(String file) {
        return file.substring(0, Math.max(0, file.lastIndexOf('/')));
    }
}
