package io.espalier.suite.support;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Marks a slow test that an ordinary change does not break, so that {@code mvn verify} stays under 10 minutes. */
@Retention(RetentionPolicy.RUNTIME)
@EnabledIfSystemProperty(named = "espalier.full", matches = "true", disabledReason = "slow; .ci/run runs it")
public @interface OnlyInCi {}
