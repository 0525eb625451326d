package cleanroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs call cases on the class path, by the protocol of docs/adapters.md. An instance is one case.
 */
final class Adapter {
  private static final int CASE_SECONDS = 2;
  private static final int MOST_CHARACTERS = 1_000_000;
  private static final ByteArrayOutputStream STDOUT = new ByteArrayOutputStream();
  private static final ByteArrayOutputStream STDERR = new ByteArrayOutputStream();

  private final List<Object> results = new ArrayList<>();
  private final Map<String, Object> changed = new TreeMap<>();
  private final Values values = new Values();
  private final Map<?, ?> settings;

  private Adapter(Map<?, ?> settings) {
    this.settings = settings;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    String[] lines = new String(System.in.readAllBytes(), UTF_8).split("\n");
    PrintStream replies = System.out;
    System.setOut(new PrintStream(STDOUT, true, UTF_8));
    System.setErr(new PrintStream(STDERR, true, UTF_8));
    var settings = Json.read(lines[0]);
    Port.setUp(settings);
    var worker = Executors.newSingleThreadExecutor();
    replies.println("{\"loaded\":true}");
    for (String line : List.of(lines).subList(1, lines.length)) {
      var request = Json.read(line);
      var reply = new TreeMap<String, Object>(Map.of("id", request.get("id")));
      try {
        var running =
            worker.submit(() -> new Adapter(settings).answer((List<?>) request.get("calls")));
        reply.putAll(running.get(CASE_SECONDS, TimeUnit.SECONDS));
      } catch (ExecutionException failure) {
        Throwable cause = failure.getCause();
        reply.put("no_answer", cause instanceof NoAnswer ? cause.getMessage() : cause.toString());
      } catch (TimeoutException late) {
        reply.put("timed_out", true);
      }
      String text = Json.write(reply);
      var tooLarge = Map.of("id", request.get("id"), "no_answer", "The result is too large.");
      replies.println(text.length() > MOST_CHARACTERS ? Json.write(tooLarge) : text);
      replies.flush();
      if (reply.containsKey("timed_out")) break;
    }
    Runtime.getRuntime().halt(0);
  }

  private Map<String, Object> answer(List<?> calls) throws ReflectiveOperationException {
    STDOUT.reset();
    STDERR.reset();
    var reply = new TreeMap<String, Object>();
    var details = new TreeMap<String, Object>();
    try {
      for (Object call : calls)
        results.add(Port.unwrapped(perform((Map<?, ?>) call, results.size() + 1 == calls.size())));
      reply.put("returns", values.encode(results.get(results.size() - 1), "result"));
    } catch (Port.Unfit refusal) {
      reply.putAll(Map.of("raises", "type", "message", refusal.getMessage()));
    } catch (InvocationTargetException
        | UndeclaredThrowableException
        | ExceptionInInitializerError wrapper) {
      Throwable error = wrapper.getCause();
      reply.put("raises", kindOf(error));
      reply.put("message", error.getMessage() == null ? "" : error.getMessage());
      details.put("error", values.encode(error, "error"));
      if (results.size() + 1 < calls.size()) details.put("failed_call", results.size() + 1);
    }
    if (STDOUT.size() > 0) details.put("stdout", STDOUT.toString(UTF_8));
    if (STDERR.size() > 0) details.put("stderr", true);
    if (!changed.isEmpty()) details.put("changed", changed);
    if (!values.notes.isEmpty()) details.put("notes", values.notes);
    if (settings.containsKey("strict")) reply.put("details", details);
    return reply;
  }

  private Object perform(Map<?, ?> call, boolean isLast) throws ReflectiveOperationException {
    List<?> args = call.get("args") instanceof List<?> given ? given : List.of();
    args = Port.withOptions(args, call.get("options"));
    var name = (String) call.get("call");
    Members members =
        call.containsKey("on")
            ? Members.on(Arguments.resultAt(results, call.get("on")), name)
            : Members.named(name, (String) settings.get("module"));
    if (Boolean.TRUE.equals(call.get("read"))) return members.read();
    Arguments chosen = members.choose(args, results);
    if (!isLast) return members.call(chosen);
    var before = new ArrayList<Object>();
    for (Object argument : chosen.values) before.add(contentsOf(argument));
    try {
      return members.call(chosen);
    } finally {
      for (int at = 0; at < before.size(); at++) {
        Object after = contentsOf(chosen.values[at]);
        if (!after.equals(before.get(at))) changed.put("argument_" + (at + 1), after);
      }
    }
  }

  /** Only containers are looked into, since looking at an iterator uses it up. */
  private static Object contentsOf(Object argument) throws ReflectiveOperationException {
    boolean isContainer =
        argument instanceof Collection
            || argument instanceof Map
            || argument instanceof StringBuilder
            || (argument != null && argument.getClass().isArray());
    return isContainer ? new Values().encode(argument, "") : "";
  }

  private static String kindOf(Throwable error) {
    if (error instanceof ClassCastException || error instanceof NullPointerException) return "type";
    if (error instanceof IllegalArgumentException) return "value";
    if (error instanceof IndexOutOfBoundsException || error instanceof NoSuchElementException)
      return "lookup";
    if (error instanceof ArithmeticException) return "arithmetic";
    if (error instanceof UnsupportedOperationException) return "not-implemented";
    return error instanceof IOException || error instanceof UncheckedIOException ? "io" : "other";
  }
}
