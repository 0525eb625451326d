package cleanroom;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.TreeMap;

/** What changes when the cases were written for another language. See docs/ports.md. */
final class Port {
  /** Null unless this is a port. */
  private static Map<?, ?> mapping;

  private Port() {}

  static void setUp(Map<?, ?> settings) {
    mapping = (Map<?, ?>) settings.get("mapping");
  }

  static boolean isOn() {
    return mapping != null;
  }

  /** Whether a member's name stands for the one in a case. */
  static boolean isSpelt(String name, String given) {
    if (!isOn()) return name.equals(given);
    var renames = (Map<?, ?>) ((Map<?, ?>) mapping.get("names")).get("renames");
    return plain(name).equals(plain(given))
        || renames.get(given) instanceof String renamed && plain(name).equals(plain(renamed));
  }

  private static String plain(String name) {
    return name.replaceAll("[_-]", "").toLowerCase(Locale.ROOT);
  }

  /** The content of any kind of Optional, or null. Other values stay. */
  static Object unwrapped(Object value) {
    if (!isOn()) return value;
    if (value instanceof Optional<?> it) return it.orElse(null);
    if (value instanceof OptionalInt it) return it.isPresent() ? it.getAsInt() : null;
    if (value instanceof OptionalLong it) return it.isPresent() ? it.getAsLong() : null;
    if (value instanceof OptionalDouble it) return it.isPresent() ? it.getAsDouble() : null;
    return value;
  }

  /** A record's components, or else a class's getters, by the name of what they give. */
  static Map<String, Method> gettersOf(Class<?> type) {
    var getters = new TreeMap<String, Method>();
    if (type.isRecord()) {
      for (var part : type.getRecordComponents()) getters.put(part.getName(), part.getAccessor());
      return getters;
    }
    for (Method method : Types.nearestPublic(type).getMethods()) {
      boolean isOwn = !method.getDeclaringClass().getModule().isNamed();
      if (!isOwn || method.getParameterCount() > 0 || Modifier.isStatic(method.getModifiers()))
        continue;
      String name = method.getName().replaceFirst("^(get|is)(?=\\p{Lu})", "");
      if (!name.equals(method.getName())) getters.put(name, method);
    }
    return getters;
  }

  /** A call's arguments, with its options last. */
  static List<?> withOptions(List<?> args, Object options) {
    if (!(options instanceof Map<?, ?> map) || map.isEmpty()) return args;
    if (!isOn()) throw new NoAnswer("Java has no named arguments. Give them in args.");
    var all = new ArrayList<Object>(args);
    all.add(Map.of("$literal", map));
    return all;
  }

  /** A call that the compiler would refuse. In a port, that is the call's error. */
  static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unfit(String reason) {
      super("The types refuse it: " + reason);
    }
  }
}
