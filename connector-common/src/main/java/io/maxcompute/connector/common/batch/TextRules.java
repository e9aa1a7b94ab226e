package io.maxcompute.connector.common.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Strictness;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import io.maxcompute.connector.common.type.McType;
import java.io.CharArrayReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import org.jspecify.annotations.Nullable;

/** The checks on values of CHAR, VARCHAR and JSON columns. */
final class TextRules {
  private static final int MAX_JSON_DEPTH = 20;

  private TextRules() {}

  /** The rule that the value breaks, or null. */
  static @Nullable String violation(McType type, byte[] bytes, int offset, int length) {
    if (type.kind() == McType.Kind.JSON) {
      return jsonViolation(bytes, offset, length);
    }
    if (length <= type.length()) {
      return null;
    }
    int characters = 0;
    for (int i = offset; i < offset + length; i++) {
      characters += (bytes[i] & 0xC0) == 0x80 ? 0 : 1;
    }
    // No character has more than four bytes, whatever the bytes are.
    characters = Math.max(characters, (length + 3) / 4);
    return characters <= type.length()
        ? null
        : "it has " + characters + " characters, and the limit is " + type.length();
  }

  /** Whether UTF-8 can encode the text, which it cannot with half of a surrogate pair. */
  static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (Character.isBmpCodePoint(text.codePointAt(i))) {
          return false;
        }
        i++;
      }
    }
    return true;
  }

  /** The start of the bytes as quoted text, for an error message. */
  static String show(byte[] bytes, int offset, int length) {
    return "'"
        + new String(bytes, offset, Math.min(length, 4 * BadValueException.SHOWN_CHARACTERS), UTF_8)
        + "'";
  }

  private static @Nullable String jsonViolation(byte[] bytes, int offset, int length) {
    try {
      CharBuffer text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, offset, length));
      JsonReader json = new JsonReader(new CharArrayReader(text.array(), 0, text.limit()));
      json.setStrictness(Strictness.STRICT);
      int depth = 0;
      // Token by token, because skipValue does not look inside strings.
      for (JsonToken token = json.peek(); token != JsonToken.END_DOCUMENT; token = json.peek()) {
        depth += token == JsonToken.BEGIN_ARRAY || token == JsonToken.BEGIN_OBJECT ? 1 : 0;
        depth -= token == JsonToken.END_ARRAY || token == JsonToken.END_OBJECT ? 1 : 0;
        if (depth > MAX_JSON_DEPTH) {
          return "JSON nests at most %s levels deep; a STRING column takes any text"
              .formatted(MAX_JSON_DEPTH);
        }
        if (consume(json, token).indexOf('\0') >= 0) {
          return "JSON cannot hold the character U+0000; a STRING column takes any text";
        }
      }
      return null;
    } catch (IOException malformed) {
      return "it is not valid JSON";
    }
  }

  /** Moves past the token, and returns its text if it is a name or a string. */
  private static String consume(JsonReader json, JsonToken token) throws IOException {
    switch (token) {
      case NAME -> {
        return json.nextName();
      }
      case STRING -> {
        return json.nextString();
      }
      case BEGIN_ARRAY -> json.beginArray();
      case END_ARRAY -> json.endArray();
      case BEGIN_OBJECT -> json.beginObject();
      case END_OBJECT -> json.endObject();
      case NUMBER, BOOLEAN, NULL, END_DOCUMENT -> json.skipValue();
    }
    return "";
  }
}
