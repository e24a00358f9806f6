package dev.lethe.chaos.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The time of day as Flink's processes see it, through libfaketime. No other process is touched.
 */
public final class WallClock {
  private final Path offset;

  WallClock(Path offset) throws IOException {
    this.offset = offset;
    shift(Duration.ZERO);
  }

  /** Returns where Debian installs the library, if it is there. */
  public static Optional<Path> library() {
    return Stream.of("x86_64", "aarch64")
        .map(cpu -> Path.of("/usr/lib/" + cpu + "-linux-gnu/faketime/libfaketimeMT.so.1"))
        .filter(Files::exists)
        .findFirst();
  }

  /** Sets the distance from the true time. Processes notice within a second or two. */
  public void shift(Duration distance) throws IOException {
    Path draft = Path.of(offset + ".draft");
    Files.writeString(draft, String.format(Locale.ROOT, "%+d\n", distance.toSeconds()));
    Files.move(draft, offset, StandardCopyOption.ATOMIC_MOVE);
  }

  Map<String, String> environment() {
    return library()
        .map(
            library ->
                Map.of(
                    "LD_PRELOAD", library.toString(),
                    "FAKETIME_TIMESTAMP_FILE", offset.toString(),
                    "FAKETIME_CACHE_DURATION", "1",
                    // Setting a real clock leaves the monotonic one and files' times alone.
                    "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                    "FAKETIME_FORCE_MONOTONIC_FIX", "0",
                    "NO_FAKE_STAT", "1"))
        .orElse(Map.of());
  }
}
