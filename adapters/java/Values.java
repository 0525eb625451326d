package cleanroom;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;

/** Writes Java's values as the protocol's. */
final class Values {
  private static final int MOST_PARTS = 100_000;
  private static final int MOST_DEPTH = 150;
  private static final String ADDRESS = "(?<![\\w.$/])[\\w.$/]++@[0-9a-f]{6,8}\\b";

  /** By path, the classes that the encoding does not show. */
  final Map<String, Object> notes = new TreeMap<>();

  private final List<Object> above = new ArrayList<>();
  private int parts;

  Object encode(Object given, String path) throws ReflectiveOperationException {
    Object value = Port.unwrapped(given);
    if (++parts > MOST_PARTS || above.size() > MOST_DEPTH)
      throw new NoAnswer("The result is too large.");
    if (value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof Integer) return value;
    if (value instanceof byte[] bytes)
      return Map.of("$bytes", Base64.getEncoder().encodeToString(bytes));
    if (value instanceof BigDecimal) return Map.of("$decimal", value.toString());
    if (value instanceof Long || value instanceof BigInteger)
      return Map.of("$integer", value.toString());
    if (value instanceof Double || value instanceof Float) {
      if (value instanceof Float) noteClass(value, path);
      return fraction(((Number) value).doubleValue());
    }
    for (int at = 0; at < above.size(); at++) {
      if (above.get(at) == value) return Map.of("$ref", (above.size() - at) + " up");
    }
    above.add(value);
    Object encoded = whole(value, path);
    above.remove(above.size() - 1);
    return encoded;
  }

  private static Object fraction(double number) {
    if (!Double.isFinite(number)) return Map.of("$number", Double.toString(number));
    if (Double.compare(number, -0.0) == 0) return Map.of("$number", "-0");
    return number == Math.rint(number) ? Map.of("$float", number) : (Object) number;
  }

  private Object whole(Object value, String path) throws ReflectiveOperationException {
    if (value.getClass().isArray()) {
      var indexes = IntStream.range(0, Array.getLength(value));
      return items(indexes.mapToObj(at -> Array.get(value, at)).iterator(), path);
    }
    if (value instanceof Set<?> set) return Map.of("$set", items(set.iterator(), path));
    if (value instanceof Collection<?> list) return items(list.iterator(), path);
    if (value instanceof Map<?, ?> map)
      return Map.of("$map", items(map.entrySet().iterator(), path));
    if (value instanceof Map.Entry<?, ?> pair) {
      return items(Arrays.asList(pair.getKey(), pair.getValue()).iterator(), path);
    }
    if (value instanceof Iterator<?> rest) return Map.of("$iterator", items(rest, path));
    if (value instanceof BaseStream<?, ?> rest)
      return Map.of("$iterator", items(rest.iterator(), path));
    noteClass(value, path);
    if (value instanceof Short || value instanceof Byte) return value;
    if (value instanceof Character || value instanceof CharSequence) return value.toString();
    if (value instanceof Enum<?> constant) return Port.isOn() ? "" + constant : constant.name();
    return Map.of("$object", fieldsOf(value, path));
  }

  /** Its public fields, and what its methods say of all of it. */
  private Map<String, Object> fieldsOf(Object value, String path)
      throws ReflectiveOperationException {
    var fields = new TreeMap<String, Object>();
    for (Field field : Types.nearestPublic(value.getClass()).getFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
        fields.put(field.getName(), field.get(value));
      }
    }
    if (Port.isOn()) {
      for (var getter : Port.gettersOf(value.getClass()).entrySet()) {
        if (getter.getValue().trySetAccessible())
          fields.put(getter.getKey(), getter.getValue().invoke(value));
      }
    }
    if (value instanceof Optional<?> optional) {
      fields.put("value", optional.orElse(null));
    } else if (!(value instanceof Throwable) && hasOwnText(value.getClass())) {
      // The text may hold that of a plain Object, with a private name and an address.
      fields.put("toString", String.valueOf(value.toString()).replaceAll(ADDRESS, "@"));
    }
    for (var field : fields.entrySet())
      field.setValue(encode(field.getValue(), path + "/" + field.getKey()));
    return fields;
  }

  private static boolean hasOwnText(Class<?> type) throws NoSuchMethodException {
    // The text that the compiler makes for a record has only its components.
    Method text = type.getMethod("toString");
    if (Port.isOn() && type.isRecord() && Modifier.isFinal(text.getModifiers())) return false;
    return text.getDeclaringClass() != Object.class;
  }

  private List<Object> items(Iterator<?> items, String path) throws ReflectiveOperationException {
    var list = new ArrayList<Object>();
    while (items.hasNext()) list.add(encode(items.next(), path + "/" + list.size()));
    return list;
  }

  private void noteClass(Object value, String path) {
    Class<?> type = Types.nearestPublic(value.getClass());
    if (type != Object.class && type != Record.class)
      notes.put(path, Map.of("type", Types.nameOf(type)));
  }
}
