package dev.lethe.store.finality;

import dev.lethe.core.Wire;

/** The steps of a rotation, in order. Each is recorded, so a crash repeats at most one. */
public enum Step {
  ANNOUNCING("producers to stop using the old ingest key"),
  DRAINING("the job to read the input that was sealed to old ingest keys"),
  SHREDDING("the log to be anchored, before old ingest keys are shredded"),
  REKEYING("the keyring's inner keys to be replaced"),
  EXPORTING("the keyring export to be written and read back"),
  DESTROYING("the vault to confirm that all earlier roots are gone"),
  FINALISING("the final entry to be logged"),
  FINISHED("nothing");

  private final String wire = Wire.of(this);
  private final String waitsFor;

  Step(String waitsFor) {
    this.waitsFor = waitsFor;
  }

  static Step parse(String wire) {
    return Wire.find(values(), Step::wire, wire).orElseThrow();
  }

  public String wire() {
    return wire;
  }

  String waitsFor() {
    return waitsFor;
  }
}
