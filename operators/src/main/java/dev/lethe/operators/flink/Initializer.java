package dev.lethe.operators.flink;

import java.lang.annotation.ElementType;
import java.lang.annotation.Target;

/** Tells the null checker that Flink calls this method before any other that uses its fields. */
@Target(ElementType.METHOD)
public @interface Initializer {}
