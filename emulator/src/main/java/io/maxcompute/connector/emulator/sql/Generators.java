package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Generator;
import java.util.ArrayList;
import java.util.List;

/** Reads the expressions of generated columns. */
public final class Generators {
  private Generators() {}

  /** Makes a column a generated one, with any function. */
  public static void set(Definition table, String column, String expression) {
    List<Field> columns = table.allColumns();
    Tokens in = Tokens.of(expression);
    Generator generator = parse(in, table);
    in.expectEnd();
    table.generators.put(columns.get(Queries.position(columns, column)).name(), generator);
  }

  /** Reads {@code function(column, 'constant', ...)}. */
  static Generator parse(Tokens in, Definition table) {
    String function = in.name();
    in.expect("(");
    String column = in.name();
    Queries.position(table.columns, column);
    List<String> constants = new ArrayList<>();
    while (in.accept(",")) {
      constants.add(in.constant());
    }
    in.expect(")");
    return new Generator(function, column, List.copyOf(constants));
  }
}
