package cleanroom;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The JDK has no JSON. This reads only what the controller wrote, which is sound and compact. */
final class Json {
  private final String text;
  private int at;

  private Json(String text) {
    this.text = text;
  }

  static Map<?, ?> read(String line) {
    return (Map<?, ?>) new Json(line).value();
  }

  static String write(Object value) {
    if (value instanceof String string) return quoted(string);
    if (value instanceof List<?> list) {
      var items = new StringJoiner(",", "[", "]");
      for (Object item : list) items.add(write(item));
      return items.toString();
    }
    if (value instanceof Map<?, ?> map) {
      var fields = new StringJoiner(",", "{", "}");
      map.forEach((key, item) -> fields.add(write(key) + ":" + write(item)));
      return fields.toString();
    }
    return String.valueOf(value);
  }

  private static String quoted(String string) {
    var out = new StringBuilder("\"");
    for (char c : string.toCharArray()) {
      if (c >= ' ' && c <= '~' && c != '"' && c != '\\') out.append(c);
      else out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
    }
    return out.append('"').toString();
  }

  private Object value() {
    if (takes("null")) return null;
    if (takes("true")) return true;
    if (takes("false")) return false;
    if (takes("\"")) return restOfString();
    if (takes("[")) {
      var list = new ArrayList<Object>();
      for (; !takes("]"); takes(",")) list.add(value());
      return list;
    }
    if (takes("{")) {
      var map = new LinkedHashMap<Object, Object>();
      for (; !takes("}"); takes(",")) {
        Object key = value();
        takes(":");
        map.put(key, value());
      }
      return map;
    }
    int start = at;
    while (",]}".indexOf(text.charAt(at)) < 0) at++;
    return new BigDecimal(text.substring(start, at));
  }

  private String restOfString() {
    var out = new StringBuilder();
    while (!takes("\"")) {
      if (takes("\\u")) {
        out.append((char) Integer.parseInt(text, at, at + 4, 16));
        at += 4;
      } else if (takes("\\")) {
        out.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(text.charAt(at++))));
      } else {
        out.append(text.charAt(at++));
      }
    }
    return out.toString();
  }

  private boolean takes(String word) {
    boolean isNext = text.startsWith(word, at);
    if (isNext) at += word.length();
    return isNext;
  }
}
