package cleanroom;

import java.io.IOException;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles each script by itself, with one warm compiler. */
final class Scripts {
  private Scripts() {}

  /** Takes each script's folder. They are compiled against this program's own class path. */
  public static void main(String[] args) throws IOException {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var options = List.of("-proc:none", "-nowarn", "-Xmaxerrs", "3");
    try (var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
      for (String folder : args) {
        Path classes = Files.createDirectory(Path.of(folder, "classes"));
        files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(classes));
        var log = new StringWriter();
        var source = List.of(new Source(Files.readString(Path.of(folder, "Script.java"))));
        Path refusal = Path.of(folder, "refusal");
        try {
          if (compiler.getTask(log, files, null, options, null, source).call())
            Files.delete(refusal);
          else Files.write(refusal, refusalOf(log));
        } catch (RuntimeException error) {
          Files.write(refusal, refusalOf(error));
        }
      }
    }
  }

  private static byte[] refusalOf(Object cause) {
    return ("The script does not compile: " + cause).getBytes(StandardCharsets.UTF_8);
  }

  /** A source whose public class may have any name. */
  private static final class Source extends SimpleJavaFileObject {
    private final String text;

    Source(String text) {
      super(URI.create("Script.java"), Kind.SOURCE);
      this.text = text;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }

    @Override
    public boolean isNameCompatible(String name, Kind kind) {
      return !name.endsWith("-info");
    }
  }
}
