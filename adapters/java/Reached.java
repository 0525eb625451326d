package cleanroom;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Notes each statement when it first runs, so that no way of ending loses it. */
public final class Reached {
  private static final boolean[] SEEN = new boolean[1 << 21];

  private Reached() {}

  /** Takes the number that {@link Counters} gave the statement. */
  public static void at(int statement) {
    if (SEEN[statement]) return;
    SEEN[statement] = true;
    try (var notes = new FileOutputStream(System.getenv("CLEANROOM_REACHED"), true)) {
      notes.write((statement + "\n").getBytes(StandardCharsets.US_ASCII));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
