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

    /** The word is the number or the pointer with which the value's union starts. */
    private record Entry(String key, short type, long word) {}

    Infos text(String key, String value) {
        byte[] bytes = Native.toByteArray(value);
        Memory copy = allocate(bytes.length);
        copy.write(0, bytes, 0, bytes.length);
        return add(key, Layouts.STRING, Pointer.nativeValue(copy));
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

    /** The inner array is closed with this one. */
    Infos array(String key, Infos inner) {
        Memory array = allocate(Layouts.ARRAY_BYTES);
        array.setShort(0, Layouts.INFO);
        array.setLong(Layouts.ARRAY_COUNT, inner.count());
        array.setPointer(Layouts.ARRAY_ITEMS, inner.toNative());
        owned.addAll(inner.owned);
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
            at += Layouts.INFO_BYTES;
        }
        return array;
    }

    private Infos add(String key, short type, long word) {
        entries.add(new Entry(key, type, word));
        return this;
    }

    private Memory allocate(long bytes) {
        Memory memory = new Memory(bytes);
        memory.clear();
        owned.add(memory);
        return memory;
    }

    @Override
    public void close(@GuardSatisfied Infos this) {
        owned.forEach(Memory::close);
    }
}
