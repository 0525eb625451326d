package cleanroom;

/** A case cannot be run, or its result cannot be written. */
final class NoAnswer extends RuntimeException {
  private static final long serialVersionUID = 1;

  NoAnswer(String reason) {
    super(reason, null, false, false);
  }
}
