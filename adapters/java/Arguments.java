package cleanroom;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Executable;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.UndeclaredThrowableException;
import java.lang.reflect.WildcardType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/** A call's values, fitted to one overload. Throws NoAnswer where they do not fit. */
final class Arguments {
  private static final List<Class<?>> WHOLE =
      List.of(
          Integer.class,
          Long.class,
          BigInteger.class,
          Double.class,
          Float.class,
          BigDecimal.class,
          Short.class,
          Byte.class);
  private static final List<Class<?>> FRACTIONS =
      List.of(Double.class, Float.class, BigDecimal.class);

  /** What it costs to fit a value in a way that Java would try only later, or never. */
  private static final int LOOSE = 20;

  final Executable member;
  final Object[] values;

  /** The overload with the lowest is called. */
  int cost;

  private final List<Object> results;

  Arguments(Executable member, List<?> given, List<Object> results, boolean isSpread) {
    this.member = member;
    this.results = results;
    var parameters = member.getParameters();
    var all = new ArrayList<Object>(given);
    int last = parameters.length - 1;
    if (isSpread && given.size() >= last) {
      all.subList(last, all.size()).clear();
      all.add(given.subList(last, given.size()));
      cost += 10 * LOOSE;
    }
    if (all.size() != parameters.length) throw unfit();
    values = new Object[all.size()];
    for (int at = 0; at <= last; at++)
      values[at] = fit(all.get(at), parameters[at].getParameterizedType());
  }

  private Object fit(Object value, Type type) {
    if (value instanceof BigDecimal number) {
      return number(number, number.stripTrailingZeros().scale() > 0 ? FRACTIONS : WHOLE, type);
    }
    if (value instanceof String text) return text(text, type);
    if (value instanceof List<?> list) return items(list, new ArrayList<>(), type);
    if (!(value instanceof Map<?, ?> map)) return asItIs(value, type);
    String tag = map.size() == 1 ? (String) map.keySet().iterator().next() : "";
    if (!tag.startsWith("$")) return fields(map, type);
    Object content = map.get(tag);
    return switch (tag) {
      case "$result" -> asItIs(resultAt(results, content), type);
      case "$undefined" -> asItIs(null, type);
      case "$bytes" -> asItIs(Base64.getDecoder().decode((String) content), type);
      case "$integer" -> number(new BigDecimal((String) content), WHOLE.subList(1, 3), type);
      case "$decimal" -> asItIs(new BigDecimal((String) content), type);
      case "$float" -> number((BigDecimal) content, FRACTIONS, type);
      case "$number" -> number(Double.valueOf((String) content), FRACTIONS.subList(0, 2), type);
      case "$set" -> items((List<?>) content, new LinkedHashSet<>(), type);
      case "$tuple" -> fit(content, type);
      case "$map" -> pairs((List<?>) content, type);
      case "$literal" -> fields((Map<?, ?>) content, type);
      default -> throw unfit();
    };
  }

  static Object resultAt(List<Object> results, Object position) {
    int at = ((Number) position).intValue();
    if (at >= results.size()) throw new NoAnswer("There is no earlier call " + at + ".");
    return results.get(at);
  }

  private Object asItIs(Object value, Type type) {
    Class<?> wanted = rawOf(type);
    if (value == null ? wanted.isPrimitive() : !boxOf(wanted).isInstance(value)) {
      boolean isWhole = value instanceof Integer || value instanceof Long;
      if (!isWhole || !wanted.isPrimitive()) throw unfit();
      return number(new BigDecimal(value.toString()), WHOLE, type);
    }
    if (value != null && boxOf(wanted) != value.getClass()) cost += LOOSE / 2;
    return value;
  }

  private Object number(Number number, List<Class<?>> kinds, Type type) {
    Class<?> wanted = rawOf(type);
    for (Class<?> kind : kinds) {
      if (!boxOf(wanted).isAssignableFrom(kind)) continue;
      try {
        Object value = converted(number, kind);
        cost += kinds.indexOf(kind) + (wanted.isPrimitive() ? 0 : LOOSE);
        return asItIs(value, type);
      } catch (ArithmeticException tooLarge) {
        // A wider kind may hold it.
      }
    }
    throw unfit();
  }

  private static Object converted(Number number, Class<?> kind) {
    if (kind == Double.class) return number.doubleValue();
    if (kind == Float.class) return number.floatValue();
    var exact = (BigDecimal) number;
    if (kind == Integer.class) return exact.intValueExact();
    if (kind == Long.class) return exact.longValueExact();
    if (kind == Short.class) return exact.shortValueExact();
    if (kind == Byte.class) return exact.byteValueExact();
    return kind == BigInteger.class ? exact.toBigIntegerExact() : exact;
  }

  private Object text(String text, Type type) {
    Class<?> wanted = boxOf(rawOf(type));
    if (wanted.isInstance(text)) return asItIs(text, type);
    cost += LOOSE;
    if (wanted == Character.class && text.length() == 1) return text.charAt(0);
    if (wanted == char[].class) return text.toCharArray();
    if (wanted.isEnum()) {
      for (Object constant : wanted.getEnumConstants()) {
        if (Port.isSpelt(((Enum<?>) constant).name(), text)) return constant;
      }
    }
    throw unfit();
  }

  private Object items(List<?> items, Collection<Object> into, Type type) {
    Class<?> component = rawOf(type).getComponentType();
    if (component == null) {
      for (Object item : items) into.add(fit(item, argumentOf(type, 0)));
      return asItIs(into, type);
    }
    Object array = Array.newInstance(component, items.size());
    for (int at = 0; at < items.size(); at++) Array.set(array, at, fit(items.get(at), component));
    return array;
  }

  private Object fields(Map<?, ?> map, Type type) {
    if (!Port.isOn() || rawOf(type).isAssignableFrom(LinkedHashMap.class))
      return pairs(pairsOf(map), type);
    try {
      return Structs.make(rawOf(type), map, this::fit).orElseThrow(Arguments::unfit);
    } catch (InvocationTargetException raised) {
      throw new UndeclaredThrowableException(raised.getCause());
    } catch (ReflectiveOperationException unreachable) {
      throw unfit();
    }
  }

  private Object pairs(List<?> pairs, Type type) {
    var map = new LinkedHashMap<Object, Object>();
    for (Object item : pairs) {
      var pair = (List<?>) item;
      map.put(fit(pair.get(0), argumentOf(type, 0)), fit(pair.get(1), argumentOf(type, 1)));
    }
    return asItIs(map, type);
  }

  private static List<?> pairsOf(Map<?, ?> map) {
    return map.entrySet().stream().map(it -> Arrays.asList(it.getKey(), it.getValue())).toList();
  }

  private static Type argumentOf(Type type, int at) {
    Type[] all = type instanceof ParameterizedType it ? it.getActualTypeArguments() : new Type[0];
    return at < all.length ? all[at] : Object.class;
  }

  private static Class<?> rawOf(Type type) {
    if (type instanceof ParameterizedType it) return rawOf(it.getRawType());
    if (type instanceof GenericArrayType it) return rawOf(it.getGenericComponentType()).arrayType();
    if (type instanceof WildcardType it) return rawOf(it.getUpperBounds()[0]);
    if (type instanceof TypeVariable<?> it) return rawOf(it.getBounds()[0]);
    return (Class<?>) type;
  }

  private static Class<?> boxOf(Class<?> type) {
    return MethodType.methodType(type).wrap().returnType();
  }

  private static NoAnswer unfit() {
    return new NoAnswer("The arguments do not fit.");
  }
}
