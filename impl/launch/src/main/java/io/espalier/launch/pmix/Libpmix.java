package io.espalier.launch.pmix;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.jna.Function;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import io.espalier.launch.os.Raw;
import io.espalier.launch.os.ThisProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The host's libpmix. Functions are looked up as they are called, so that any version can say which it is. */
public final class Libpmix {
    /** Stands for a null pointer in an argument list. */
    static final Long NULL = 0L;

    private static final Function FREE = NativeLibrary.getProcess().getFunction("free");

    /** A libpmix that has been moved since it was built finds its plug-ins by these. */
    private static final List<String> PLACES =
            List.of("PMIX_INSTALL_PREFIX", "PMIX_PREFIX", "PMIX_MCA_mca_base_component_path");

    private final SharedLibrary library;
    private final String version;

    private Libpmix(SharedLibrary library, String version) {
        this.library = library;
        this.version = version;
    }

    /**
     * Loads the library that was asked for. By default it is the one that the programs would load, or else the
     * system's, or else none.
     *
     * @param asked empty for the default
     * @param commands for each program its file, and then those of its arguments that may be files, as raw paths
     * @param environment the ranks' raw variables
     * @throws IOException if the one that was asked for cannot serve
     */
    public static Optional<Libpmix> find(String asked, List<List<String>> commands, Map<String, String> environment)
            throws IOException {
        for (String name : PLACES) {
            if (environment.containsKey(name)) {
                ThisProcess.setVariable(name, Raw.toText(environment.getOrDefault(name, "")));
            }
        }
        Linker linker = new Linker(environment);
        if (!asked.isEmpty()) {
            String file = Raw.of(asked);
            Optional<String> named = file.contains("/") ? Optional.empty() : linker.onLibraryPath(file);
            try {
                return Optional.of(load(named.orElse(file), linker));
            } catch (IOException e) {
                throw new IOException("cannot use --libpmix " + asked + ": " + e.getMessage(), e);
            }
        }
        for (String file : LibpmixCandidates.of(commands, environment)) {
            try {
                return Optional.of(load(file, linker));
            } catch (IOException unfit) {
                // A newer server can serve the clients of a library that is too old.
            }
        }
        return Optional.empty();
    }

    /** Returns the {@linkplain PmixVersion#revisionOf revision} of the one that the programs would load, or 0 for the system's. */
    public static int revisionFor(List<List<String>> commands, Map<String, String> environment) throws IOException {
        String file = LibpmixCandidates.of(commands, environment).get(0);
        return file.equals(LibpmixCandidates.NAME)
                ? 0
                : PmixVersion.revisionOf(Posix.realPath(file).orElse(""));
    }

    /** Returns that of the one which this process has loaded. */
    public static int revision() throws IOException {
        return PmixVersion.revisionOf(Files.readString(Path.of("/proc/self/maps"), ISO_8859_1));
    }

    private static Libpmix load(String file, Linker linker) throws IOException {
        SharedLibrary library = SharedLibrary.load(file, linker);
        try {
            String says = library.function("PMIx_Get_version").invokeString(new Object[0], false);
            String version = PmixVersion.of(says);
            if (version.isEmpty()) {
                throw new IOException("it is " + says + ", and version 4 or later is needed");
            }
            library.export();
            return new Libpmix(library, version);
        } catch (IOException e) {
            library.unload();
            throw e;
        }
    }

    public String version() {
        return version;
    }

    int status(String function, Object... arguments) throws IOException {
        return library.function(function).invokeInt(arguments);
    }

    void call(String function, Object... arguments) throws IOException {
        int status = status(function, arguments);
        if (status != Layouts.SUCCESS && status != Layouts.DONE) {
            throw new IOException(function + " failed with " + name(status));
        }
    }

    String name(int status) throws IOException {
        return library.function("PMIx_Error_string").invokeString(new Object[] {status}, false);
    }

    /** Completes a fence or a direct modex, from any thread. The library frees the data when it has read it. */
    static void answer(Pointer callback, Pointer context, int status, List<ByteBuffer> pieces) {
        long length = 0;
        for (ByteBuffer piece : pieces) {
            length += piece.remaining();
        }
        long data = length == 0 ? 0 : Native.malloc(length);
        if (data != 0) {
            ByteBuffer joined = new Pointer(data).getByteBuffer(0, length);
            pieces.forEach(piece -> joined.put(piece));
        } else if (length > 0) {
            throw new IllegalStateException("there is no memory for " + length + " bytes of fence data");
        }
        Function.getFunction(callback).invokeVoid(new Object[] {status, data, length, context, FREE, data});
    }
}
