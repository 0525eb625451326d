package cleanroom;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Classes, as a library's users can name them. */
final class Types {
  private Types() {}

  /** The binary names of the classes in a folder. */
  static List<String> namesIn(Path folder) throws IOException {
    try (var paths = Files.walk(folder)) {
      return paths
          .map(path -> folder.relativize(path).toString())
          .filter(file -> file.endsWith(".class") && !file.contains("-"))
          .map(file -> file.substring(0, file.lastIndexOf('.')).replace(File.separatorChar, '.'))
          .sorted()
          .toList();
    }
  }

  static boolean isOpen(int modifiers) {
    return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
  }

  static boolean isPublic(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return isOpen(type.getModifiers())
        && type.getModule().isExported(type.getPackageName())
        && (outer == null || isPublic(outer));
  }

  static Class<?> nearestPublic(Class<?> type) {
    if (type == null) return Object.class;
    return isPublic(type) ? type : nearestPublic(type.getSuperclass());
  }

  /** The class itself, its superclasses and its interfaces. */
  static Set<Class<?>> lineOf(Class<?> type) {
    var line = new LinkedHashSet<Class<?>>(List.of(type));
    if (type.getSuperclass() != null) line.addAll(lineOf(type.getSuperclass()));
    for (Class<?> face : type.getInterfaces()) line.addAll(lineOf(face));
    return line;
  }

  static String nameOf(Class<?> type) {
    String name = type.getCanonicalName() == null ? type.getName() : type.getCanonicalName();
    boolean isBuiltIn = type.getPackageName().equals("java.lang") && name.startsWith("java.lang.");
    return isBuiltIn ? name.substring("java.lang.".length()) : name;
  }

  /** Such as {@code (String,int[])}. */
  static String parametersOf(Executable member) {
    var names = new StringJoiner(",", "(", ")");
    for (Class<?> type : member.getParameterTypes()) names.add(nameOf(type));
    return names.toString();
  }
}
