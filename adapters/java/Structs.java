package cleanroom;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/** Makes a port's record, or a class with a builder, from a case's plain object. */
final class Structs {
  private Structs() {}

  /** Empty if the type is neither, or lacks one of the fields. */
  static Optional<Object> make(Class<?> type, Map<?, ?> given, BiFunction<Object, Type, Object> fit)
      throws ReflectiveOperationException {
    Method builder =
        Arrays.stream(type.getMethods())
            .filter(it -> it.getName().equals("builder") && it.getParameterCount() == 0)
            .findAny()
            .orElse(null);
    if (builder != null) return built(builder.invoke(null), given, fit);
    return type.isRecord() ? recordOf(type, given, fit) : Optional.empty();
  }

  private static Optional<Object> recordOf(
      Class<?> type, Map<?, ?> given, BiFunction<Object, Type, Object> fit)
      throws ReflectiveOperationException {
    var parts = type.getRecordComponents();
    var types = new Class<?>[parts.length];
    var values = new Object[parts.length];
    int used = 0;
    for (int at = 0; at < parts.length; at++) {
      types[at] = parts[at].getType();
      values[at] = Array.get(Array.newInstance(types[at], 1), 0);
      for (var field : given.entrySet()) {
        if (!Port.isSpelt(parts[at].getName(), (String) field.getKey())) continue;
        values[at] = fit.apply(field.getValue(), parts[at].getGenericType());
        used++;
      }
    }
    if (used != given.size()) return Optional.empty();
    return Optional.of(type.getConstructor(types).newInstance(values));
  }

  private static Optional<Object> built(
      Object builder, Map<?, ?> given, BiFunction<Object, Type, Object> fit)
      throws ReflectiveOperationException {
    for (var field : given.entrySet()) {
      Method setter =
          Arrays.stream(builder.getClass().getMethods())
              .filter(it -> it.getParameterCount() == 1 && sets(it, (String) field.getKey()))
              .min(Comparator.comparing(Types::parametersOf))
              .orElse(null);
      if (setter == null) return Optional.empty();
      setter.invoke(builder, fit.apply(field.getValue(), setter.getGenericParameterTypes()[0]));
    }
    return Optional.of(builder.getClass().getMethod("build").invoke(builder));
  }

  private static boolean sets(Method method, String key) {
    String name = method.getName();
    return Port.isSpelt(name, key) || Port.isSpelt(name.replaceFirst("^(set|with)", ""), key);
  }
}
