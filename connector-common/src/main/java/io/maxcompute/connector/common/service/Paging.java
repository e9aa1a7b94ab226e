package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.http.Xml;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** Follows a listing to its end. Only an empty marker ends it: an empty page does not. */
final class Paging {
  private record Page<T>(List<T> items, String marker) {}

  private Paging() {}

  /** {@code entry} names the elements, and its plural the document. */
  static <T> List<T> all(
      ServiceClient http, Call call, String entry, BiFunction<Xml, Reply, T> parser) {
    call.param("expectmarker", "true");
    List<T> items = new ArrayList<>();
    while (true) {
      Page<T> page =
          http.send(
              call,
              reply -> {
                Xml list = reply.xml().expect(entry + "s");
                return new Page<>(
                    list.children(entry).stream().map(item -> parser.apply(item, reply)).toList(),
                    list.text("Marker"));
              });
      items.addAll(page.items());
      if (page.marker().isEmpty()) {
        return items;
      }
      call.param("marker", page.marker());
    }
  }
}
