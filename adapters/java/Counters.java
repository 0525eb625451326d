package cleanroom;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.CaseTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.EnhancedForLoopTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ForLoopTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.StatementTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles a library again, with a call of {@link Reached} before each statement. An instance is
 * one source.
 */
final class Counters extends TreeScanner<Void, Tree> {
  /** Each statement's number, its source's number and its line. */
  private static final List<String> STATEMENTS = new ArrayList<>();

  private final TreeMap<Long, String> insertions = new TreeMap<>();
  private final CompilationUnitTree unit;
  private final SourcePositions positions;
  private final int source;

  private Counters(CompilationUnitTree unit, SourcePositions positions, int source) {
    this.unit = unit;
    this.positions = positions;
    this.source = source;
  }

  /** Takes a copy of a build, with `counted-sources`. It replaces `classes`, and adds `statements`. */
  public static void main(String[] args) throws IOException {
    Path build = Path.of(args[0]);
    var compiler = ToolProvider.getSystemJavaCompiler();
    var options = List.of("-proc:none", "-nowarn", "-Xmaxerrs", "3", "-d", build + "/classes");
    try (var files = compiler.getStandardFileManager(null, null, UTF_8)) {
      var paths = Files.readAllLines(build.resolve("counted-sources"));
      var sources = files.getJavaFileObjectsFromStrings(paths);
      var parsing = (JavacTask) compiler.getTask(null, files, null, options, null, sources);
      var positions = Trees.instance(parsing).getSourcePositions();
      var counted = new ArrayList<JavaFileObject>();
      for (var unit : parsing.parse())
        counted.add(new Counters(unit, positions, counted.size()).rewritten());
      if (!compiler.getTask(null, files, null, options, null, counted).call()) System.exit(1);
    }
    Files.write(build.resolve("statements"), STATEMENTS);
  }

  private JavaFileObject rewritten() throws IOException {
    scan(unit, null);
    var text = new StringBuilder(unit.getSourceFile().getCharContent(true));
    insertions.descendingMap().forEach((at, words) -> text.insert(at.intValue(), words));
    return new SimpleJavaFileObject(unit.getSourceFile().toUri(), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
      }
    };
  }

  @Override
  public Void scan(Tree tree, Tree parent) {
    // What loading a class runs shows nothing of the cases.
    if (tree == null || (tree instanceof BlockTree block && block.isStatic())) return null;
    boolean isCounted = doesSomething(tree) && (isList(parent) || isBody(tree, parent));
    boolean needsBraces = isCounted && !isList(parent);
    if (isCounted) {
      long start = positions.getStartPosition(unit, tree);
      int number = STATEMENTS.size();
      STATEMENTS.add(number + " " + source + " " + unit.getLineMap().getLineNumber(start));
      insert(start, (needsBraces ? "{" : "") + " cleanroom.Reached.at(" + number + "); ");
    }
    tree.accept(this, tree);
    if (needsBraces) insert(positions.getEndPosition(unit, tree), "}");
    return null;
  }

  private void insert(long at, String words) {
    insertions.merge(at, words, String::concat);
  }

  private static boolean doesSomething(Tree tree) {
    if (tree instanceof VariableTree variable) return variable.getInitializer() != null;
    // Nothing may come before the call of another constructor.
    if (tree instanceof ExpressionStatementTree statement
        && statement.getExpression() instanceof MethodInvocationTree call)
      return !call.getMethodSelect().toString().matches("(?s)this|(.*\\.)?super");
    return switch (tree.getKind()) {
      case BLOCK, EMPTY_STATEMENT, CLASS, INTERFACE, ENUM, RECORD, ANNOTATION_TYPE -> false;
      default -> tree instanceof StatementTree;
    };
  }

  private static boolean isList(Tree parent) {
    return parent instanceof BlockTree
        || (parent instanceof CaseTree branch && branch.getStatements() != null);
  }

  private static boolean isBody(Tree tree, Tree parent) {
    if (parent instanceof ForLoopTree loop) return tree == loop.getStatement();
    if (parent instanceof EnhancedForLoopTree loop) return tree == loop.getStatement();
    return switch (parent.getKind()) {
      case IF, WHILE_LOOP, DO_WHILE_LOOP, CASE -> true;
      default -> false;
    };
  }
}
