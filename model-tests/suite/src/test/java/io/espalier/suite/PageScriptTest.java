package io.espalier.suite;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PageScriptTest {
    @Test
    void closureCompilerFindsNoTypeErrorAndNoLint() {
        Project.Ran ran = Project.java(
                Project.CLASS_PATH,
                "com.google.javascript.jscomp.CommandLineRunner",
                "--checks_only",
                "--warning_level=VERBOSE",
                "--jscomp_warning=lintChecks",
                Project.ROOT
                        .resolve("model-tests/kit/src/main/resources/io/espalier/kit/story/page.js")
                        .toString());
        assertThat(ran.err()).isEmpty();
        assertThat(ran.status()).isZero();
    }
}
