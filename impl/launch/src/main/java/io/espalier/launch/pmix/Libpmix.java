package io.espalier.launch.pmix;

import com.sun.jna.Function;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The host's libpmix. Functions are looked up as they are called, so that any version can say which it is. */
public final class Libpmix {
    /** Stands for a null pointer in an argument list. */
    static final Long NULL = 0L;

    private static final Function FREE = NativeLibrary.getProcess().getFunction("free");

    private final NativeLibrary library;
    private final String version;

    private Libpmix(NativeLibrary library, String version) {
        this.library = library;
        this.version = version;
    }

    /** Loads the library that was asked for, or if that is empty the system's, if it has one. */
    public static Optional<Libpmix> find(String asked, List<String> programs, Map<String, String> environment)
            throws IOException {
        if (asked.isEmpty()) {
            return load("libpmix.so.2");
        }
        return Optional.of(
                load(asked).orElseThrow(() -> new IOException(asked + " is no libpmix of version 4 or later")));
    }

    /** Returns nothing if the library is missing or too old. */
    private static Optional<Libpmix> load(String file) {
        try {
            NativeLibrary library = NativeLibrary.getInstance(file);
            String version =
                    PmixVersion.of(library.getFunction("PMIx_Get_version").invokeString(new Object[0], false));
            return version.isEmpty() ? Optional.empty() : Optional.of(new Libpmix(library, version));
        } catch (UnsatisfiedLinkError missing) {
            return Optional.empty();
        }
    }

    public String version() {
        return version;
    }

    int status(String function, Object... arguments) {
        return library.getFunction(function).invokeInt(arguments);
    }

    void call(String function, Object... arguments) throws IOException {
        int status = status(function, arguments);
        if (status != Layouts.SUCCESS && status != Layouts.DONE) {
            throw new IOException(function + " failed with "
                    + library.getFunction("PMIx_Error_string").invokeString(new Object[] {status}, false));
        }
    }

    /** Calls one of the two functions that compress a list of nodes or ranks. */
    Pointer regex(String function, String list) throws IOException {
        PointerByReference regex = new PointerByReference();
        call(function, list, regex);
        return regex.getValue();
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

    Infos infos() {
        return new Infos(library.getFunction("PMIx_Info_list_start").invokePointer(new Object[0]));
    }

    /** Builds an array of {@code pmix_info_t}. The two that a daemon needs are never freed. */
    final class Infos {
        private final Pointer list;

        private Infos(Pointer list) {
            this.list = list;
        }

        Infos text(String key, String value) throws IOException {
            return add(key, value, Layouts.STRING);
        }

        Infos number(String key, int value) throws IOException {
            return add(key, new IntByReference(value), Layouts.UINT32);
        }

        Infos flag(String key) throws IOException {
            return add(key, new byte[] {1}, Layouts.BOOL);
        }

        Infos add(String key, Object value, short type) throws IOException {
            call("PMIx_Info_list_add", list, key, value, type);
            return this;
        }

        Array toArray() throws IOException {
            try (Memory array = new Memory(Layouts.ARRAY_BYTES)) {
                call("PMIx_Info_list_convert", list, array);
                return new Array(array.getLong(Layouts.ARRAY_ITEMS), array.getLong(Layouts.ARRAY_COUNT));
            }
        }
    }

    record Array(long address, long count) {}
}
