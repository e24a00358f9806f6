package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;

/**
 * Why a command was rejected or refused.
 *
 * @param code a stable kebab-case name for programs
 * @param message the field and the cause for people, without personal data
 */
public record Reason(String code, String message) {
  public static final String MALFORMED_JSON = "malformed-json";
  public static final String INVALID_UNICODE = "invalid-unicode";
  public static final String EMPTY_RECORD = "empty-record";
  public static final String TOO_LARGE = "too-large";
  public static final String TOO_DEEP = "too-deep";
  public static final String UNKNOWN_FIELD = "unknown-field";
  public static final String DUPLICATE_FIELD = "duplicate-field";
  public static final String MISSING_FIELD = "missing-field";
  public static final String MISPLACED_FIELD = "misplaced-field";
  public static final String EMPTY_FIELD = "empty-field";
  public static final String INVALID_FIELD = "invalid-field";
  public static final String NOT_FINITE = "not-finite";
  public static final String UNKNOWN_TYPE = "unknown-type";
  public static final String INGEST_KEY_DESTROYED = "ingest-key-destroyed";
  public static final String SEAL_VERSION = "seal-version";
  public static final String SEAL_DAMAGED = "seal-damaged";

  /** Writes {@code reason} and {@code code} into an open object. */
  public void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("reason", message);
    out.writeStringField("code", code);
  }
}
