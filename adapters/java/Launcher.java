package cleanroom;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;

/** Starts a script in its working folder, and notes beside that what it died of. */
final class Launcher {
  private Launcher() {}

  /** Takes the folder of the script's classes, which is on the class path. */
  public static void main(String[] args) throws Throwable {
    Method main = null;
    for (String name : Types.namesIn(Path.of(args[0]))) {
      Class<?> type = Class.forName(name, false, Launcher.class.getClassLoader());
      for (Method method : type.getDeclaredMethods()) {
        if (isMain(method) && (main == null || Types.isPublic(type))) main = method;
      }
    }
    if (main == null) {
      Files.writeString(Path.of("../refusal"), "The script has no static void main(String[]).");
      return;
    }
    main.setAccessible(true);
    try {
      main.invoke(null, (Object) new String[0]);
    } catch (InvocationTargetException | ExceptionInInitializerError wrapper) {
      Class<?> type = Types.nearestPublic(wrapper.getCause().getClass());
      Files.writeString(Path.of("../died_of"), Types.nameOf(type));
      throw wrapper.getCause();
    }
  }

  private static boolean isMain(Method method) {
    return method.getName().equals("main")
        && Modifier.isStatic(method.getModifiers())
        && Types.parametersOf(method).equals("(String[])");
  }
}
