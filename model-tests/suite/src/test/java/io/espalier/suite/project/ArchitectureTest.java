package io.espalier.suite.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses MAIN = new ClassFileImporter()
            // ArchUnit's own option knows only Maven's usual folder, and not that of .ci/unit.
            .withImportOption(location -> !location.contains("/test-classes/"))
            .importPackages("io.espalier");

    @Test
    void dependenciesRunOneWay() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("core")
                .definedBy("io.espalier.core..")
                .layer("node")
                .definedBy("io.espalier.node..")
                .layer("placement")
                .definedBy("io.espalier.placement..")
                .layer("launch")
                .definedBy("io.espalier.launch..")
                .layer("kit")
                .definedBy("io.espalier.kit..")
                .layer("cli")
                .definedBy("io.espalier.cli..")
                .whereLayer("core")
                .mayNotAccessAnyLayer()
                .whereLayer("node")
                .mayOnlyAccessLayers("core")
                .whereLayer("placement")
                .mayOnlyAccessLayers("core")
                .whereLayer("launch")
                .mayOnlyAccessLayers("core", "node", "placement")
                .whereLayer("kit")
                .mayOnlyAccessLayers("core", "node")
                .whereLayer("cli")
                .mayNotBeAccessedByAnyLayer()
                .ensureAllClassesAreContainedInArchitecture()
                .check(MAIN);
    }

    @Test
    void theCoreHasNoInputOutputThreadClockOrLibrary() {
        classes()
                .that()
                .resideInAPackage("io.espalier.core..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("io.espalier.core..", "java..", "org.checkerframework..", "")
                .check(MAIN);
        noClasses()
                .that()
                .resideInAPackage("io.espalier.core..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(io|net|time|nio\\.(file|channels)|util\\.concurrent)\\..*|java\\.lang\\.Thread|java\\.util\\.Random")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(MAIN);
    }

    @Test
    void tlcStaysBehindItsInterface() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.espalier.kit.tlc")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("tlc2..", "tla2sany..", "util")
                .check(MAIN);
    }
}
