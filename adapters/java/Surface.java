package cleanroom;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Writes the public surface of a folder of classes. None of their code is run. */
final class Surface {
  private static final String PROTECTED = " (protected)";

  private final Map<String, Object> entries = new TreeMap<>();
  private final Map<String, Object> incidental = new TreeMap<>();
  private final String library;

  private Surface(String library) {
    this.library = library;
  }

  /** Takes the library's name, the folder, which is on the class path, and the file to write. */
  public static void main(String[] args) throws IOException {
    var surface = new Surface(args[0]);
    Predicate<String> isExported = exportsOf(Path.of(args[1], "module-info.class"));
    for (String name : Types.namesIn(Path.of(args[1]))) {
      try {
        Class<?> type = Class.forName(name, false, Surface.class.getClassLoader());
        if (Types.isPublic(type) && isExported.test(type.getPackageName())) surface.addClass(type);
      } catch (ClassNotFoundException | LinkageError | SecurityException error) {
        System.err.println("The class " + name + " does not load: " + error);
        System.exit(1);
      }
    }
    var entries = List.copyOf(surface.entries.values());
    var incidental = List.copyOf(surface.incidental.values());
    var whole = Map.of("name", args[0], "entries", entries, "incidental", incidental);
    Files.writeString(Path.of(args[2]), Json.write(whole));
  }

  private static Predicate<String> exportsOf(Path descriptor) throws IOException {
    if (!Files.exists(descriptor)) return name -> true;
    var exports = ModuleDescriptor.read(ByteBuffer.wrap(Files.readAllBytes(descriptor))).exports();
    return name -> exports.stream().anyMatch(it -> !it.isQualified() && it.source().equals(name));
  }

  private void addClass(Class<?> type) {
    var bases = new ArrayList<String>();
    var members = new ArrayList<Member>(List.of(type.getDeclaredConstructors()));
    for (Class<?> base : Types.lineOf(type)) {
      if (base != type && base != Object.class && Types.isPublic(base))
        bases.add(Types.nameOf(base));
      members.addAll(List.of(base.getDeclaredFields()));
      for (Method method : base.getDeclaredMethods()) {
        boolean isInherited = !base.isInterface() || !Modifier.isStatic(method.getModifiers());
        if (base == type || isInherited) members.add(method);
      }
    }
    String path = pathOf(type);
    String name = localNameOf(type);
    entries.put(
        path + ":" + name, Map.of("path", path, "name", name, "kind", "class", "bases", bases));
    for (Member member : members) {
      if (Types.isOpen(member.getModifiers()) && !member.isSynthetic()) addMember(type, member);
    }
  }

  private void addMember(Class<?> type, Member member) {
    Class<?> owner = member.getDeclaringClass();
    boolean isPublic = Modifier.isPublic(member.getModifiers());
    boolean isReachable = isPublic || !(Modifier.isFinal(type.getModifiers()) || type.isEnum());
    boolean isOwn = owner == type || (!Types.isPublic(owner) && owner.getClassLoader() != null);
    String name = localNameOf(type) + "." + nameOf(member);
    var among = isOwn && isReachable ? entries : incidental;
    add(among, pathOf(type), isPublic ? name : name + PROTECTED, kindOf(member));
    if (isPublic) add(incidental, pathOf(type), name + PROTECTED, kindOf(member));
  }

  private static void add(Map<String, Object> among, String path, String name, String kind) {
    among.putIfAbsent(path + ":" + name, Map.of("path", path, "name", name, "kind", kind));
  }

  private static String nameOf(Member member) {
    if (member instanceof Field) return member.getName();
    String parameters = Types.parametersOf((Executable) member);
    if (!(member instanceof Method method)) return "new" + parameters;
    Class<?> result = Types.nearestPublic(method.getReturnType());
    return method.getName() + parameters + ": " + Types.nameOf(result);
  }

  private static String kindOf(Member member) {
    int modifiers = member.getModifiers();
    if (member instanceof Field) {
      int constant = Modifier.PUBLIC | Modifier.STATIC | Modifier.FINAL;
      return (modifiers & constant) == constant ? "value" : "property";
    }
    return member instanceof Method && !Modifier.isStatic(modifiers) ? "method" : "function";
  }

  private String pathOf(Class<?> type) {
    return type.getPackageName().isEmpty() ? library : type.getPackageName();
  }

  private static String localNameOf(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return (outer == null ? "" : localNameOf(outer) + ".") + type.getSimpleName();
  }
}
