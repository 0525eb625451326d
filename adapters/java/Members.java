package cleanroom;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** The public members that a call's name stands for. */
record Members(Class<?> type, Object receiver, String name, String parameters) {
  /** A static member, or a class's constructors. {@code module} may be the package. */
  static Members named(String call, String module) {
    String name = call.split("\\(", -1)[0].replace(':', '.');
    String parameters = call.substring(name.length()).replace(" ", "");
    var places = new ArrayList<>(List.of(name, module + "." + name));
    if (Port.isOn()) places.add(1, module.substring(0, module.lastIndexOf('.') + 1) + name);
    for (String full : places) {
      Class<?> type = classOf(full);
      if (type != null) return new Members(type, null, "new", parameters);
      int dot = full.lastIndexOf('.');
      type = dot < 0 ? null : classOf(full.substring(0, dot));
      if (type != null) return new Members(type, null, full.substring(dot + 1), parameters);
    }
    throw new NoAnswer("No public class has the name or the member " + name + ".");
  }

  static Members on(Object receiver, String call) {
    if (receiver == null) throw new NoAnswer("There is no " + call + " on null.");
    String name = call.split("\\(", -1)[0];
    return new Members(
        receiver.getClass(), receiver, name, call.substring(name.length()).replace(" ", ""));
  }

  private static Class<?> classOf(String name) {
    try {
      Class<?> type = Class.forName(name, false, Members.class.getClassLoader());
      return Types.isPublic(type) ? type : null;
    } catch (ClassNotFoundException | NoClassDefFoundError absent) {
      int dot = name.lastIndexOf('.');
      return dot < 0 ? null : classOf(name.substring(0, dot) + "$" + name.substring(dot + 1));
    }
  }

  Object read() throws ReflectiveOperationException {
    for (Field field : type.getFields()) {
      if (Port.isSpelt(field.getName(), name) && isUsable(field.getModifiers())) {
        field.trySetAccessible();
        return field.get(receiver);
      }
    }
    if (Port.isOn() && receiver instanceof Map<?, ?> map) return map.get(name);
    for (String prefix : Port.isOn() ? List.of("", "get", "is") : List.<String>of()) {
      var getter = new Members(type, receiver, prefix + name, "()");
      if (!getter.overloads().isEmpty()) return call(getter.choose(List.of(), List.of()));
    }
    throw new NoAnswer("There is no public field " + name + ".");
  }

  /** The overload that takes these values best. */
  Arguments choose(List<?> given, List<Object> results) {
    List<Executable> overloads = overloads();
    if (overloads.isEmpty())
      throw new NoAnswer("There is no public " + name + parameters + " to call.");
    Arguments best = null;
    for (Executable member : overloads) {
      for (boolean isSpread : member.isVarArgs() ? List.of(false, true) : List.of(false)) {
        try {
          var fitted = new Arguments(member, given, results, isSpread);
          if (best == null || isBetter(fitted, best)) best = fitted;
        } catch (NoAnswer unfit) {
          // Another overload may take them.
        }
      }
    }
    if (best != null) return best;
    String reason = "No overload of " + name + " takes these arguments.";
    throw Port.isOn() ? new Port.Unfit(reason) : new NoAnswer(reason);
  }

  Object call(Arguments chosen) throws ReflectiveOperationException {
    chosen.member.trySetAccessible();
    if (chosen.member instanceof Method method) return method.invoke(receiver, chosen.values);
    return ((Constructor<?>) chosen.member).newInstance(chosen.values);
  }

  /** At one cost, the narrower types win. */
  private static boolean isBetter(Arguments one, Arguments other) {
    if (one.cost != other.cost) return one.cost < other.cost;
    Class<?>[] own = one.member.getParameterTypes();
    Class<?>[] others = other.member.getParameterTypes();
    if (own.length != others.length || List.of(own).equals(List.of(others))) return false;
    for (int at = 0; at < own.length; at++) if (!others[at].isAssignableFrom(own[at])) return false;
    return true;
  }

  /** In a fixed order, which reflection does not give. */
  private List<Executable> overloads() {
    var found = new ArrayList<Executable>();
    if (receiver == null && name.equals("new")) found.addAll(List.of(type.getConstructors()));
    for (Class<?> base : receiver == null ? List.<Class<?>>of(type) : Types.lineOf(type)) {
      if (!Types.isPublic(base)) continue;
      for (Method method : base.getMethods()) {
        if (Port.isSpelt(method.getName(), name) && isUsable(method.getModifiers()))
          found.add(method);
      }
    }
    found.removeIf(it -> !parameters.isEmpty() && !Types.parametersOf(it).equals(parameters));
    found.sort(Comparator.comparing(Types::parametersOf));
    return found;
  }

  private boolean isUsable(int modifiers) {
    return receiver != null || Modifier.isStatic(modifiers);
  }
}
