package io.espalier.node;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** Counts what Espalier's own objects hold, without the noise of measuring a heap. */
final class ReachableSize {
    private ReachableSize() {}

    /** Returns the objects and array elements that the root leads to, through Espalier's classes and collections. */
    static long of(Object root) {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Object> todo = new ArrayDeque<>();
        todo.add(root);
        long size = 0;
        while (!todo.isEmpty()) {
            Object next = todo.remove();
            if (!seen.add(next) || next.getClass().getName().contains("SteppedNodes")) {
                continue;
            }
            size += next.getClass().isArray() ? 1 + Array.getLength(next) / 64 : 1;
            if (next instanceof Map<?, ?> map) {
                size += map.size();
                todo.addAll(map.values());
            } else if (next instanceof Collection<?> all) {
                size += all.size();
                all.stream().filter(each -> each != null).forEach(todo::add);
            } else {
                addFields(next, todo);
            }
        }
        return size;
    }

    private static void addFields(Object object, Deque<Object> todo) {
        for (Class<?> type = object.getClass();
                type.getName().startsWith("io.espalier.");
                type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())
                        && !field.getType().isPrimitive()
                        && field.trySetAccessible()) {
                    try {
                        Object value = field.get(object);
                        if (value != null) {
                            todo.add(value);
                        }
                    } catch (IllegalAccessException e) {
                        throw new LinkageError("the field was made accessible", e);
                    }
                }
            }
        }
    }
}
