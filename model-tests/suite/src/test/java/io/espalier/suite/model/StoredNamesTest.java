package io.espalier.suite.model;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.espalier.core.fence.Data;
import io.espalier.core.machine.Tagged;
import io.espalier.core.machine.Terms;
import io.espalier.core.node.Step;
import io.espalier.suite.support.Checkout;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A rename in Java must not reach the files that users store. If this fails, give the old name by @StoredName. */
class StoredNamesTest {
    /** A further constant changes no older file. */
    private static final Set<String> LATER_CONSTANTS =
            Set.of("mismatch", "regroup", "view", "consensus", "monitor", "handover");

    @Test
    void everyKindFieldAndConstantOfVersion1KeepsItsName() {
        List<String> now = Stream.concat(
                        Stream.of("step" + fields(Step.class)),
                        new ClassFileImporter()
                                        .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                                        .importPackages("io.espalier.core")
                                        .stream()
                                        .map(JavaClass::reflect)
                                        .filter(type -> type.isRecord() && Tagged.class.isAssignableFrom(type))
                                        .map(type -> Terms.kindOf(type) + fields(type)))
                .toList();
        assertThat(now)
                .containsAll(
                        Checkout.read(Checkout.ROOT.resolve("model-tests/suite/src/test/resources/golden/names-v1.txt"))
                                .lines()
                                .toList());
    }

    private static String fields(Class<?> record) {
        return Stream.of(record.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                // A reduction's arrays are stored as entries too.
                .filter(field -> record != Data.class || !field.getName().equals("arrays"))
                .map(StoredNamesTest::describe)
                .collect(Collectors.joining(" ", "(", ")"));
    }

    private static String describe(Field field) {
        Type type = field.getGenericType() instanceof ParameterizedType collection
                ? collection.getActualTypeArguments()[0]
                : field.getType();
        Class<?> plain = (Class<?>) type;
        String inside = plain.isEnum()
                ? Stream.of(plain.getEnumConstants())
                        .map(constant -> "" + Terms.of(constant))
                        .filter(name -> !LATER_CONSTANTS.contains(name))
                        .collect(Collectors.joining("|", "=", ""))
                : plain.isRecord() ? fields(plain) : "";
        return Terms.nameOf(field) + inside;
    }
}
