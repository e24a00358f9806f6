package dev.lethe.store.finality;

import java.util.Arrays;

/** The steps of a rotation, in order. Each is recorded, so a crash repeats at most one. */
public enum Step {
  ANNOUNCING("announcing", "producers to stop using the old ingest key"),
  DRAINING("draining", "the job to read the input that was sealed to old ingest keys"),
  SHREDDING("shredding", "the log to be anchored, before old ingest keys are shredded"),
  REKEYING("rekeying", "the keyring's inner keys to be replaced"),
  EXPORTING("exporting", "the keyring export to be written and read back"),
  DESTROYING("destroying", "the vault to confirm that all earlier roots are gone"),
  FINALISING("finalising", "the final entry to be logged"),
  FINISHED("finished", "nothing");

  private final String wire;
  private final String waitsFor;

  Step(String wire, String waitsFor) {
    this.wire = wire;
    this.waitsFor = waitsFor;
  }

  static Step parse(String wire) {
    return Arrays.stream(values()).filter(step -> step.wire.equals(wire)).findFirst().orElseThrow();
  }

  public String wire() {
    return wire;
  }

  String waitsFor() {
    return waitsFor;
  }
}
