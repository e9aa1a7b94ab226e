package io.maxcompute.connector.emulator.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads types and column definitions, each under the setting that the service wants for it. */
final class Types {
  private static final Set<Kind> SECOND_EDITION =
      EnumSet.of(
          Kind.TINYINT,
          Kind.SMALLINT,
          Kind.INT,
          Kind.FLOAT,
          Kind.VARCHAR,
          Kind.CHAR,
          Kind.BINARY,
          Kind.DATE,
          Kind.TIMESTAMP,
          Kind.TIMESTAMP_NTZ);

  private static final Pattern COLUMN_NAME = Pattern.compile("[\\w\\p{IsHan}]+");
  private static final int MAX_COMMENT_BYTES = 1024;

  private final Session session;
  private final Tokens in;

  Types(Session session, Tokens in) {
    this.session = session;
    this.in = in;
  }

  /** Reads {@code name type [NOT NULL] [PRIMARY KEY] [COMMENT '...']}. */
  Field column(List<String> primaryKey) {
    String name = columnName(session, in.name());
    DataType type = type();
    boolean nullable = true;
    String comment = "";
    while (true) {
      if (in.accept("not", "null")) {
        nullable = false;
      } else if (in.accept("primary", "key")) {
        primaryKey.add(name);
      } else if (in.accept("comment")) {
        comment = comment(in);
      } else if (!in.accept("null")) {
        return new Field(name, type, nullable, comment);
      }
    }
  }

  /** A test may set up any name, since some projects have such columns. */
  static String columnName(Session session, String name) {
    if (!session.trusted() && !COLUMN_NAME.matcher(name).matches()) {
      throw SqlErrors.semantic(
          "invalid column name: %s; use letters, digits, underscores and Chinese characters"
              .formatted(name));
    }
    return name;
  }

  static String comment(Tokens in) {
    String comment = in.string();
    if (comment.getBytes(UTF_8).length > MAX_COMMENT_BYTES) {
      throw SqlErrors.semantic("a comment has at most " + MAX_COMMENT_BYTES + " bytes");
    }
    return comment;
  }

  List<Field> columns() {
    List<Field> columns = new ArrayList<>();
    in.eachInParentheses(() -> columns.add(column(new ArrayList<>())));
    return List.copyOf(columns);
  }

  DataType type() {
    Kind kind = kind(in.name());
    if (SECOND_EDITION.contains(kind)) {
      session.require(Session.NEW_TYPES, kind + " type");
    } else if (kind == Kind.JSON) {
      session.require("odps.sql.type.json.enable", "JSON type");
    }
    return switch (kind) {
      case DECIMAL -> decimal();
      case CHAR -> text(kind, 255);
      case VARCHAR -> text(kind, 65_535);
      case ARRAY, MAP, STRUCT -> nested(kind);
      default -> DataType.of(kind);
    };
  }

  private static Kind kind(String name) {
    for (Kind kind : Kind.values()) {
      if (kind.name().equalsIgnoreCase(name)) {
        return kind;
      }
    }
    throw ServiceError.unsupported("the type " + name);
  }

  private DataType decimal() {
    if (!in.accept("(")) {
      return DataType.of(Kind.DECIMAL);
    }
    session.require("odps.sql.decimal.odps2", "DECIMAL with precision and scale");
    int precision = in.integer();
    int scale = in.accept(",") ? in.integer() : 0;
    in.expect(")");
    if (precision < 1 || precision > 76 || scale > precision) {
      throw SqlErrors.semantic("invalid DECIMAL(" + precision + "," + scale + ")");
    } else if (precision > 38) {
      session.require("odps.sql.decimal256.enable", "DECIMAL of over 38 digits");
    }
    if (scale > 18) {
      session.require("odps.sql.decimal2.extended.scale.enable", "DECIMAL with a scale over 18");
    }
    return DataType.sized(Kind.DECIMAL, precision, scale);
  }

  private DataType text(Kind kind, int longest) {
    in.expect("(");
    int length = in.integer();
    in.expect(")");
    if (length < 1 || length > longest) {
      throw SqlErrors.semantic("the length of " + kind + " must be from 1 to " + longest);
    }
    return DataType.sized(kind, length, 0);
  }

  private DataType nested(Kind kind) {
    in.expect("<");
    List<Field> parts = new ArrayList<>();
    do {
      String name = "";
      if (kind == Kind.STRUCT) {
        name = in.name();
        in.expect(":");
      }
      parts.add(new Field(name, type()));
    } while (in.accept(","));
    in.expect(">");
    return switch (kind) {
      case ARRAY -> DataType.array(parts.get(0).type());
      case MAP -> DataType.map(parts.get(0).type(), parts.get(1).type());
      default -> DataType.struct(distinct(parts));
    };
  }

  static List<Field> distinct(List<Field> fields) {
    Set<String> seen = new HashSet<>();
    for (Field field : fields) {
      if (!seen.add(field.name())) {
        throw SqlErrors.semantic("column repeated in creation: " + field.name());
      }
    }
    return fields;
  }
}
