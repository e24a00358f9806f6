package dev.lethe.core.command;

/** How large a command may be. */
public final class Limits {
  /** Bytes of JSON in one command. */
  public static final int JSON_BYTES = 1 << 20;

  /** Numbers in an embedding. */
  public static final int DIMENSIONS = 16_384;

  /** Levels of objects and arrays, counting the command itself as the first. */
  public static final int NESTING = 32;

  /** Code points in a subject's, memory's or request's id. */
  public static final int ID_CHARACTERS = 1024;

  /** Code points in a tenant, basis, purpose or model. */
  public static final int LABEL_CHARACTERS = 256;

  /** People whom one write names, and purposes that one erasure names. */
  public static final int LIST_ITEMS = 64;

  /** Bytes of JSON in the records of one lineage command. */
  public static final int RECORDS_BYTES = 16 << 10;

  /** Ids that links may join into one person. */
  public static final int IDS_PER_PERSON = 256;

  private Limits() {}
}
