package dev.lethe.store.probe;

import dev.lethe.core.Wire;

/** Why a probe has no score. docs/probes.md says what to do about each. */
public enum Cause {
  NO_MODEL,
  MODEL_FAILED,
  TIMED_OUT,
  SHED,
  FAILED,
  RESTRICTED,
  NO_VECTOR,
  WRONG_SIZE,
  WRONG_MODEL;

  public String wire() {
    return Wire.of(this);
  }
}
