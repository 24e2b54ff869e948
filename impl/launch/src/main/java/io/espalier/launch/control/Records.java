package io.espalier.launch.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.espalier.core.Ranks;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.checkerframework.checker.nullness.qual.NonNull;
import org.checkerframework.checker.nullness.qual.Nullable;

/**
 * Encodes this package's records, field by field. Both ends run the same build, so the bytes are no stored format. Java
 * serialization would add a tenth of a second to each daemon's start, and would build whatever class the bytes name.
 */
public final class Records {
    private static final ClassValue<RecordComponent[]> FIELDS = new ClassValue<>() {
        @Override
        protected RecordComponent[] computeValue(Class<?> type) {
            return Objects.requireNonNull(type.getRecordComponents());
        }
    };

    private static final ClassValue<List<Class<?>>> KINDS = new ClassValue<>() {
        @Override
        protected List<Class<?>> computeValue(Class<?> type) {
            return List.of(Objects.requireNonNull(type.getPermittedSubclasses()));
        }
    };

    private Records() {}

    public static <T extends @NonNull Object> byte[] encode(Class<T> type, T value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            write(new DataOutputStream(bytes), type, value);
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        return bytes.toByteArray();
    }

    public static <T extends @NonNull Object> T decode(Class<T> type, ByteBuffer bytes) {
        try {
            return type.cast(read(bytes, type));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void write(DataOutputStream out, Type type, @Nullable Object value)
            throws IOException, ReflectiveOperationException {
        if (value == null) {
            throw new IllegalArgumentException("a " + type + " is missing");
        } else if (type instanceof ParameterizedType list) {
            List<?> items = (List<?>) value;
            out.writeInt(items.size());
            for (Object item : items) {
                write(out, list.getActualTypeArguments()[0], item);
            }
        } else if (type == boolean.class) {
            out.writeBoolean((Boolean) value);
        } else if (type == int.class || type == Integer.class) {
            out.writeInt((Integer) value);
        } else if (type == long.class) {
            out.writeLong((Long) value);
        } else if (type == String.class) {
            write(out, ByteBuffer.class, ByteBuffer.wrap(((String) value).getBytes(UTF_8)));
        } else if (type == ByteBuffer.class) {
            byte[] bytes = toArray((ByteBuffer) value);
            out.writeInt(bytes.length);
            out.write(bytes);
        } else if (type == Ranks.class) {
            int[] bounds = ((Ranks) value).ranges();
            out.writeInt(bounds.length);
            for (int bound : bounds) {
                out.writeInt(bound);
            }
        } else if (((Class<?>) type).isInterface()) {
            out.writeByte(KINDS.get((Class<?>) type).indexOf(value.getClass()));
            write(out, value.getClass(), value);
        } else {
            for (RecordComponent field : FIELDS.get((Class<?>) type)) {
                write(out, field.getGenericType(), field.getAccessor().invoke(value));
            }
        }
    }

    private static Object read(ByteBuffer in, Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType list) {
            List<Object> items = new ArrayList<>();
            for (int left = in.getInt(); left > 0; left--) {
                items.add(read(in, list.getActualTypeArguments()[0]));
            }
            return items;
        } else if (type == boolean.class) {
            return in.get() != 0;
        } else if (type == int.class || type == Integer.class) {
            return in.getInt();
        } else if (type == long.class) {
            return in.getLong();
        } else if (type == String.class) {
            return new String(toArray(block(in, 1)), UTF_8);
        } else if (type == ByteBuffer.class) {
            return block(in, 1);
        } else if (type == Ranks.class) {
            ByteBuffer block = block(in, Integer.BYTES);
            int[] bounds = new int[block.remaining() / Integer.BYTES];
            block.asIntBuffer().get(bounds);
            return Ranks.ofRanges(bounds);
        } else if (((Class<?>) type).isInterface()) {
            return read(in, KINDS.get((Class<?>) type).get(in.get()));
        }
        List<Object> values = new ArrayList<>();
        for (RecordComponent field : FIELDS.get((Class<?>) type)) {
            values.add(read(in, field.getGenericType()));
        }
        Constructor<?> only = ((Class<?>) type).getConstructors()[0];
        return only.newInstance(values.toArray());
    }

    private static ByteBuffer block(ByteBuffer in, int itemBytes) {
        int length = in.getInt() * itemBytes;
        ByteBuffer block = in.slice(in.position(), length);
        in.position(in.position() + length);
        return block;
    }

    /** Returns a copy of what remains in the buffer, and leaves it unread. */
    public static byte[] toArray(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.duplicate().get(bytes);
        return bytes;
    }
}
