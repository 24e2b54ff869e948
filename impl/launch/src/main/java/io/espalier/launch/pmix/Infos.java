package io.espalier.launch.pmix;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import org.checkerframework.checker.lock.qual.GuardSatisfied;

/** An array of {@code pmix_info_t}. It is laid out here, because libpmix has functions for that only from 4.1.3. */
final class Infos implements AutoCloseable {
    private final List<Entry> entries = new ArrayList<>();
    private final List<Memory> owned = new ArrayList<>();
    private final List<Pointer> offered = new ArrayList<>();

    /** The word is the number or the pointer with which the value's union starts. */
    private record Entry(String key, short type, long word, long length) {}

    Infos text(String key, String value) {
        return add(key, Layouts.STRING, Pointer.nativeValue(copy(Native.toByteArray(value))));
    }

    Infos number(String key, int value) {
        return add(key, Layouts.UINT32, value);
    }

    Infos integer(String key, int value) {
        return add(key, Layouts.INT, value);
    }

    Infos rank(String key, int value) {
        return add(key, Layouts.RANK, value);
    }

    Infos flag(String key) {
        return add(key, Layouts.BOOL, 1);
    }

    Infos size(String key, long value) {
        return add(key, Layouts.SIZE, value);
    }

    /** libpmix may take the bytes for its own, and then clears the pointer. So {@link #toNative} must follow, once. */
    Infos bytes(String key, byte[] value) {
        long copy = Native.malloc(value.length);
        new Pointer(copy).write(0, value, 0, value.length);
        entries.add(new Entry(key, Layouts.BYTE_OBJECT, copy, value.length));
        return this;
    }

    Infos proc(String key, String namespace, int rank) {
        Memory proc = Layouts.proc(namespace, rank);
        owned.add(proc);
        return add(key, Layouts.PROC, Pointer.nativeValue(proc));
    }

    /** Returns the bytes with a zero after them, which last until this is closed. */
    Pointer copy(byte[] bytes) {
        Memory copy = allocate(bytes.length + 1L);
        copy.write(0, bytes, 0, bytes.length);
        return copy;
    }

    /** The inner array is closed with this one. */
    Infos array(String key, Infos inner) {
        Pointer items = inner.toNative();
        owned.addAll(inner.owned);
        return array(key, Layouts.INFO, inner.count(), items);
    }

    /** The bytes are those of an array of {@code pmix_proc_t}. */
    Infos procs(String key, byte[] procs) {
        return array(key, Layouts.PROC, procs.length / Layouts.PROC_BYTES, copy(procs));
    }

    private Infos array(String key, short type, long count, Pointer items) {
        Memory array = allocate(Layouts.ARRAY_BYTES);
        array.setShort(0, type);
        array.setLong(Layouts.ARRAY_COUNT, count);
        array.setPointer(Layouts.ARRAY_ITEMS, items);
        return add(key, Layouts.ARRAY, Pointer.nativeValue(array));
    }

    long count() {
        return entries.size();
    }

    /** Returns the array, which lasts until this is closed. */
    Pointer toNative() {
        Memory array = allocate(Math.max(1, count()) * Layouts.INFO_BYTES);
        long at = 0;
        for (Entry entry : entries) {
            array.setString(at, entry.key());
            array.setShort(at + Layouts.INFO_TYPE, entry.type());
            array.setLong(at + Layouts.INFO_VALUE, entry.word());
            array.setLong(at + Layouts.INFO_TYPE + Layouts.VALUE_LENGTH, entry.length());
            if (entry.type() == Layouts.BYTE_OBJECT) {
                offered.add(array.share(at + Layouts.INFO_VALUE));
            }
            at += Layouts.INFO_BYTES;
        }
        return array;
    }

    private Infos add(String key, short type, long word) {
        entries.add(new Entry(key, type, word, 0));
        return this;
    }

    Memory allocate(long bytes) {
        Memory memory = new Memory(bytes);
        memory.clear();
        owned.add(memory);
        return memory;
    }

    @Override
    public void close(@GuardSatisfied Infos this) {
        offered.forEach(pointer -> Native.free(pointer.getLong(0)));
        owned.forEach(Memory::close);
    }
}
